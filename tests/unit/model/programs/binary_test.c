// SPDX-License-Identifier: MIT
/*
 * The symbols, code and source lines of a binary, and the cache of binaries.
 */
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "model/programs/binary_cache.h"
#include "tests/unit/compiled.h"
#include "tests/unit/fixture.h"

#define LINK "-fPIC -shared -nostdlib -Wl,-soname,libx.so.1,--version-script,versions x.c -o x"

static const char source[] =
	"char lock[40], big[1 << 20];\n"
	"static inline __attribute__((always_inline)) void inlined(void (*call)(void)) {\n"
	"	call();\n"
	"}\n"
	"int __take(void (*call)(void)) {\n"
	"	inlined(call);\n"
	"	return 1;\n"
	"}\n"
	"int take(void (*)(void)) __attribute__((alias(\"__take\")));\n"
	"int retake(void (*)(void)) __attribute__((alias(\"__take\")));\n"
	"__attribute__((used)) static int t(void (*)(void)) __attribute__((alias(\"__take\")));\n"
	"__attribute__((used)) static int hidden(void) { return 2; }\n"
	"int new_release(void) { return 3; }\n"
	"__asm__(\".symver new_release, release@@V1\");\n";

static struct binary *build(const char *commands)
{
	compiled_write("x.c", source);
	compiled_write("versions", "V1 { global: *take; release; lock; big; local: *; };");
	compiled_run(commands);
	return compiled_open("/x");
}

static const char *describe(struct binary *binary, uint64_t address, bool is_return)
{
	static char frame[BINARY_FRAME_BYTES];

	return binary_describe_code(binary, address, is_return, "x", frame, sizeof(frame)) ? frame :
											     "";
}

static void a_function_has_its_public_name_without_a_version(void **state UNUSED)
{
	struct binary *binary = build("cc " LINK);
	struct binary_symbol found;

	assert_string_equal(binary_soname(binary), "libx.so.1");
	assert_string_equal(describe(binary, compiled_address(binary, "t") + 2, false),
			    "take+0x2 (x)");
	assert_string_equal(describe(binary, compiled_address(binary, "new_release"), false),
			    "release+0x0 (x)");
	assert_false(binary_symbol_named(binary, "release@@V1", &found));
	assert_true(binary_has_section(binary, ".text"));
	assert_false(binary_has_section(binary, ".go.buildinfo"));
	binary_close(binary);
}

static void a_stripped_function_does_not_get_its_neighbours_name(void **state UNUSED)
{
	struct binary *whole = build("cc " LINK "; strip -o bare x"),
		      *bare = compiled_open("/bare");
	uint64_t hidden = compiled_address(whole, "hidden");
	struct binary_symbol take;

	assert_string_equal(describe(whole, hidden + 1, false), "hidden+0x1 (x)");
	assert_string_equal(describe(bare, hidden + 1, false), "");

	assert_true(binary_symbol_named(bare, "take", &take));
	assert_string_equal(describe(bare, take.start + take.size, false), "");
	assert_memory_equal(describe(bare, take.start + take.size, true), "take+0x", 7);
	binary_close(whole);
	binary_close(bare);
}

static void variables_are_found_in_bss(void **state UNUSED)
{
	struct binary *binary = build("cc -s " LINK);
	uint64_t big = compiled_address(binary, "big");
	struct binary_symbol found;

	assert_true(binary_variable_at(binary, big + 999999, &found));
	assert_string_equal(found.name, "big");
	assert_int_equal(found.start, big);
	assert_int_equal(found.size, 1 << 20);
	assert_true(binary_contains(binary, big + 999999));
	assert_false(binary_contains(binary, big + (2 << 20)));
	assert_false(binary_function_at(binary, big, &found));
	assert_false(binary_variable_at(binary, compiled_address(binary, "take"), &found));
	assert_false(binary_read_code(binary, big, &found, 1));
	binary_close(binary);
}

static void code_is_kept_although_no_file_stays_open(void **state UNUSED)
{
	int before = dup(0), after;
	unsigned char file[32768], code[8];
	struct binary *binary;
	uint64_t take, found;
	unsigned char *in_file;
	size_t size;
	FILE *in;

	close(before);
	binary = build("cc -g -Wl,-Ttext-segment=0x400000 " LINK);
	after = dup(0);
	close(after);
	assert_int_equal(after, before);

	in = fopen("x", "re");
	size = fread(file, 1, sizeof(file), in);
	fclose(in);
	compiled_run(": >x");
	take = compiled_address(binary, "take");
	assert_true(binary_read_code(binary, take, code, sizeof(code)));
	in_file = memmem(file, size, code, sizeof(code));
	assert_non_null(in_file);
	assert_true(binary_address_at(binary, (uint64_t)(in_file - file), &found));
	assert_int_equal(found, take);
	assert_false(binary_read_code(binary, take, file, sizeof(file)));
	assert_string_equal(describe(binary, take, false), "take+0x0 x.c:5 (x)");
	assert_int_not_equal(binary_unwind_rule(binary, take).kind, UNWIND_UNKNOWN);
	binary_close(binary);
}

/* Line 3 is in the inlined function, and is never shown. Clang writes no .debug_aranges. */
static void inlined_code_has_the_line_of_its_call(void **state UNUSED)
{
	static const char *const builds[] = { "cc -g -gz " LINK, "cc -gdwarf-4 " LINK,
					      "clang -g " LINK };

	for (size_t i = 0; i < ARRAY_SIZE(builds); i++) {
		struct binary *binary = build(builds[i]);
		struct binary_symbol take;
		struct source_line line;
		unsigned int seen = 0;

		assert_true(binary_symbol_named(binary, "take", &take));
		for (uint64_t at = take.start; at < take.start + take.size; at++)
			if (binary_source_line(binary, at, &line))
				seen |= 1U << line.number;
		assert_int_equal(seen & 0xff, 1 << 5 | 1 << 6 | 1 << 7);
		binary_close(binary);
	}
}

/* Makes each compressed section of x claim to unpack to 1 GiB. */
static void inflate_sections(void)
{
	int fd = open("x", O_RDWR | O_CLOEXEC);
	uint64_t size = 1 << 30;
	Elf64_Shdr section;
	Elf64_Ehdr header;

	assert_int_equal(pread(fd, &header, sizeof(header), 0), sizeof(header));
	for (size_t i = 0; i < header.e_shnum; i++)
		if (pread(fd, &section, sizeof(section),
			  (off_t)(header.e_shoff + i * sizeof(section))) > 0 &&
		    section.sh_flags & SHF_COMPRESSED)
			assert_int_equal(
				pwrite(fd, &size, sizeof(size),
				       (off_t)(section.sh_offset + offsetof(Elf64_Chdr, ch_size))),
				sizeof(size));
	close(fd);
}

static void too_much_debug_information_costs_only_the_lines(void **state UNUSED)
{
	static const char *const paths[] = { "/huge", "/x" };

	binary_close(build("cc -g " LINK "; truncate -s 100M zeros;"
			   "objcopy --add-section .debug_addr=zeros x huge; cc -g -gz " LINK));
	inflate_sections();
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct binary *binary = compiled_open(paths[i]);

		assert_string_equal(describe(binary, compiled_address(binary, "take"), false),
				    "take+0x0 (x)");
		assert_in_range(binary_bytes(binary), 1, 1 << 20);
		binary_close(binary);
	}
}

static void a_huge_line_table_is_not_read(void **state UNUSED)
{
	struct binary *binary;

	compiled_write("rows.s",
		       ".type rows, %function\n.size rows, 4\n.file 1 \"rows.c\"\nrows:\n"
		       ".rept ROUNDS\n.loc 1 1 200\nnop\n.loc 1 1000000 300\nnop\n.endr\n");
	binary = build("cc -gdwarf-4 -shared -nostdlib -Wa,--defsym,ROUNDS=2 rows.s -o x;"
		       "cc -gdwarf-4 -shared -nostdlib -Wa,--defsym,ROUNDS=150000 rows.s -o huge");
	assert_string_equal(describe(binary, compiled_address(binary, "rows"), false),
			    "rows+0x0 rows.c:1 (x)");
	binary_close(binary);
	binary = compiled_open("/huge");
	assert_string_equal(describe(binary, compiled_address(binary, "rows"), false),
			    "rows+0x0 (x)");
	binary_close(binary);
}

static void unterminated_strings_cost_only_the_lines(void **state UNUSED)
{
	static const char *const damaged[] = { "/str", "/line_str" };
	struct binary *whole = build("cc -gdwarf-5 " LINK "; for name in str line_str; do "
				     "objcopy --dump-section .debug_$name=strings x unused; "
				     "printf more >>strings; "
				     "objcopy --update-section .debug_$name=strings x $name; done");
	uint64_t take = compiled_address(whole, "take");

	assert_string_equal(describe(whole, take, false), "take+0x0 x.c:5 (x)");
	binary_close(whole);
	for (size_t i = 0; i < ARRAY_SIZE(damaged); i++) {
		struct binary *binary = compiled_open(damaged[i]);

		assert_string_equal(describe(binary, take, false), "take+0x0 (x)");
		binary_close(binary);
	}
}

static void a_file_without_sections_still_has_unwinding_rules(void **state UNUSED)
{
	struct binary *binary = build("cc " LINK);
	uint64_t take = compiled_address(binary, "take");
	int fd = open("x", O_RDWR | O_CLOEXEC);
	Elf64_Ehdr header;

	binary_close(binary);
	assert_int_equal(pread(fd, &header, sizeof(header), 0), sizeof(header));
	header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
	assert_int_equal(pwrite(fd, &header, sizeof(header), 0), sizeof(header));
	close(fd);
	binary = compiled_open("/x");
	assert_int_equal(binary_unwind_rule(binary, take).kind, UNWIND_FROM_SP);
	binary_close(binary);
}

static void only_a_regular_elf_file_is_opened(void **state UNUSED)
{
	static const char *const paths[] = { "x.c", "pipe", "empty", "short", "small", ".", "no" };

	binary_close(build("cc " LINK "; mkfifo pipe; : >empty; head -c 40 x >short;"
			   "clang --target=i386-linux -c -x c empty -o small"));
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		assert_null(binary_open(&(struct binary_location){ .path = paths[i] }));
}

static struct binary *open_cached(struct binary_cache *cache, const char *path, uint64_t *id)
{
	return binary_cache_open(cache, &(struct binary_location){ .path = path }, id);
}

static void the_cache_knows_a_file_by_its_inode(void **state UNUSED)
{
	struct binary_cache cache = { 0 };
	struct binary *first;
	uint64_t id, other;

	binary_close(build("cc " LINK "; ln x link; cp x copy"));
	first = open_cached(&cache, "x", &id);
	assert_non_null(first);
	assert_ptr_equal(open_cached(&cache, "link", &other), first);
	compiled_run("mv copy x");
	assert_ptr_not_equal(open_cached(&cache, "x", &other), first);
	assert_ptr_equal(binary_cache_find(&cache, id), first);
	assert_null(open_cached(&cache, "missing", &other));
	assert_int_equal(other, 0);
	binary_cache_free(&cache);
}

static void the_cache_drops_what_was_used_longest_ago(void **state UNUSED)
{
	struct binary_cache cache = { 0 };
	uint64_t used, unused, id;
	char path[16];

	binary_close(build("cc " LINK "; cp x unused"));
	assert_non_null(open_cached(&cache, "x", &used));
	assert_non_null(open_cached(&cache, "unused", &unused));
	for (int i = 0; i < BINARY_CACHE_COUNT_MAX; i++) {
		snprintf(path, sizeof(path), "%d", i);
		compiled_write(path, "text");
		assert_null(open_cached(&cache, path, &id));
		assert_non_null(binary_cache_find(&cache, used));
		binary_cache_trim(&cache, clock_now());
	}
	assert_int_equal(cache.entries.count, BINARY_CACHE_COUNT_MAX);
	assert_null(binary_cache_find(&cache, unused));
	binary_cache_free(&cache);
}

static void the_cache_drops_what_has_long_been_unused(void **state UNUSED)
{
	struct binary_cache cache = { 0 };
	uint64_t stale, fresh[2], later;

	assert_non_null(open_cached(&cache, "/bin/sh", &stale));
	later = cache.used_at + BINARY_CACHE_LIFETIME;
	assert_non_null(open_cached(&cache, "/bin/ls", &fresh[0]));
	assert_non_null(open_cached(&cache, "/proc/self/exe", &fresh[1]));
	binary_cache_trim(&cache, later - 1);
	assert_int_equal(cache.entries.count, 3);
	binary_cache_trim(&cache, later);
	assert_null(binary_cache_find(&cache, stale));
	assert_non_null(binary_cache_find(&cache, fresh[0]));
	assert_non_null(binary_cache_find(&cache, fresh[1]));
	binary_cache_free(&cache);
}

RUN_TESTS(TEST_IN_FOLDER(a_function_has_its_public_name_without_a_version),
	  TEST_IN_FOLDER(a_stripped_function_does_not_get_its_neighbours_name),
	  TEST_IN_FOLDER(variables_are_found_in_bss),
	  TEST_IN_FOLDER(code_is_kept_although_no_file_stays_open),
	  TEST_IN_FOLDER(inlined_code_has_the_line_of_its_call),
	  TEST_IN_FOLDER(too_much_debug_information_costs_only_the_lines),
	  TEST_IN_FOLDER(a_huge_line_table_is_not_read),
	  TEST_IN_FOLDER(unterminated_strings_cost_only_the_lines),
	  TEST_IN_FOLDER(a_file_without_sections_still_has_unwinding_rules),
	  TEST_IN_FOLDER(only_a_regular_elf_file_is_opened),
	  TEST_IN_FOLDER(the_cache_knows_a_file_by_its_inode),
	  TEST_IN_FOLDER(the_cache_drops_what_was_used_longest_ago),
	  TEST_IN_FOLDER(the_cache_drops_what_has_long_been_unused))
