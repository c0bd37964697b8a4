// SPDX-License-Identifier: MIT
/* The fields of JSON and CSV that say which lock it is and how it was held. */
#include <jansson.h>

#include "tests/unit/scenes.h"

static const struct fixture_wait waits[] = {
	{ .lock = "kmalloc-256+0x58",
	  .stack = "__wake_up+0x1\nring_submit+0x2",
	  .type = TYPE_MUTEX,
	  .holder = "backup",
	  .holder_tid = 9,
	  .holder_pid = 8,
	  .holder_cgroup = "/batch",
	  .length = 800 * MILLISECOND },
	{ .lock = "table_lock",
	  .type = TYPE_RWSEM_WRITE,
	  .holder = "(readers)",
	  .length = 100 * MILLISECOND },
};

/* The first lock's holder is throttled for three quarters of the time, and otherwise in I/O. */
static char *report_of(unsigned int frequency, const char *options)
{
	const struct wait_key key = fixture_key(waits);
	const struct name limit = { 1,
				    NAME_CAUSE,
				    .text = "cpu.max",
				    .object = "/batch",
				    .quota_us = 5000,
				    .period_us = 100000 };
	const struct name device = { 2, NAME_CAUSE, .object = "sdb" };
	const struct holder_sample holders[] = {
		{ key.lock, key.holder, ID_NONE, limit.id, 600 * MILLISECOND, 60,
		  HOLDER_THROTTLED },
		{ key.lock, key.holder, ID_NONE, device.id, 200 * MILLISECOND, 20, HOLDER_IO },
	};
	const struct turns turns = { key.lock, 100, 100 * MILLISECOND };
	const struct hotspot spin = { .time = 7 * MILLISECOND, .in_lock = true, .lock = key.lock };
	struct sample *sample = fixture_sample(0);
	struct store store;
	char *text;

	fixture_store(&store);
	store.machine.frequency = frequency;
	fixture_fill(sample, waits, ARRAY_SIZE(waits));
	assert_int_equal(name_table_set(&sample->names, &limit), 0);
	assert_int_equal(name_table_set(&sample->names, &device), 0);
	assert_int_equal(array_append(&sample->holders, holders, ARRAY_SIZE(holders)), 0);
	assert_int_equal(array_push(&sample->turns, turns), 0);
	assert_int_equal(array_push(&sample->hot, spin), 0);
	assert_int_equal(store_add(&store, sample), 0);
	text = scene_report(&store, options);
	store_free(&store);
	return text;
}

#define STATES_AND_CAUSES                                                                      \
	"\"holder_states\":{\"running\":0,\"runnable\":0,\"throttled\":600000000,"             \
	"\"io\":200000000,\"lock\":0,\"sleeping\":0,\"stopped\":0,\"frozen\":0,\"readers\":0," \
	"\"handoff\":0,\"waiter_runnable\":0},"                                                \
	"\"holder_causes\":{\"throttled\":{\"cgroup\":\"/batch\",\"limit_file\":\"cpu.max\","  \
	"\"quota\":5000000,\"period\":100000000},\"io\":{\"device\":\"sdb\"}}"

static void json_has_what_is_known_and_null_for_the_rest(void **state UNUSED)
{
	char *text = report_of(99, "--format json -l");

	assert_contains(text, "\"name\":\"kmalloc-256+0x58\"");
	assert_contains(
		text,
		"\"label\":\"lock taken in ring_submit\",\"holder\":{\"tid\":9,\"pid\":8,\"comm\":\"backup\","
		"\"cgroup\":\"/batch\",\"share\":1.0,\"uncertain\":false}," STATES_AND_CAUSES
		",\"turn\":1000000,\"untraced_spin\":7000000}");
	assert_contains(text, "\"label\":\"table_lock\",\"holder\":null,\"holder_states\":null,"
			      "\"holder_causes\":null,\"turn\":null,\"untraced_spin\":null}");
	free(text);
	text = report_of(0, "--format json -l");
	assert_contains(text, "\"turn\":1000000,\"untraced_spin\":null}");
	free(text);
	text = report_of(99, "--format json --view holder");
	assert_contains(text, "\"polled\":false," STATES_AND_CAUSES
			      ",\"command\":null,\"ns_pid\":null,\"ns_tid\":null}");
	free(text);
}

static void csv_has_the_same_after_its_older_columns(void **state UNUSED)
{
	char *text = report_of(99, "--format csv -l");

	assert_contains(text, ",end,class,polled,label,holder_tid,holder_pid,holder_comm,"
			      "holder_cgroup,holder_share,holder_uncertain,holder_states_running,");
	assert_contains(
		text,
		",holder_causes_throttled_period,holder_causes_runnable_weight,holder_causes_io_device,turn,"
		"untraced_spin\n");
	assert_contains(text,
			",kernel,false,\"lock taken in ring_submit\",9,8,backup,/batch,1.0000,"
			"false,0,0,600000000,200000000,0,0,0,0,0,0,0,,,,,"
			"/batch,cpu.max,5000000,100000000,,sdb,1000000,7000000\n");
	free(text);
	text = report_of(99, "--format csv --view lock,cgroup");
	assert_contains(text, ",label,kind,marks,view,end,class,polled,lock_label,holder_tid,");
	free(text);
	text = report_of(99, "--format csv");
	assert_contains(text, ",end,class,polled\n");
	free(text);
}

static void people_see_the_label_and_scripts_the_name(void **state UNUSED)
{
	static const struct {
		const char *options;
		bool label, name;
	} outputs[] = {
		{ "-l", true, false },
		{ "-l -L kmalloc-256+0x58", true, true },
		{ "--format html", true, true },
		{ "-l -q", false, true },
		{ "-l -x,", false, true },
		{ "-l --format openmetrics", false, true },
		{ "-l --format folded", false, true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(outputs); i++) {
		char *text = report_of(0, outputs[i].options);

		if (!!strstr(text, "lock taken in ring_submit") != outputs[i].label ||
		    !!strstr(text, "kmalloc-256+0x58") != outputs[i].name)
			fail_msg("%s gives:\n%s", outputs[i].options, text);
		free(text);
	}
}

RUN_TESTS(cmocka_unit_test(json_has_what_is_known_and_null_for_the_rest),
	  cmocka_unit_test(csv_has_the_same_after_its_older_columns),
	  cmocka_unit_test(people_see_the_label_and_scripts_the_name))
