// SPDX-License-Identifier: MIT
/* The names of tasks that are renamed. */
#include <stdio.h>

#include "bpf/names/tasks.h"
#include "tests/unit/fixture.h"

/* Checks the name that a new sample has for a task that was seen as @comm at @time. */
static void assert_named(struct task_names *names, const char *comm, uint64_t time,
			 const char *expected)
{
	struct task_label label = { 0 };
	struct name_table sample = { 0 };

	snprintf(label.comm, sizeof(label.comm), "%s", comm);
	assert_int_equal(task_names_use(names, 7, &label, time, &sample), 0);
	assert_string_equal(name_table_find(&sample, NAME_TASK, 7)->text, expected);
	name_table_free(&sample);
}

static void an_open_wait_does_not_bring_back_its_holders_old_name(void **state UNUSED)
{
	struct task_names names = { 0 };

	assert_named(&names, "early", 10, "early");
	assert_named(&names, "late", 20, "late");
	for (int sample = 0; sample < 3; sample++) {
		assert_named(&names, "early", 10, "late");
		task_names_age(&names);
	}
	task_names_free(&names);
}

static void only_the_newest_idle_tasks_are_remembered(void **state UNUSED)
{
	struct task_names names = { 0 };
	struct name_table sample = { 0 };

	for (uint64_t id = 1; id <= TASK_NAMES_KEPT + 10; id++)
		assert_int_equal(task_names_use(&names, id, &(struct task_label){ 0 }, 1, &sample),
				 0);
	task_names_age(&names);
	assert_int_equal(names.tasks.count, TASK_NAMES_KEPT + 10);
	task_names_age(&names);
	assert_int_equal(names.tasks.count, TASK_NAMES_KEPT);
	assert_int_equal(names.tasks.items[0].id, 11);
	name_table_free(&sample);
	task_names_free(&names);
}

RUN_TESTS(cmocka_unit_test(an_open_wait_does_not_bring_back_its_holders_old_name),
	  cmocka_unit_test(only_the_newest_idle_tasks_are_remembered))
