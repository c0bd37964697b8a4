// SPDX-License-Identifier: MIT
/* Reading a perf map that grows, is rewritten or is malformed. */
#include <sys/mman.h>
#include <unistd.h>

#include "model/programs/jit_map.h"
#include "tests/unit/fixture.h"

static struct jit_map map;
static int fd;

static int create_file(void **state UNUSED)
{
	fd = memfd_create("map", 0);
	return fd < 0;
}

static int remove_file(void **state UNUSED)
{
	jit_map_free(&map);
	return close(fd);
}

static void append(const char *text)
{
	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
	jit_map_update(&map, process_descriptor_path(fd).text);
}

static const char *name_at(uint64_t address)
{
	uint64_t start;

	return jit_map_name(&map, address, &start) ?: "none";
}

static void a_line_counts_once_it_is_whole_and_replaces_earlier_ones(void **state UNUSED)
{
	append("1000 20 JS:first file.js:1\n0x0000000000002000 0x10 void Main.run()\n1010 20 sec");
	assert_string_equal(name_at(0x101f), "JS:first file.js:1");
	assert_string_equal(name_at(0x2000), "void Main.run()");
	assert_string_equal(name_at(0x1020), "none");
	append("ond\n");
	assert_string_equal(name_at(0x101f), "second");
	assert_string_equal(name_at(0xfff), "none");
}

static void a_rewritten_file_is_read_from_its_start(void **state UNUSED)
{
	append("1000 20 old\n");
	lseek(fd, 0, SEEK_SET);
	append("3000 20 new\n4000 20 newer\n");
	assert_string_equal(name_at(0x1000), "none");
	assert_string_equal(name_at(0x3000), "new");
}

static void malformed_and_endless_lines_are_skipped(void **state UNUSED)
{
	append("1000\n1000 10\n1000 10 \n-1000 10 a\n1000 0 b\n0 ffffffffffff c\nffffffffffffffff 2 d\n");
	/* The last bytes of a line of a terabyte look like a line of their own. */
	lseek(fd, (off_t)1 << 40, SEEK_SET);
	append("1000 10 tail\n2000 10 sound\n");
	assert_int_equal(map.functions.count, 1);
	assert_string_equal(name_at(0x2000), "sound");
}

static void a_large_map_keeps_its_latest_names(void **state UNUSED)
{
	const unsigned int lines = 2 * JIT_MAP_BYTES_MAX / JIT_NAME_MAX;
	FILE *file = fdopen(dup(fd), "w");

	for (unsigned int line = 1; line <= lines; line++)
		fprintf(file, "%x 1 %-*u\n", line, JIT_NAME_MAX + 1, line);
	fclose(file);
	append("");
	assert_in_range(jit_map_bytes(&map), 1, JIT_MAP_BYTES_MAX + 2 * (size_t)JIT_NAME_MAX);
	assert_string_equal(name_at(1), "none");
	for (unsigned int line = lines; line > lines * 4 / 5; line -= 5000) {
		assert_int_equal(strtoul(name_at(line), NULL, 10), line);
		assert_int_equal(strlen(name_at(line)), JIT_NAME_MAX);
	}
}

#define MAP_TEST(test) cmocka_unit_test_setup_teardown(test, create_file, remove_file)

RUN_TESTS(MAP_TEST(a_line_counts_once_it_is_whole_and_replaces_earlier_ones),
	  MAP_TEST(a_rewritten_file_is_read_from_its_start),
	  MAP_TEST(malformed_and_endless_lines_are_skipped),
	  MAP_TEST(a_large_map_keeps_its_latest_names))
