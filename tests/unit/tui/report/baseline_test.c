// SPDX-License-Identifier: MIT
/*
 * What text, JSON and CSV show of a baseline, and of a task's command line.
 */
#include <jansson.h>

#include "tests/unit/scenes.h"
#include "tui/report/writers.h"

#define MS(milliseconds) (MILLISECOND * (uint64_t)(milliseconds))
#define SECRET "db --password hunter2"

static struct baseline baseline;
static struct store store;
static char *text;
static json_t *json;

static int start(void **state UNUSED)
{
	baseline = (struct baseline){ .name = "old.zst" };
	fixture_store(&baseline.store);
	fixture_store(&store);
	FIXTURE_ADD(&baseline.store, { .comm = "db", .tid = 1, .lock = "x", .length = MS(800) },
		    { .comm = "=cp\x1b",
		      .tid = 2,
		      .lock = "y",
		      .length = MS(400),
		      .cgroup = "/old",
		      .holder = "rm",
		      .holder_tid = 3,
		      .holder_cgroup = "/older" },
		    { .comm = "job",
		      .tid = 4,
		      .object = "/l",
		      .type = TYPE_FLOCK_WRITE,
		      .length = MS(600) });
	fixture_add(&baseline.store, NULL, 0);
	FIXTURE_ADD(&store,
		    { .comm = "db",
		      .tid = 7,
		      .lock = "x",
		      .length = MS(100),
		      .command = SECRET,
		      .ns_pid = 1,
		      .holder = "ls",
		      .holder_tid = 9,
		      .holder_command = "ls hunter2" },
		    { .comm = "web", .tid = 8, .lock = "z", .length = MS(50) });
	return 0;
}

static void forget_report(void)
{
	free(text);
	json_decref(json);
	text = NULL;
	json = NULL;
}

static int finish(void **state UNUSED)
{
	forget_report();
	store_free(&store);
	store_free(&baseline.store);
	return 0;
}

static void report_with(const char *words)
{
	forget_report();
	text = scene_report_against(&store, &baseline, words);
	json = json_loads(text, 0, NULL);
}

static json_t *row_member(size_t position, const char *name)
{
	json_t *member =
		json_object_get(json_array_get(json_object_get(json, "rows"), position), name);

	assert_non_null(member);
	return member;
}

static void text_has_the_verdict_and_the_change_of_each_row(void **state UNUSED)
{
	report_with("-b -t --baseline old.zst");
	assert_contains(text, "\nBaseline old.zst: db7, Linux 6.12.9, 8 CPUs: 2.00 s up to ");
	assert_contains(text, "\nBetter than the baseline: waiting for kernel and file locks "
			      "fell from 900 ms/s to 150 ms/s. The largest rise: z, ");
	assert_contains(text,
			"File locks:    no waits.\n               Better: from 300 ms/s to 0.");
	assert_contains(text, "400 ms/s    100 ms/s        -300 ms/s     7     7   db\n");
	assert_contains(text, "gone -200 ms/s     -     -   =cp?\n");
	assert_contains(text, "new +50.0 ms/s     8     8   web\n");
	assert_contains(text, "gone -300 ms/s   job\n");
	assert_null(strstr(text, "\n! "));

	report_with("-b --view holder -F max --baseline old.zst");
	assert_contains(text, "gone -200 ms/s     -     -   rm          /older\n");
}

static void the_class_that_changed_leads_the_text(void **state UNUSED)
{
	store_reset(&baseline.store);
	store_reset(&store);
	FIXTURE_ADD(&baseline.store, { .comm = "job",
				       .tid = 4,
				       .object = "/l",
				       .type = TYPE_FLOCK_WRITE,
				       .length = MS(600) });
	FIXTURE_ADD(&store, { .stack = "brief+0x1", .length = MICROSECOND });
	report_with("-b --baseline old.zst");
	assert_contains(text, "That is little; --class kernel lists it.");
	assert_contains(text, "gone -600 ms/s");
	assert_null(strstr(text, "brief+0x1"));
	report_with("-b --class all --baseline old.zst");
	assert_contains(text, "brief+0x1");
}

static void json_has_the_figures_before_and_the_change(void **state UNUSED)
{
	report_with("-t --format json --baseline old.zst");
	assert_float_equal(json_real_value(row_member(0, "change")), -0.3, 1e-6);
	assert_int_equal(
		json_integer_value(json_object_get(row_member(0, "baseline"), "wait_total")),
		800 * MILLISECOND);
	assert_true(json_is_true(row_member(1, "vanished")));
	assert_true(json_is_null(row_member(1, "tid")));
	assert_true(json_is_true(row_member(2, "new")));
	assert_true(json_is_null(row_member(2, "baseline")));
	assert_contains(text, "\"text\":\"Better than the baseline: waiting for kernel locks fell");
	assert_contains(text,
			"\"classes\":{\"kernel\":{\"direction\":\"better\",\"rate_before\":0.6,"
			"\"rate\":0.15,\"change\":-0.45}}");

	report_with("-t --format json");
	assert_null(strstr(text, "baseline"));
	assert_null(strstr(text, "change"));
}

static void csv_gains_columns_after_all_others(void **state UNUSED)
{
	char *plain;

	report_with("-t --format csv");
	plain = strndup(text, strcspn(text, "\n"));
	report_with("-t --format csv --baseline old.zst");
	assert_memory_equal(text, plain, strlen(plain));
	assert_contains(
		text + strlen(plain),
		",baseline_contended,baseline_wait_total,baseline_wait_max,baseline_avg_wait,"
		"baseline_spin_total,baseline_rate,baseline_shared,change\n");
	assert_contains(text, ",1,800000000,800000000,800000000,800000000,0.400000000,false,"
			      "-0.300000000\n");
	assert_contains(text, ",'=cp?,normal,vanished,");
	assert_contains(text, ",,,,,,,,0.050000000\n");
	free(plain);
}

static void different_scopes_get_a_warning(void **state UNUSED)
{
	static const char *const formats[] = { "-b --baseline old.zst",
					       "--format json --baseline old.zst" };

	baseline.store.machine.filtered = true;
	baseline.store.machine.scope = strdup("cgroup /db");
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		report_with(formats[i]);
		assert_contains(text, "Better than the baseline, but the scopes differ: ");
		assert_contains(
			text,
			"the baseline covers cgroup /db, and this run covers the whole machine.");
	}
}

static void the_first_sentence_is_no_false_all_clear(void **state UNUSED)
{
	const struct fixture_wait old = { .lock = "x", .length = MS(600) },
				  moved = { .lock = "y", .length = MS(600) };
	struct sample *lossy;

	store_reset(&baseline.store);
	store_reset(&store);
	fixture_add(&baseline.store, &old, 1);
	fixture_add(&store, &moved, 1);
	report_with("-b --baseline old.zst");
	assert_contains(text, "to 600 ms/s, though for at least one lock it rose.");

	store_reset(&store);
	FIXTURE_ADD(&store, old, { .object = "/l", .type = TYPE_FLOCK_WRITE, .length = MS(900) });
	baseline.store.machine.classes = CLASS_BIT(CLASS_KERNEL);
	report_with("-b --baseline old.zst");
	assert_contains(text, "same as the baseline, but not all classes can be compared: ");

	lossy = fixture_next(&store);
	lossy->lost.waits = 5000;
	assert_int_equal(store_add(&store, lossy), 0);
	report_with("-b --baseline old.zst");
	assert_contains(text, "Better than the baseline, but this run missed many waits: ");
}

static void command_lines_are_only_in_json_csv_and_verbose_text(void **state UNUSED)
{
	static const char *const others[] = { "--format html", "--format html --baseline old.zst",
					      "--format openmetrics", "-x, --view all",
					      "-q -v --view all" };

	report_with("-t --format json");
	assert_string_equal(json_string_value(row_member(0, "command")), SECRET);
	assert_int_equal(json_integer_value(row_member(0, "ns_pid")), 1);
	assert_true(json_is_null(row_member(1, "command")));
	assert_true(json_is_null(row_member(1, "ns_pid")));
	report_with("--view holder --format json");
	assert_string_equal(json_string_value(row_member(0, "command")), "ls hunter2");
	report_with("-b -t -v");
	assert_contains(text, " command: " SECRET "\n");
	report_with("-t --format csv");
	assert_contains(text, ",class,polled,command,ns_pid,ns_tid\n");
	assert_contains(text, ",\"" SECRET "\",1,");
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		report_with(others[i]);
		assert_null(strstr(text, "hunter2"));
	}
}

static void a_search_finds_command_lines_and_inner_ids(void **state UNUSED)
{
	static const char *const searches[] = { "HUNTER", "1" };
	struct selection selection = { 0 };
	struct table table = { 0 };

	assert_int_equal(selection_build(&selection, &store, &(struct query){ 0 }), 0);
	for (size_t i = 0; i < ARRAY_SIZE(searches); i++) {
		const struct table_spec spec = { GROUPING_TASK, .search = searches[i] };

		assert_int_equal(table_build(&table, &selection, &spec), 0);
		assert_int_equal(table.order.count, 1);
		assert_string_equal(table_row(&table, 0)->name->text, "db");
	}
	table_free(&table);
	selection_free(&selection);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

RUN_TESTS(TEST(text_has_the_verdict_and_the_change_of_each_row),
	  TEST(the_class_that_changed_leads_the_text),
	  TEST(json_has_the_figures_before_and_the_change),
	  TEST(csv_gains_columns_after_all_others), TEST(different_scopes_get_a_warning),
	  TEST(the_first_sentence_is_no_false_all_clear),
	  TEST(command_lines_are_only_in_json_csv_and_verbose_text),
	  TEST(a_search_finds_command_lines_and_inner_ids))
