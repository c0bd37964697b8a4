// SPDX-License-Identifier: MIT
#include "model/data/detail.h"
#include "tests/unit/fixture.h"

static const struct name *set_task(struct name_table *table, struct name task)
{
	task.kind = NAME_TASK;
	task.text = "db";
	assert_int_equal(name_table_set(table, &task), 0);
	return name_table_find(table, NAME_TASK, task.id);
}

static void a_late_command_line_is_a_change_and_then_stays(void **state UNUSED)
{
	struct name_table table = { 0 };
	const struct name *task;

	assert_null(set_task(&table, (struct name){ .id = 1 })->command);
	table.epoch = 1;
	assert_int_equal(set_task(&table, (struct name){ .id = 1, .ns_pid = 3 })->changed, 1);
	table.epoch = 2;
	assert_int_equal(set_task(&table, (struct name){ .id = 1, .command = "db" })->changed, 2);
	table.epoch = 3;
	task = set_task(&table, (struct name){ .id = 1 });
	assert_string_equal(task->command, "db");
	assert_int_equal(task->ns_pid, 3);
	assert_int_equal(task->changed, 2);
	name_table_free(&table);
}

static void threads_share_a_command_line_until_the_last_is_swept(void **state UNUSED)
{
	struct name_table table = { 0 };

	set_task(&table, (struct name){ .id = 1, .command = "db --old" });
	set_task(&table, (struct name){ .id = 2, .command = "db --new" });
	table.epoch = 1;
	set_task(&table, (struct name){ .id = 3, .command = "db --new" });
	assert_int_equal(table.commands.strings.count, 2);
	name_table_sweep(&table, 1);
	assert_int_equal(table.commands.strings.count, 1);
	assert_string_equal(name_table_find(&table, NAME_TASK, 3)->command, "db --new");
	name_table_free(&table);
}

static void a_partial_name_has_no_command_line(void **state UNUSED)
{
	struct name_table table = { 0 };
	struct wait_key key = { .task = 1 };
	const struct name *partial;

	set_task(&table, (struct name){ .id = 1, .pid = 7, .ns_pid = 1, .command = "db --one" });
	assert_int_equal(detail_keep_text(&key, PART_TASK, &table), 0);
	partial = name_table_find(&table, NAME_TASK, key.task);
	assert_true(partial->partial);
	assert_null(partial->command);
	assert_int_equal(partial->ns_pid, 0);
	name_table_free(&table);
}

RUN_TESTS(cmocka_unit_test(a_late_command_line_is_a_change_and_then_stays),
	  cmocka_unit_test(threads_share_a_command_line_until_the_last_is_swept),
	  cmocka_unit_test(a_partial_name_has_no_command_line))
