// SPDX-License-Identifier: MIT
/* The command names exactly the frozen mount, whatever bytes its path has, or is withheld. */
#include "model/insights/thaw_command.h"
#include "tests/unit/fixture.h"

/* @word is NULL where there must be no command. */
static void check(const char *mount, const char *word)
{
	char command[THAW_COMMAND_MAX];

	assert_int_equal(thaw_command(command, mount), word != NULL);
	if (word)
		assert_string_equal(command + strlen("fsfreeze --unfreeze "), word);
}

static void a_path_is_quoted_where_a_shell_needs_it(void **state UNUSED)
{
	check("/", "/");
	check("/srv/db-1.old", "/srv/db-1.old");
	check("/a b/$(id);*", "'/a b/$(id);*'");
	check("/it's\\\n\xff"
	      "7  x",
	      "$'/it\\047s\\134\\012\\3777\\040 x'");
}

static void another_namespace_is_reached_through_its_task(void **state UNUSED)
{
	check("nginx[812]:/data", "/proc/812/root/data");
	check("nginx[0]:/data", NULL);
	check("a[1]:/[812]:/data", NULL);
}

static void there_is_no_command_without_a_whole_path(void **state UNUSED)
{
	char path[THAW_COMMAND_MAX] = { 0 };

	check(NULL, NULL);
	check("ext4:/ (unreachable)", NULL);
	check(memset(path, '/', sizeof(path) - 1), NULL);
}

RUN_TESTS(cmocka_unit_test(a_path_is_quoted_where_a_shell_needs_it),
	  cmocka_unit_test(another_namespace_is_reached_through_its_task),
	  cmocka_unit_test(there_is_no_command_without_a_whole_path))
