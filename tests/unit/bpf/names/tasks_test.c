// SPDX-License-Identifier: MIT
/* The parts of the collector that need no kernel. */
#include <stdio.h>

#include "bpf/names/tasks.h"
#include "bpf/progs/shared/hook_state.h"
#include "tests/unit/fixture.h"

static void keys_that_differ_only_in_fixed_ids_get_rows_of_their_own(void **state UNUSED)
{
	static const uint64_t ids[] = { ID_NONE, ID_OTHER, ID_IRQ, ID_SOFTIRQ, ID_READERS, 1 };
	struct idmap rows = { 0 };
	size_t keys = 1;

	/* A row's key has no holder's stack, which is the last part. */
	for (size_t part = 0; part < KEY_PARTS - 1; part++)
		keys *= ARRAY_SIZE(ids);
	for (size_t number = 0; number < keys; number++) {
		struct wait_key key = { 0 };

		for (size_t part = 0, rest = number; rest; part++, rest /= ARRAY_SIZE(ids))
			key.parts[part] = ids[rest % ARRAY_SIZE(ids)];
		assert_int_equal(idmap_intern(&rows, row_id(&key, 0), number), number);
	}
	idmap_free(&rows);
}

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
	task_names_age(&names);
	assert_int_equal(names.tasks.count, 0);
	task_names_free(&names);
}

RUN_TESTS(cmocka_unit_test(keys_that_differ_only_in_fixed_ids_get_rows_of_their_own),
	  cmocka_unit_test(an_open_wait_does_not_bring_back_its_holders_old_name))
