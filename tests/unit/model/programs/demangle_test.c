// SPDX-License-Identifier: MIT
/*
 * Names are short and readable, and no symbol takes long.
 */
#include <stdio.h>

#include "model/base/clock.h"
#include "model/programs/demangle.h"
#include "tests/unit/fixture.h"

#define LONG "a_name_that_is_forty_characters_in_size_"

static void check(const char *symbol, const char *expected)
{
	char name[DEMANGLED_BYTES];

	assert_string_equal(demangle(symbol, name), expected);
}

static void cxx_names_have_no_parameters(void **state UNUSED)
{
	check("_ZN5store5TableIiE5flushEi", "store::Table<int>::flush");
	check("_ZN5store5flushEi.cold", "store::flush");
	check("_ZN5store4nameB5cxx11Ev", "store::name");
	check("_ZN12_GLOBAL__N_14lockE", "(anonymous namespace)::lock");
	check("_ZN5store12_GLOBAL__N_14lockE", "store::(anonymous namespace)::lock");
	check("_ZZ4workPKcENKUlvE_clEv", "work(...)::{lambda()#1}::operator()");
}

static void a_frame_keeps_its_parameters_while_it_is_short(void **state UNUSED)
{
	static const char *const names[][2] = {
		{ "_ZN5store5TableIiE5flushEi", "store::Table<int>::flush(int)" },
		{ "_ZN5store5flushEi.cold", "store::flush(int)" },
		{ "_Z3getIiET_PKc", "get<int>(char const*)" },
		{ "_ZN5TableIiE5flushE40" LONG "S1_", "Table<int>::flush" },
		{ "_ZN1r5store5flush17h0123456789abcdefE", "r::store::flush" },
		{ "main", "main" },
	};
	char name[DEMANGLED_BYTES];

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_string_equal(demangle_with_parameters(names[i][0], name), names[i][1]);
}

static void rust_names_have_no_hashes(void **state UNUSED)
{
	check("_ZN1r5store5flush17h0123456789abcdefE", "r::store::flush");
	check("_ZN1r5store5flush17h0123456789abcdefE.llvm.123", "r::store::flush");
	check("_RNvNtCs1234_1r5store5flush", "r::store::flush");
	check("_RNvCslGlRu1KYlTj_1r5flush", "r::flush");
	check("_RNvXCs1234_1rNtB2_5GuardNtB2_4Drop4drop", "<r::Guard as r::Drop>::drop");
	check("_RNvCs1234_1ru9gre_6ka8i", "r::größe");
}

static void a_long_name_loses_its_template_arguments_and_then_its_end(void **state UNUSED)
{
	char name[DEMANGLED_BYTES];

	check("_ZN5TableI40" LONG "3BoxIS0_EE5flushEv", "Table<...>::flush");
	check("_ZN5TableI40" LONG "S0_ElsEi", "Table<...>::operator<<");
	check("_ZN5TableI40" LONG "S0_EptEv", "Table<...>::operator->");
	check("_RNvXC1rINtB2_3BoxNtB2_40" LONG "NtB2_40" LONG "ENtB2_4Drop4drop",
	      "<r::Box<...> as r::Drop>::drop");
	assert_int_equal(strlen(demangle(LONG LONG LONG LONG, name)), DEMANGLED_BYTES - 1);
	assert_string_equal(name + DEMANGLED_BYTES - 6, "_s...");
}

static void other_symbols_are_copied(void **state UNUSED)
{
	static const char *const symbols[] = {
		"", "main", "i", "_Z", "_Rb", "_ZN9short", "f(int)"
	};

	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++)
		check(symbols[i], symbols[i]);
}

static void check_refused(const char *symbol)
{
	uint64_t start = clock_read(CLOCK_PROCESS_CPUTIME_ID);
	char name[DEMANGLED_BYTES];

	assert_memory_equal(demangle(symbol, name), symbol, 8);
	assert_in_range(clock_read(CLOCK_PROCESS_CPUTIME_ID) - start, 0, SECOND);
	check("_ZN5store5flushEi", "store::flush");
}

static void symbols_that_would_never_end_are_left_mangled(void **state UNUSED)
{
	static char symbol[100000];
	char *end = stpcpy(symbol, "_Z1fI1p1a");

	/* Each argument is a pair of the one before. */
	for (const char *last = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *last; last++)
		end += sprintf(end, "S0_IS%c_S%c_E", *last, *last);
	stpcpy(end, "Evv");
	check_refused(symbol);

	/* A function type with 62^10 lifetimes: printed, not printed, and after Unicode. */
	check_refused("_RINvC1r1fFGzzzzzzzzzz_EuE");
	check_refused("_RNvC1r1fINvC1r1fFGzzzzzzzzzz_EuE");
	check_refused("_RNvC1ru9gre_6ka8iINvC1r1fFGzzzzzzzzzz_EuE");
	/* A path that refers to itself. */
	check_refused("_RNvB_4loop");

	/* Pointers to pointers, just within the limit on a symbol's length and far beyond it. */
	for (size_t depth = 4000; depth < sizeof(symbol); depth *= 20) {
		stpcpy((char *)memset(stpcpy(symbol, "_Z1fI"), 'P', depth) + depth, "iEvv");
		check_refused(symbol);
	}
}

RUN_TESTS(cmocka_unit_test(cxx_names_have_no_parameters),
	  cmocka_unit_test(a_frame_keeps_its_parameters_while_it_is_short),
	  cmocka_unit_test(rust_names_have_no_hashes),
	  cmocka_unit_test(a_long_name_loses_its_template_arguments_and_then_its_end),
	  cmocka_unit_test(other_symbols_are_copied),
	  cmocka_unit_test(symbols_that_would_never_end_are_left_mangled))
