// SPDX-License-Identifier: MIT
/*
 * Unwinding rules for both machines, from .eh_frame and from .debug_frame. Clang assembles for
 * either machine. Its output is not linked, so the code is sought at the first address with a rule.
 */
#include <stdio.h>

#include "tests/unit/compiled.h"
#include "tests/unit/fixture.h"

struct step {
	const char *directives;
	struct unwind_rule rule; /* of the instruction after them */
};

#define CFA(from, offset) .kind = UNWIND_FROM_##from, .cfa_offset = (offset)
#define FP(place, offset) .fp_place = UNWIND_##place, .fp_offset = (offset)
#define RETURN(place, offset) .return_place = UNWIND_##place, .return_offset = (offset)

#define STEP_BYTES 4

static void check_table(const char *target, const char *table, const struct step *steps,
			size_t count)
{
	FILE *source = fopen("x.s", "we");
	struct binary *binary;
	uint64_t start = 0;
	char command[128];

	fprintf(source, ".cfi_sections %s\n.cfi_startproc\n", table);
	for (size_t i = 0; i < count; i++)
		fprintf(source, "%s\n.long 0\n", steps[i].directives);
	fputs(".cfi_endproc\n", source);
	fclose(source);
	snprintf(command, sizeof(command), "clang --target=%s-linux -c x.s", target);
	compiled_run(command);

	binary = compiled_open("/x.o");
	while (start < 256 && binary_unwind_rule(binary, start).kind == UNWIND_UNKNOWN)
		start++;
	for (size_t i = 0; i < count; i++) {
		struct unwind_rule rule = binary_unwind_rule(binary, start + i * STEP_BYTES);

		if (memcmp(&rule, &steps[i].rule, sizeof(rule)) != 0)
			fail_msg("%s has another rule, of kind %d, after '%s'", table, rule.kind,
				 steps[i].directives);
	}
	assert_int_equal(binary_unwind_rule(binary, start + count * STEP_BYTES).kind,
			 UNWIND_UNKNOWN);
	binary_close(binary);
}

static void check(const char *target, const struct step *steps, size_t count)
{
	check_table(target, ".eh_frame", steps, count);
	check_table(target, ".debug_frame", steps, count);
}

static void x86_64_has_rules_only_for_what_the_struct_can_say(void **state UNUSED)
{
	static const struct step steps[] = {
		{ "", { CFA(SP, 8), FP(IN_REGISTER, 0), RETURN(ON_STACK, -8) } },
		{ ".cfi_def_cfa_offset 100000; .cfi_offset rbp, -16",
		  { CFA(SP, 100000), FP(ON_STACK, -16), RETURN(ON_STACK, -8) } },
		{ ".cfi_def_cfa rbp, 16",
		  { CFA(FP, 16), FP(ON_STACK, -16), RETURN(ON_STACK, -8) } },
		{ ".cfi_register rbp, r9", { CFA(FP, 16), FP(LOST, 0), RETURN(ON_STACK, -8) } },
		{ ".cfi_remember_state; .cfi_def_cfa rbx, 16", { .kind = UNWIND_UNKNOWN } },
		/* As in a PLT entry, the CFA is an expression: rsp + 8 + (rip & 15 >= 11) * 8. */
		{ ".cfi_escape 0xf, 11, 0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22",
		  { .kind = UNWIND_UNKNOWN } },
		{ ".cfi_restore_state; .cfi_remember_state; .cfi_register rsp, r8",
		  { .kind = UNWIND_UNKNOWN } },
		{ ".cfi_restore_state; .cfi_register rip, rdi", { .kind = UNWIND_UNKNOWN } },
		{ ".cfi_same_value rip", { .kind = UNWIND_UNKNOWN } },
		{ ".cfi_undefined rip", { .kind = UNWIND_OUTERMOST } },
	};

	check("x86_64", steps, ARRAY_SIZE(steps));
}

static void arm64_has_rules_for_leaves_and_for_signed_return_addresses(void **state UNUSED)
{
	static const struct step steps[] = {
		{ "", { CFA(SP, 0), FP(IN_REGISTER, 0), RETURN(IN_REGISTER, 0) } },
		{ ".cfi_negate_ra_state",
		  { CFA(SP, 0), FP(IN_REGISTER, 0), RETURN(IN_REGISTER, 0) } },
		{ ".cfi_def_cfa_offset 48\n.cfi_offset x29, -48\n.cfi_offset x30, -40",
		  { CFA(SP, 48), FP(ON_STACK, -48), RETURN(ON_STACK, -40) } },
		{ ".cfi_def_cfa x29, 48",
		  { CFA(FP, 48), FP(ON_STACK, -48), RETURN(ON_STACK, -40) } },
		{ ".cfi_def_cfa sp, 0\n.cfi_restore x29\n.cfi_restore x30\n.cfi_negate_ra_state",
		  { CFA(SP, 0), FP(IN_REGISTER, 0), RETURN(IN_REGISTER, 0) } },
		{ ".cfi_undefined x30", { .kind = UNWIND_OUTERMOST } },
	};

	check("aarch64", steps, ARRAY_SIZE(steps));
}

static void a_signal_frame_is_told_apart(void **state UNUSED)
{
	static const struct step step = { ".cfi_signal_frame", { .kind = UNWIND_SIGNAL } };

	check_table("x86_64", ".eh_frame", &step, 1);
	check_table("aarch64", ".eh_frame", &step, 1);
}

RUN_TESTS(TEST_IN_FOLDER(x86_64_has_rules_only_for_what_the_struct_can_say),
	  TEST_IN_FOLDER(arm64_has_rules_for_leaves_and_for_signed_return_addresses),
	  TEST_IN_FOLDER(a_signal_frame_is_told_apart))
