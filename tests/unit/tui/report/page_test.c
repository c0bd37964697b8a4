// SPDX-License-Identifier: MIT
/* What the HTML page says. tests/external/chromium.sh tries it in a browser. */
#include <stdio.h>

#include "tests/unit/scenes.h"
#include "tui/report/writers.h"

typedef void scene_maker(struct store *store);

#define assert_lacks(text, part)                                 \
	do {                                                     \
		if (strstr(text, part))                          \
			fail_msg("'%s' is in:\n%s", part, text); \
	} while (0)

/* Returns the page without its style and script, valid until the next call. @before may be NULL. */
static const char *compared(scene_maker *before, scene_maker *scene, const char *more_options)
{
	static char *text;
	struct baseline baseline = { .name = "before" };
	struct options options;
	struct store store;
	struct report report = { &options, &store, .baseline = before ? &baseline : NULL };
	struct error error;
	char words[128];
	size_t size;

	free(text);
	fixture_store(&store);
	fixture_store(&baseline.store);
	scene(&store);
	if (before)
		before(&baseline.store);
	snprintf(words, sizeof(words), "--format html %s", more_options);
	assert_int_equal(scene_options(&options, words, &error), 0);
	report.out = open_memstream(&text, &size);
	assert_int_equal(report_build(&report, &options.filter, SPAN_SINCE_START), 0);
	assert_int_equal(write_html(&report), 0);
	assert_int_equal(fclose(report.out), 0);
	report_free(&report);
	options_free(&options);
	store_free(&store);
	store_free(&baseline.store);
	*strstr(text, "<script>") = '\0';
	return strstr(text, "<body>");
}

static const char *page_of(scene_maker *scene, const char *more_options)
{
	return compared(NULL, scene, more_options);
}

/* Returns the text from @start up to the next @end, valid until the next call. */
static const char *between(const char *text, const char *start, const char *end)
{
	static char *part;
	const char *from;

	assert_contains(text, start);
	from = strstr(text, start);
	assert_contains(from, end);
	free(part);
	return part = strndup(from, (size_t)(strstr(from, end) - from));
}

static size_t count_of(const char *text, const char *part)
{
	size_t count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

static void assert_precedes(const char *text, const char *first, const char *second)
{
	assert_contains(text, first);
	assert_contains(text, second);
	assert_true(strstr(text, first) < strstr(text, second));
}

static void add_seconds(struct store *store, unsigned int first, unsigned int count)
{
	for (unsigned int second = first; second < first + count; second++)
		assert_int_equal(store_add(store, fixture_sample(second)), 0);
}

static void scene_one_brief_wait(struct store *store)
{
	FIXTURE_ADD(store, { .comm = "a", .tid = 1, .lock = "brief", .length = 3 * MICROSECOND });
	add_seconds(store, 1, 5);
}

static void a_calm_page_looks_calm(void **state UNUSED)
{
	const char *page = page_of(scene_one_brief_wait, "");

	assert_contains(page, "<div id=verdict class=\"box calm\">");
	assert_contains(page, "<span>1 task</span>");
	assert_int_equal(count_of(page, "--mean:0.0%;--peak:0.0%"), 6);
	assert_contains(page, "<tbody class=slight>");
	assert_contains(page, "class=bar style=--part:0.0%>100%");
	assert_contains(page, "<i style=width:10.0%>");
	assert_lacks(page, " open>");
	assert_contains(page_of(scene_one_brief_wait, "--class kernel"),
			"<details class=part open>");
}

static void scene_kernel_alone(struct store *store)
{
	store->machine.classes = CLASS_BIT(CLASS_KERNEL);
	scene_one_brief_wait(store);
}

static void a_page_without_rows_says_why(void **state UNUSED)
{
	const char *page = page_of(scene_database, "-L absent");

	assert_contains(page, "<p>Kernel locks</p><p class=faint>no waits</p>");
	assert_lacks(page, "<table");
	page = page_of(scene_kernel_alone, "--class file");
	assert_contains(page, "<p>File locks</p><p class=faint>not traced</p>");
	assert_lacks(page, "calm");
}

static void scene_pool(struct store *store)
{
	struct sample *sample = fixture_next(store);

	for (uint32_t tid = 100; tid < 250; tid++)
		fixture_fill(sample, FIXTURE_WAITS({ .comm = "worker",
						     .tid = tid,
						     .pid = 100,
						     .command = "server --password=hunter2",
						     .type = TYPE_MUTEX,
						     .lock = "queue",
						     .holder = "flusher",
						     .holder_tid = tid + 500,
						     .holder_pid = 600,
						     .holder_command = "flush --token=hunter2",
						     .holder_stack = "flush+0x1",
						     .length = SECOND }));
	fixture_fill(sample, FIXTURE_WAITS({ .comm = "cron",
					     .tid = 7,
					     .type = TYPE_MUTEX,
					     .command = "cron hunter2",
					     .lock = "queue",
					     .holder = "backup",
					     .holder_tid = 8,
					     .length = MILLISECOND }));
	assert_int_equal(store_add(store, sample), 0);
}

static void threads_of_one_name_share_a_row(void **state UNUSED)
{
	const char *page = page_of(scene_pool, "");
	const char *table = between(page, "id=task>", "</section>");

	assert_int_equal(count_of(table, "<tbody"), 2);
	assert_contains(
		table,
		"<code>worker</code></summary></details><small>150 threads of process <code>100</code>");
	assert_contains(table,
			"<code>cron</code></summary></details><small>process <code>7</code>");
	assert_contains(table, "and 50 more");
	table = between(page, "id=holder>", "</section>");
	assert_int_equal(count_of(table, "<tbody"), 2);
	assert_contains(table, "150 threads of process <code>600</code>");
	assert_contains(table, "<code>backup</code>");
}

static void a_locks_row_has_its_name_then_its_holder_and_waiters(void **state UNUSED)
{
	const char *page = page_of(scene_pool, "");
	const char *row = between(page, "<tbody", "<tr class=more>");

	assert_precedes(row, "<code>queue</code>", "<code>flusher[");
	assert_precedes(row, "<code>flusher[", "<code>worker</code> <small>(150&nbsp;threads)");
	assert_precedes(row, "and 1 more name<", "150.00 s");
	row = between(page, "<tr class=more>", "</tbody>");
	assert_precedes(row, "<code>backup[8]</code>", "<code>cron[7]</code>");
	assert_contains(row, "Holder, for 150.00 s <small>of summed waiting");
}

static void command_lines_stay_off_the_page(void **state UNUSED)
{
	assert_lacks(page_of(scene_pool, ""), "hunter2");
	assert_lacks(page_of(scene_pool, "-v --view task,holder --per-cpu"), "hunter2");
	assert_lacks(page_of(scene_pool, "server --password=hunter2"), "hunter2");
	assert_lacks(compared(scene_pool, scene_one_brief_wait, ""), "hunter2");
}

/* Of 152 locks, the two with the least waiting have the most waits and the longest wait. */
static void scene_many_locks(struct store *store)
{
	struct sample *sample = fixture_next(store);

	for (unsigned int i = 0; i < 150; i++)
		fixture_fill(sample, FIXTURE_WAITS({ .lock = "common",
						     .address = 0x1000 + i,
						     .type = TYPE_MUTEX,
						     .count = 10,
						     .length = (200 - i) * MICROSECOND }));
	fixture_fill(
		sample,
		FIXTURE_WAITS(
			{ .lock = "frequent", .type = TYPE_MUTEX, .count = 99, .length = 10 },
			{ .lock = "lengthy", .type = TYPE_MUTEX, .length = 300 * MICROSECOND }));
	assert_int_equal(store_add(store, sample), 0);
}

static void a_cut_table_keeps_the_leaders_of_every_column(void **state UNUSED)
{
	const char *page = page_of(scene_many_locks, "--view lock");
	const char *rest = between(page, "<tbody class=rest>", "</tbody>");

	assert_contains(rest, "50 rows left out");
	assert_contains(rest, "sum to 37.75 ms");
	assert_contains(rest, "\"summed wait\" data-value=1000000>&le;1.00 ms");
	assert_contains(rest, "\"longest\" data-value=100000>");
	assert_precedes(page, "class=rest", "<code>lengthy</code>");
	assert_precedes(page, "class=rest", "<code>frequent</code>");

	page = page_of(scene_many_locks, "--view lock -E 3");
	assert_int_equal(count_of(page, "<details><summary>"), 3);
	assert_contains(between(page, "<tbody class=rest>", "</tbody>"),
			"\"waits\" data-value=99>");
}

static void scene_stuck_behind_busy(struct store *store)
{
	FIXTURE_ADD(store,
		    { .comm = "a",
		      .tid = 1,
		      .lock = "busy",
		      .type = TYPE_MUTEX,
		      .length = SECOND / 2,
		      .count = 9 },
		    { .comm = "b",
		      .tid = 2,
		      .lock = "stuck",
		      .type = TYPE_MUTEX,
		      .length = 60 * SECOND,
		      .open = true });
}

static void a_findings_row_is_never_cut(void **state UNUSED)
{
	const char *page = page_of(scene_stuck_behind_busy, "-E 1");

	assert_contains(between(page, "<li class=", "<a href=#finding-1>"), "b[2]");
	assert_contains(between(page, "<span id=finding-1>", "</summary>"), "<code>stuck</code>");
	page = page_of(scene_stuck_behind_busy, "--view task");
	assert_contains(between(page, "<span id=finding-1>", "</summary>"), "<code>b</code>");
}

static void scene_mostly_spinning(struct store *store)
{
	FIXTURE_ADD(store, { .type = TYPE_MUTEX, .length = SECOND, .spin = SECOND - MILLISECOND });
}

static void the_heavier_flame_graph_comes_first(void **state UNUSED)
{
	const char *page = page_of(scene_mostly_spinning, "");

	assert_precedes(page, "<details class=graph open><summary><h4>Spinning",
			"<details class=graph><summary><h4>Asleep");
	assert_precedes(page_of(scene_database, ""), "id=asleep", "id=spinning");
}

/* Ten seconds, twenty that were not recorded, and ten of which the first lost waits. */
static void scene_gap(struct store *store)
{
	struct sample *sample = fixture_sample(30);

	add_seconds(store, 0, 10);
	fixture_fill(sample, FIXTURE_WAITS({ .type = TYPE_MUTEX, .length = SECOND, .count = 3 }));
	sample->lost.waits = 500;
	assert_int_equal(store_add(store, sample), 0);
	add_seconds(store, 31, 9);
}

static void the_timeline_has_axes_and_shows_gaps_and_losses(void **state UNUSED)
{
	const char *page = page_of(scene_gap, "");

	assert_contains(
		page,
		"2026-01-02 03:04:05 to 03:04:45 UTC, 20.00 s traced and 20.00 s not recorded");
	assert_contains(page, "<span>4 tasks</span><span>2</span><span>0</span>");
	assert_contains(
		page,
		"<span style=left:12.50%>03:04:10</span><span style=left:37.50%>03:04:20</span>");
	assert_contains(
		page,
		"<i class=gap style=\"left:25.000%;width:50.000%\" title=\"2026-01-02 03:04:15 to 03:04:35: not recorded\">");
	assert_contains(page, "<i class=lost style=\"left:75.000%;width:2.500%;--mean:75.0%");
	assert_precedes(page, "500 waits were missed", "id=toolbar");
}

/* The clock is set back by an hour after ten seconds. */
static void scene_clock_step(struct store *store)
{
	scene_one_brief_wait(store);
	add_seconds(store, 6, 4);
	for (unsigned int second = 10; second < 20; second++) {
		struct sample *sample = fixture_sample(second);

		sample->wall -= 3600 * SECOND;
		assert_int_equal(store_add(store, sample), 0);
	}
}

static void ticks_follow_a_step_of_the_clock(void **state UNUSED)
{
	assert_contains(page_of(scene_clock_step, ""),
			"50.00%>03:04:15</span><span style=left:75.00%>02:04:20<");
}

static void scene_long(struct store *store)
{
	store->limits.horizon = 0;
	add_seconds(store, 0, 1200);
	FIXTURE_ADD(store, { .type = TYPE_MUTEX, .length = SECOND, .count = 40 });
	add_seconds(store, 1201, 1199);
}

static void a_brief_stall_shows_in_a_long_recording(void **state UNUSED)
{
	const char *page = page_of(scene_long, "");

	assert_int_equal(count_of(page, "--mean:"), 240);
	assert_contains(page, "--mean:10.0%;--peak:100.0%");
	assert_contains(page, "4.0 tasks, at most 40.0");
}

static void scene_before(struct store *store)
{
	store->machine.filtered = true;
	FIXTURE_ADD(store,
		    { .comm = "a",
		      .tid = 1,
		      .lock = "kept",
		      .type = TYPE_MUTEX,
		      .length = SECOND,
		      .count = 3 },
		    { .comm = "<old>",
		      .tid = 2,
		      .type = TYPE_FLOCK_WRITE,
		      .object = "/mended",
		      .length = SECOND });
}

static void scene_after(struct store *store)
{
	FIXTURE_ADD(
		store,
		{ .comm = "a", .tid = 11, .lock = "kept", .type = TYPE_MUTEX, .length = SECOND },
		{ .comm = "b",
		  .tid = 12,
		  .lock = "added",
		  .type = TYPE_MUTEX,
		  .length = SECOND / 2 });
	add_seconds(store, 1, 1);
}

static void a_baseline_adds_a_verdict_and_the_change_to_every_table(void **state UNUSED)
{
	const char *page = compared(scene_before, scene_after, "");
	const char *part = between(page, "<div id=trend", "<ul id=insights>");

	assert_contains(part, "Better than the baseline");
	assert_contains(part, "<p class=warning>The scopes differ");
	assert_int_equal(count_of(page, "<button>change</button>"), 2 * VIEWS);
	assert_contains(between(page, "<code>kept</code></summary>", "<tr class=more>"),
			"class=better>-2.50 s/s");
	assert_contains(between(page, "<code>added</code> <span class=tag>new", "<tr class=more>"),
			"class=worse>+250 ms/s");
	assert_contains(between(page, "<code>/mended</code> <span class=tag>gone", "</tbody>"),
			"-1.00 s/s");
	assert_contains(page, "<code>&#60;old&#62;</code> <span class=tag>gone");
	assert_lacks(page_of(scene_after, ""), "baseline");
}

RUN_TESTS(cmocka_unit_test(a_calm_page_looks_calm), cmocka_unit_test(a_page_without_rows_says_why),
	  cmocka_unit_test(threads_of_one_name_share_a_row),
	  cmocka_unit_test(a_locks_row_has_its_name_then_its_holder_and_waiters),
	  cmocka_unit_test(command_lines_stay_off_the_page),
	  cmocka_unit_test(a_cut_table_keeps_the_leaders_of_every_column),
	  cmocka_unit_test(a_findings_row_is_never_cut),
	  cmocka_unit_test(the_heavier_flame_graph_comes_first),
	  cmocka_unit_test(the_timeline_has_axes_and_shows_gaps_and_losses),
	  cmocka_unit_test(ticks_follow_a_step_of_the_clock),
	  cmocka_unit_test(a_brief_stall_shows_in_a_long_recording),
	  cmocka_unit_test(a_baseline_adds_a_verdict_and_the_change_to_every_table))
