// SPDX-License-Identifier: MIT
/*
 * The ways from a stripped binary to its symbols. The test's folder is the process's root.
 */
#include <lzma.h>
#include <stdio.h>

#include "tests/unit/compiled.h"
#include "tests/unit/fixture.h"

#define BY_ID "usr/lib/debug/.build-id/01/23456789abcdef.debug"
#define WITH_ID "0x0123456789abcdef"

/* Makes bin/bare, which has no link; bin/linked; and x.debug. */
static void build(const char *build_id)
{
	char commands[512];

	compiled_write("x.c", "__attribute__((used)) static int hidden(void) { return 2; }\n");
	snprintf(commands, sizeof(commands),
		 "cc -g -shared -nostdlib -Wl,--build-id=%s x.c -o x;"
		 "mkdir -p bin/.debug usr/lib/debug/bin usr/lib/debug/.build-id/01;"
		 "objcopy --only-keep-debug x x.debug; strip -o bin/bare x;"
		 "objcopy --add-gnu-debuglink=x.debug bin/bare bin/linked",
		 build_id);
	compiled_run(commands);
}

/* Runs @commands, and returns the frame that the file at @path then has for the local function. */
static const char *frame_after(const char *commands, const char *path)
{
	static char frame[BINARY_FRAME_BYTES];
	struct binary *binary = compiled_open("/x");
	uint64_t address = compiled_address(binary, "hidden");

	binary_close(binary);
	compiled_run(commands);
	binary = compiled_open(path);
	if (!binary_describe_code(binary, address, false, "x", frame, sizeof(frame)))
		frame[0] = '\0';
	binary_close(binary);
	return frame;
}

#define FOUND "hidden+0x0 x.c:1 (x)"

static void a_debug_file_is_found_by_its_build_id(void **state UNUSED)
{
	build(WITH_ID);
	assert_string_equal(frame_after(":", "/bin/bare"), "");
	assert_string_equal(frame_after("cp x.debug " BY_ID, "/bin/bare"), FOUND);
	assert_string_equal(
		frame_after("cc -g -shared -nostdlib -Wl,--build-id x.c -o " BY_ID, "/bin/bare"),
		"");
}

static void a_debug_link_is_followed_if_the_checksum_is_right(void **state UNUSED)
{
	build("none");
	assert_string_equal(frame_after(":", "/bin/linked"), "");
	assert_string_equal(frame_after("mv x.debug bin", "/bin/linked"), FOUND);
	assert_string_equal(frame_after("mv bin/x.debug bin/.debug", "/bin/linked"), FOUND);
	assert_string_equal(frame_after("mv bin/.debug/* usr/lib/debug/bin", "/bin/linked"), FOUND);
	assert_string_equal(frame_after("echo >>usr/lib/debug/bin/x.debug", "/bin/linked"), "");
}

static void a_debug_link_may_have_the_stripped_files_name(void **state UNUSED)
{
	build(WITH_ID);
	assert_string_equal(
		frame_after("mv x.debug bin/.debug; mv bin/linked bin/x.debug", "/bin/x.debug"),
		FOUND);
}

static void symbolic_links_stay_in_the_root_and_a_pipe_is_passed_over(void **state UNUSED)
{
	build(WITH_ID);
	assert_string_equal(frame_after("ln -s /x.debug " BY_ID, "/bin/bare"), FOUND);
	assert_string_equal(frame_after("ln -sf \"$PWD/x.debug\" " BY_ID, "/bin/bare"), "");
	assert_string_equal(frame_after("mkfifo bin/x.debug; mv x.debug bin/.debug", "/bin/linked"),
			    FOUND);
}

/* Compresses x.debug, and @padding zeros after it, into x.xz. */
static void pack(size_t padding)
{
	uint8_t *plain = calloc(1, 65536 + padding), packed[65536];
	FILE *file = fopen("x.debug", "re");
	size_t size = fread(plain, 1, 65536, file), used = 0;

	fclose(file);
	assert_int_equal(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC64, NULL, plain, size + padding,
						 packed, &used, sizeof(packed)),
			 LZMA_OK);
	free(plain);
	file = fopen("x.xz", "we");
	fwrite(packed, 1, used, file);
	fclose(file);
}

#define EMBED "objcopy --add-section .gnu_debugdata=x.xz bin/bare bin/mini"

static void embedded_symbols_are_unpacked_unless_broken_or_huge(void **state UNUSED)
{
	build(WITH_ID);
	compiled_run("strip --strip-debug x.debug");
	pack(0);
	assert_string_equal(frame_after(EMBED, "/bin/mini"), "hidden+0x0 (x)");
	assert_string_equal(frame_after("truncate -s -20 x.xz;" EMBED, "/bin/mini"), "");
	pack(64 << 20);
	assert_string_equal(frame_after(EMBED, "/bin/mini"), "");
}

RUN_TESTS(TEST_IN_FOLDER(a_debug_file_is_found_by_its_build_id),
	  TEST_IN_FOLDER(a_debug_link_is_followed_if_the_checksum_is_right),
	  TEST_IN_FOLDER(a_debug_link_may_have_the_stripped_files_name),
	  TEST_IN_FOLDER(symbolic_links_stay_in_the_root_and_a_pipe_is_passed_over),
	  TEST_IN_FOLDER(embedded_symbols_are_unpacked_unless_broken_or_huge))
