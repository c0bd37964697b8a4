// SPDX-License-Identifier: MIT
/*
 * How rows find their figures in a baseline, and what the verdict makes of the change.
 */
#include "model/query/table.h"
#include "tests/unit/scenes.h"
#include "tui/format/change_text.h"

#define SEEDS 10
#define CLOSE 1e-6

#define MS(milliseconds) (MILLISECOND * (uint64_t)(milliseconds))
#define TASK(name, id) .comm = (name), .tid = (id), .lock = "x", .type = TYPE_MUTEX
#define FLOCK(path) .object = (path), .type = TYPE_FLOCK_WRITE

static const enum grouping groupings[] = { GROUPING_CALLER, GROUPING_STACK,	 GROUPING_TASK,
					   GROUPING_COMM,   GROUPING_LOCK,	 GROUPING_CGROUP,
					   GROUPING_HOLDER, GROUPING_HOLDER_COMM };

static struct baseline baseline;
static struct store store;
static struct selection selection;
static struct comparison comparison;
static struct table table;
static struct trend trend;
static char text[TEXT_MAX];

static int start(void **state UNUSED)
{
	baseline = (struct baseline){ .name = "before" };
	trend = (struct trend){ 0 };
	fixture_store(&baseline.store);
	fixture_store(&store);
	return 0;
}

static int finish(void **state UNUSED)
{
	table_free(&table);
	comparison_free(&comparison);
	selection_free(&selection);
	store_free(&store);
	store_free(&baseline.store);
	return 0;
}

static void restart(void)
{
	finish(NULL);
	start(NULL);
}

static void compare_with(struct query query, struct table_spec spec)
{
	spec.comparison = &comparison;
	spec.sort = FIELD_CHANGE;
	assert_int_equal(selection_build(&selection, &store, &query), 0);
	assert_int_equal(comparison_build(&comparison, &baseline, &selection, &query), 0);
	assert_int_equal(table_build(&table, &selection, &spec), 0);
	assert_int_equal(trend_find(&trend, &comparison), 0);
}

static void compare(enum grouping grouping)
{
	compare_with((struct query){ .span = SPAN_SINCE_START },
		     (struct table_spec){ .grouping = grouping });
}

static void drill_down(struct grouping_value step, enum grouping grouping)
{
	compare_with((struct query){ .span = SPAN_SINCE_START, .steps = &step, .step_count = 1 },
		     (struct table_spec){ .grouping = grouping });
}

static void assert_row(size_t position, enum change_kind kind, double change)
{
	assert_true(position < table.order.count);
	assert_int_equal(table_row(&table, position)->change.kind, kind);
	assert_float_equal(row_change(table_row(&table, position)), change, CLOSE);
}

static void rates_are_per_second_and_rows_come_and_go(void **state UNUSED)
{
	FIXTURE_ADD(&baseline.store, { TASK("kept", 1), .length = MS(800) },
		    { TASK("old", 2), .length = MS(400) });
	fixture_add(&baseline.store, NULL, 0);
	FIXTURE_ADD(&store, { TASK("kept", 7), .length = MS(100) },
		    { TASK("young", 2), .length = MS(50) });
	compare(GROUPING_TASK);
	assert_int_equal(table.order.count, 3);
	assert_row(0, CHANGE_MATCHED, -0.3);
	assert_row(1, CHANGE_VANISHED, -0.2);
	assert_row(2, CHANGE_NEW, 0.05);
	assert_string_equal(table_row(&table, 1)->name->text, "old");
	assert_int_equal(table_row(&table, 1)->name->tid, 0);
	assert_int_equal(table_row(&table, 1)->figures.tally.time, 0);
}

static bool are_matched(enum grouping grouping, struct fixture_wait before, struct fixture_wait now)
{
	restart();
	before.length = now.length = MILLISECOND;
	before.address = 0x1000;
	now.address = 0x2000;
	fixture_add(&baseline.store, &before, 1);
	fixture_add(&store, &now, 1);
	compare(grouping);
	return table.order.count == 1;
}

static void locks_match_by_name_and_object(void **state UNUSED)
{
	static const struct {
		const char *before, *now;
		bool same;
	} objects[] = {
		{ "nginx[812]", "nginx[9]", true },
		{ "nginx[812]", "redis[812]", false },
		{ "nginx[812] fd 5", "nginx[9] fd 6", true },
		{ "nginx[812]:/log", "nginx[9]:/log", true },
		{ "nginx[812]:/log", "nginx[812]:/lag", false },
		{ "pipefs:[1]", "pipefs:[2]", true },
		{ "/a[1]", "/a[2]", false },
		{ "tmpfs:/a[1] (unreachable)", "tmpfs:/a[2] (unreachable)", false },
		{ "/a (deleted) (on sda1)", "/a (on nvme0n1)", true },
		{ "/proc/12/maps", "/proc/345/maps", true },
		{ "TCP 10.0.0.1:80 to port 40000", "TCP 10.0.0.1:80 to port 50000", true },
		{ "TCP [::1]:40000 to port 80", "TCP [::1]:50000 to port 80", true },
		{ "TCP [::1]:40000 to port 80", "TCP [::1]:40000 to port 443", false },
		{ "CPU 1", "CPU 2", false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(objects); i++)
		if (are_matched(GROUPING_LOCK,
				(struct fixture_wait){ .lock = "x", .object = objects[i].before },
				(struct fixture_wait){ .lock = "x", .object = objects[i].now }) !=
		    objects[i].same)
			fail_msg("%s and %s", objects[i].before, objects[i].now);
	assert_false(are_matched(GROUPING_LOCK, (struct fixture_wait){ .lock = "x" },
				 (struct fixture_wait){ .lock = "y" }));
	assert_true(are_matched(GROUPING_LOCK, (struct fixture_wait){ .stack = "f+0x1" },
				(struct fixture_wait){ .stack = "f+0x2" }));
	assert_false(are_matched(GROUPING_LOCK, (struct fixture_wait){ .stack = "put+0x1" },
				 (struct fixture_wait){ .stack = "get+0x1" }));
}

static void callers_match_by_function(void **state UNUSED)
{
	static const struct {
		const char *before, *now;
		enum wait_type type;
		bool same;
	} frames[] = {
		{ "vfs_write+0x1a", "vfs_write+0x2b", TYPE_MUTEX, true },
		{ "vfs_write.isra.0+0x1a", "vfs_write+0x1a", TYPE_MUTEX, true },
		{ "vfs_write+0x1a", "vfs_read+0x1a", TYPE_MUTEX, false },
		{ "db::put+0x1a db.cc:1 (db)", "db::put+0x2b db.cc:9 (db)", TYPE_USER_MUTEX, true },
		{ "a.B.put+0x1 (JIT)", "a.B.get+0x1 (JIT)", TYPE_USER_MUTEX, false },
		{ "server+0x100", "server+0x200", TYPE_USER_MUTEX, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(frames); i++) {
		const struct fixture_wait before = { frames[i].before, .type = frames[i].type },
					  now = { frames[i].now, .type = frames[i].type };

		if (are_matched(GROUPING_CALLER, before, now) != frames[i].same)
			fail_msg("%s and %s", frames[i].before, frames[i].now);
	}
}

static void add_workers(void)
{
	FIXTURE_ADD(&baseline.store, { TASK("w", 1), .length = MS(300) },
		    { TASK("w", 2), .length = MS(300) }, { TASK("w", 3), .length = MS(200) },
		    { TASK("old", 4), .length = MS(10), .cgroup = "/old" },
		    { TASK("old", 5), .length = MS(10), .cgroup = "/old" });
	FIXTURE_ADD(&store, { TASK("w", 8), .length = MS(300) },
		    { TASK("w", 9), .length = MS(100) });
}

static void threads_of_one_name_divide_their_baseline(void **state UNUSED)
{
	add_workers();
	compare(GROUPING_TASK);
	assert_int_equal(table.order.count, 3);
	assert_row(0, CHANGE_MATCHED, -0.3);
	assert_row(1, CHANGE_MATCHED, -0.1);
	assert_row(2, CHANGE_VANISHED, -0.02);
	assert_true(table_row(&table, 0)->change.shared);

	compare_with((struct query){ 0 },
		     (struct table_spec){ .grouping = GROUPING_TASK, .tree = GROUPING_COMM });
	assert_row(0, CHANGE_MATCHED, -0.4);
	assert_int_equal(table_row(&table, 0)->children, 2);
	assert_false(table_row(&table, 0)->change.shared);
}

static void a_drill_down_has_the_change_of_its_row(void **state UNUSED)
{
	struct grouping_value thread, vanished;

	add_workers();
	compare(GROUPING_TASK);
	thread = table_row(&table, 1)->value;
	vanished = table_row(&table, 2)->value;
	drill_down(thread, GROUPING_LOCK);
	assert_int_equal(table.order.count, 1);
	assert_row(0, CHANGE_MATCHED, -0.1);
	assert_float_equal(comparison_rate_before(&comparison, CLASS_SET_ALL), 0.2, CLOSE);
	drill_down(vanished, GROUPING_CGROUP);
	assert_int_equal(table.order.count, 1);
	assert_row(0, CHANGE_VANISHED, -0.02);
	assert_true(row_contains(table_row(&table, 0), "/old"));

	/* The row comes back while it is being looked at. */
	FIXTURE_ADD(&store, { TASK("old", 20), .length = MS(100), .cgroup = "/old" });
	drill_down(vanished, GROUPING_CGROUP);
	assert_row(0, CHANGE_MATCHED, 0.03);
}

static void fill_randomly(struct store *into, uint64_t seed, unsigned int seconds)
{
	seed = (seed + 1) * 1000003;
	while (seconds--) {
		struct sample *sample = fixture_next(into);

		scene_random(sample, &seed, 40, 20);
		assert_int_equal(store_add(into, sample), 0);
	}
}

static void every_view_counts_all_of_the_baseline_once(void **state UNUSED)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		restart();
		fill_randomly(&baseline.store, seed, 5);
		fill_randomly(&store, seed + SEEDS, 2);
		for (size_t i = 0; i < 2 * ARRAY_SIZE(groupings); i++) {
			struct tally sum = { 0 };

			compare_with((struct query){ .span = SPAN_SINCE_START },
				     (struct table_spec){ groupings[i / 2],
							  .split = i % 2 ? GROUPING_CPU : 0 });
			array_for_each(row, &table.rows)
				tally_merge(&sum, &row->change.before);
			assert_true(sum.time > 0);
			assert_int_equal(sum.time, comparison.before.total.tally.time);
			assert_int_equal(sum.count, comparison.before.total.tally.count);
		}
	}
}

static void assert_no_change(void)
{
	array_for_each(row, &table.rows) {
		assert_int_equal(row->change.kind, CHANGE_MATCHED);
		assert_int_equal(row->change.before.time, row->figures.tally.time);
	}
	assert_int_equal(trend.direction, DIRECTION_SAME);
}

static void a_recording_does_not_differ_from_itself(void **state UNUSED)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		restart();
		fill_randomly(&baseline.store, seed, 3);
		fill_randomly(&store, seed, 3);
		for (size_t i = 0; i < ARRAY_SIZE(groupings); i++) {
			compare(groupings[i]);
			assert_no_change();
			drill_down(table_row(&table, 0)->value,
				   groupings[(i + seed) % ARRAY_SIZE(groupings)]);
			assert_no_change();
		}
	}
}

static void filter_by(struct filter *filter)
{
	compare_with((struct query){ .filter = filter },
		     (struct table_spec){ .grouping = GROUPING_TASK });
}

static void a_live_scope_also_filters_the_baseline(void **state UNUSED)
{
	struct filter filter = { .scope_applied = true };

	assert_int_equal(array_push(&filter.cgroups, (struct filter_name){ .text = "/db" }), 0);
	FIXTURE_ADD(&baseline.store, { TASK("a", 1), .length = MS(300), .cgroup = "/db" },
		    { TASK("b", 2), .length = MS(500), .cgroup = "/web" });
	FIXTURE_ADD(&store, { TASK("a", 3), .length = MS(100), .cgroup = "/db" });
	filter_by(&filter);
	assert_int_equal(table.order.count, 1);
	assert_row(0, CHANGE_MATCHED, -0.2);
	filter_free(&filter);
}

static void a_process_is_found_again_by_its_name(void **state UNUSED)
{
	struct filter filter = { 0 };

	FIXTURE_ADD(&baseline.store, { TASK("db", 1), .length = MS(300) },
		    { TASK("other", 7), .length = MS(500) }, { TASK("w", 3), .length = MS(10) },
		    { TASK("w", 4), .length = MS(90) });
	FIXTURE_ADD(&store, { TASK("db", 7), .length = MS(100) },
		    { TASK("w", 3), .length = MS(50) }, { TASK("young", 9), .length = MS(20) });
	assert_int_equal(array_push(&filter.pids, 7), 0);
	filter_by(&filter);
	assert_int_equal(table.order.count, 1);
	assert_row(0, CHANGE_MATCHED, -0.2);

	/* One that has run since then is compared with itself. */
	filter.pids.items[0] = 3;
	filter_by(&filter);
	assert_int_equal(table.order.count, 1);
	assert_row(0, CHANGE_MATCHED, 0.04);
	assert_false(change_text_warning(text, &trend, 0));

	filter.pids.items[0] = 9;
	filter_by(&filter);
	assert_int_equal(table.order.count, 1);
	assert_contains(change_text_headline(text, &trend), "but it lacks these tasks");

	filter.pids.count = 0;
	assert_int_equal(array_push(&filter.processes, (struct filter_name){ .text = "/bin/db" }),
			 0);
	filter_by(&filter);
	assert_int_equal(table.order.count, 1);
	assert_row(0, CHANGE_MATCHED, -0.2);
	filter_free(&filter);
}

static void the_descendants_of_a_live_process_are_found_again(void **state UNUSED)
{
	struct filter filter = { .scope_applied = true };

	FIXTURE_ADD(&baseline.store, { TASK("child", 2), .length = MS(300) },
		    { TASK("other", 3), .length = MS(500) });
	FIXTURE_ADD(&store, { TASK("child", 8), .length = MS(100) });
	assert_int_equal(array_push(&filter.pids, 7), 0);
	filter_by(&filter);
	assert_int_equal(table.order.count, 1);
	assert_row(0, CHANGE_MATCHED, -0.2);
	filter_free(&filter);
}

static void a_baseline_without_command_lines_has_a_programs_threads(void **state UNUSED)
{
	struct filter filter = { 0 };

	FIXTURE_ADD(&baseline.store, { TASK("pool", 2), .length = MS(300) },
		    { TASK("other", 3), .length = MS(500) });
	FIXTURE_ADD(&store, { TASK("pool", 8), .length = MS(100), .command = "/sbin/db: worker" });
	assert_int_equal(array_push(&filter.processes, (struct filter_name){ .text = "db" }), 0);
	filter_by(&filter);
	assert_int_equal(table.order.count, 1);
	assert_row(0, CHANGE_MATCHED, -0.2);
	filter_free(&filter);
}

static void a_lock_that_is_given_by_address_is_found_again(void **state UNUSED)
{
	struct filter filter = { 0 };

	FIXTURE_ADD(&baseline.store, { TASK("a", 1), .length = MS(300), .address = 0x1000 },
		    { .comm = "a", .tid = 1, .lock = "y", .length = MS(500) });
	FIXTURE_ADD(&store, { TASK("a", 2), .length = MS(100), .address = 0x2000 });
	assert_int_equal(array_push(&filter.locks, (struct filter_name){ .text = "2000" }), 0);
	filter_by(&filter);
	assert_int_equal(table.order.count, 1);
	assert_row(0, CHANGE_MATCHED, -0.2);
	filter_free(&filter);
}

static void a_class_that_one_side_did_not_trace_is_not_compared(void **state UNUSED)
{
	store.machine.classes = CLASS_BIT(CLASS_KERNEL) | CLASS_BIT(CLASS_USER);
	baseline.store.machine.classes = CLASS_BIT(CLASS_KERNEL) | CLASS_BIT(CLASS_FILE);
	FIXTURE_ADD(&baseline.store, { TASK("a", 1), .length = MS(100) },
		    { FLOCK("/x"), .length = MS(900) });
	FIXTURE_ADD(
		&store, { TASK("a", 1), .length = MS(100) },
		{ .comm = "a", .tid = 1, .lock = "u", .type = TYPE_USER_MUTEX, .length = MS(500) });
	compare(GROUPING_TASK);
	assert_int_equal(table.order.count, 1);
	assert_row(0, CHANGE_MATCHED, 0);
	compare(GROUPING_LOCK);
	assert_int_equal(table.order.count, 2);
	assert_row(1, CHANGE_UNKNOWN, 0);
	assert_string_equal(change_text_verdict(text, &trend),
			    "About the same as the baseline, but not all classes can be compared: "
			    "waiting went from 100 ms/s to 100 ms/s. "
			    "Not compared, since the baseline did not trace them: user locks. "
			    "Not compared, since this run did not trace them: file locks.");
	compare_with((struct query){ .classes = CLASS_BIT(CLASS_FILE) },
		     (struct table_spec){ .grouping = GROUPING_LOCK });
	assert_int_equal(table.order.count, 0);
	assert_int_equal(trend.direction, DIRECTION_UNKNOWN);
}

static void the_verdict_says_what_got_better_and_worse(void **state UNUSED)
{
	FIXTURE_ADD(&baseline.store, { FLOCK("/x"), .length = MS(900) });
	FIXTURE_ADD(&store, { TASK("a", 1), .length = MS(200) });
	compare(GROUPING_LOCK);
	assert_string_equal(change_text_verdict(text, &trend),
			    "Both better and worse than the baseline: "
			    "waiting for kernel locks rose from 0 to 200 ms/s, "
			    "and waiting for file locks fell from 900 ms/s to 0. "
			    "The largest rise: x, from 0 to 200 ms/s. "
			    "The largest fall: the flock on /x, from 900 ms/s to 0.");
}

static void the_direction_does_not_flicker(void **state UNUSED)
{
	static const struct {
		unsigned int ms;
		enum direction direction;
	} steps[] = { { 860, DIRECTION_SAME },
		      { 840, DIRECTION_BETTER },
		      { 860, DIRECTION_BETTER },
		      { 950, DIRECTION_SAME },
		      { 860, DIRECTION_SAME } };

	FIXTURE_ADD(&baseline.store, { TASK("a", 1), .length = MS(1000) });
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		FIXTURE_ADD(&store, { TASK("a", 1), .length = MS(steps[i].ms) });
		filter_by(NULL);
		assert_int_equal(trend.direction, steps[i].direction);
	}
}

static void time_that_was_not_recorded_does_not_dilute_a_rate(void **state UNUSED)
{
	struct sample *later = fixture_sample(100);

	FIXTURE_ADD(&baseline.store, { TASK("a", 1), .length = MS(500) });
	fixture_fill(later, FIXTURE_WAITS({ TASK("a", 1), .length = MS(500) }));
	assert_int_equal(store_add(&baseline.store, later), 0);
	FIXTURE_ADD(&store, { TASK("a", 1), .length = MS(500) });
	compare(GROUPING_TASK);
	assert_row(0, CHANGE_MATCHED, 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

RUN_TESTS(TEST(rates_are_per_second_and_rows_come_and_go), TEST(locks_match_by_name_and_object),
	  TEST(callers_match_by_function), TEST(threads_of_one_name_divide_their_baseline),
	  TEST(a_drill_down_has_the_change_of_its_row),
	  TEST(every_view_counts_all_of_the_baseline_once),
	  TEST(a_recording_does_not_differ_from_itself),
	  TEST(a_live_scope_also_filters_the_baseline), TEST(a_process_is_found_again_by_its_name),
	  TEST(the_descendants_of_a_live_process_are_found_again),
	  TEST(a_baseline_without_command_lines_has_a_programs_threads),
	  TEST(a_lock_that_is_given_by_address_is_found_again),
	  TEST(a_class_that_one_side_did_not_trace_is_not_compared),
	  TEST(the_verdict_says_what_got_better_and_worse), TEST(the_direction_does_not_flicker),
	  TEST(time_that_was_not_recorded_does_not_dilute_a_rate))
