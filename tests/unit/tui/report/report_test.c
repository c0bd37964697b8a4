// SPDX-License-Identifier: MIT
/*
 * The formats, and the text that they are made of.
 */
#include <inttypes.h>
#include <jansson.h>

#include "tests/unit/scenes.h"
#include "tui/format/text.h"
#include "tui/report/series.h"

static char *report_of(void (*scene)(struct store *), const char *options)
{
	struct store store;
	char *text;

	fixture_store(&store);
	scene(&store);
	text = scene_report(&store, options);
	store_free(&store);
	return text;
}

static void figures_are_rounded_into_the_next_unit(void **state UNUSED)
{
	char out[FIGURE_MAX];

	assert_string_equal(text_time(out, 999), "999 ns");
	assert_string_equal(text_time(out, 41200000), "41.20 ms");
	assert_string_equal(text_time(out, 999999999), "1.00 s");
	assert_string_equal(text_count(out, 9999), "9999");
	assert_string_equal(text_count(out, 31200), "31.2k");
	assert_string_equal(text_count(out, 999999), "1.0M");
	assert_string_equal(text_percent(out, 0.00001), "<0.1%");
	assert_string_equal(text_timestamp(out, FIXTURE_WALL + 250 * MILLISECOND),
			    "2026-01-02T03:04:05.250Z");
}

static void cleaning_leaves_only_what_a_terminal_prints(void **state UNUSED)
{
	char out[64];

	assert_int_equal(text_clean(out, sizeof(out), SCENE_HOSTILE), 19);
	assert_string_equal(out, "=?[2J??\"'<b>,;??\\日");
	assert_int_equal(text_clean(out, 6, "日本語"), 2);
	assert_string_equal(out, "日");
}

static void hostile_names_are_inert_in_every_format(void **state UNUSED)
{
	static const char *const options[] = { "-v --view all",
					       "-v --view all -x,",
					       "-v --view all --format csv",
					       "-v --view all --format json",
					       "--format html",
					       "--format openmetrics",
					       "--format folded -t" };

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		char *text = report_of(scene_hostile, options[i]);
		json_t *valid = json_string(text);

		assert_non_null(valid);
		assert_contains(text, "日");
		assert_null(strchr(text, '\x1b'));
		assert_null(strstr(text, "\xc2\x9b"));
		assert_null(strstr(text, "\xe2\x80\xae"));
		if (strstr(options[i], "html"))
			assert_null(strstr(text, "<b>"));
		json_decref(valid);
		free(text);
	}
}

static void folded_paths_start_outermost_and_hold_all_the_time(void **state UNUSED)
{
	char *text = report_of(scene_database, "--format folded -q");

	assert_string_equal(
		text,
		"(no stack);[spinlock] 75600\n"
		"do_user_addr_fault;lock_mm_and_find_vma;[rwsem:R] 1800000000\n"
		"entry_SYSCALL_64_after_hwframe;do_syscall_64;alloc_fd;[spinlock] 1080000000\n"
		"entry_SYSCALL_64_after_hwframe;do_syscall_64;vfs_write;ext4_buffered_write_iter;[rwsem:W] 8588000000\n"
		"ngx_log (nginx);write (libc.so.6);entry_SYSCALL_64_after_hwframe;do_syscall_64;fdget_pos;[mutex] 96000000\n");
	free(text);
	text = report_of(scene_database, "--format folded -q --view holder");
	assert_contains(
		text,
		"backup[990];entry_SYSCALL_64_after_hwframe;do_syscall_64;folio_wait_bit;io_schedule;[rwsem:W] 8588000000\n");
	free(text);
}

static void metrics_count_ended_waits_and_escape_their_labels(void **state UNUSED)
{
	char *text = report_of(scene_database, "--format openmetrics -E 1");

	assert_contains(text, "locktop_waits_total{type=\"rwsem:W\"} 1392\n");
	assert_contains(text, "locktop_waiting 1\n");
	assert_contains(
		text,
		"locktop_caller_wait_seconds_total{caller=\"ext4_buffered_write_iter\",type=\"rwsem:W\"} 8.588000000\n");
	assert_contains(
		text,
		"locktop_caller_wait_seconds_total{caller=\"(other)\",type=\"(other)\"} 2.976075600\n");
	free(text);
	text = report_of(scene_hostile, "--format openmetrics");
	assert_contains(text, "{comm=\"=?[2J??\\\"'<b>,;??\\\\日\"}");
	free(text);
}

/* One report with room for two series, from rows such as "a=100". Checks the times that it has. */
static void check_series(struct series_set *set, const char *rows, const char *expected)
{
	struct series_list *list = &set->views[0];
	char text[64], *end;

	for (const char *row = rows; *row; row = end + strspn(end, " ")) {
		const struct figures figures = { .tally.time = strtoull(row + 2, &end, 10) };

		assert_int_equal(series_add(list, (const char[]){ *row, '\0' }, &figures), 0);
	}
	series_commit(list, 2);
	end = text;
	array_for_each(series, &list->kept)
		end += sprintf(end, "%s=%" PRIu64 " ", series->labels, series->total.time);
	sprintf(end, "other=%" PRIu64, list->other.time);
	assert_string_equal(text, expected);
}

static void a_full_set_of_series_makes_room_only_for_far_more_waiting(void **state UNUSED)
{
	struct series_set set = { 0 };

	check_series(&set, "a=1000 b=100", "a=1000 b=100 other=0");
	check_series(&set, "c=150 a=100", "a=1100 b=100 other=150");
	check_series(&set, "d=1000 b=7", "a=1100 d=1000 other=157");
	series_free(&set);
}

static void a_series_keeps_its_count_when_a_busier_row_comes_before_its_own(void **state UNUSED)
{
	struct series_set set = { 0 };

	check_series(&set, "b=150 a=100", "b=150 a=100 other=0");
	check_series(&set, "c=900 a=500", "a=600 c=900 other=0");
	series_free(&set);
}

static void many_small_rows_with_one_label_earn_a_series_together(void **state UNUSED)
{
	struct series_set set = { 0 };

	check_series(&set, "a=300 b=200 c=100 c=100 c=100 c=100", "c=400 a=300 other=200");
	series_free(&set);
}

static void all_views_as_text_have_what_the_page_has(void **state UNUSED)
{
	static const char *const parts[] = { "db7",
					     "6.12.9",
					     "Cgroup backup.service stalls postgresql.service",
					     "Tasks waiting",
					     "Lengths of waits",
					     "Callers",
					     "Holders",
					     "folio_wait_bit+0x11e",
					     "docker:3f2a1c9e",
					     "15% ",
					     "5.0%",
					     "queued_spin_lock_slowpath",
					     "wp_page_copy" };
	char *text = report_of(scene_database, "--view all -v"),
	     *page = report_of(scene_database, "--format html");

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		assert_contains(text, parts[i]);
		assert_contains(page, parts[i]);
	}
	free(text);
	free(page);
}

static void reports_for_people_say_which_waits_they_cover(void **state UNUSED)
{
	static const char *const cases[][2] = {
		{ "make -j2", "Limited to command make." },
		{ "--format html -p 7 --tid 8,9 -Y rwsem,mutex-spin make",
		  "Limited to process 7; or thread 8, 9; type rwsem:R, rwsem:W, mutex-spin." },
		{ "-C 0-99 -G /a -L b -S c",
		  "Limited to CPU 0, 1, 2, 3, 4, 5, 6, 7 and more; cgroup /a; lock b; function c." },
		{ "-a make", "Z\n38.0k waits took" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *text = report_of(scene_database, cases[i][0]);

		assert_contains(text, cases[i][1]);
		assert_contains(text, "Hotspots cover the whole machine.");
		free(text);
	}
}

static void scene_guesses(struct store *store)
{
	FIXTURE_ADD(store,
		    { .comm = "a",
		      .tid = 1,
		      .type = TYPE_MUTEX,
		      .holder = "b",
		      .holder_tid = 2,
		      .length = 900 },
		    { .comm = "a",
		      .tid = 1,
		      .holder = "b",
		      .holder_tid = 2,
		      .flags = WAIT_UNCERTAIN,
		      .length = 20 },
		    { .comm = "a",
		      .tid = 1,
		      .type = TYPE_RWSEM_WRITE,
		      .holder = "(readers)",
		      .flags = WAIT_UNCERTAIN,
		      .length = 10 });
}

static void a_guessed_holder_is_marked_and_kept_apart_from_what_is_proven(void **state UNUSED)
{
	char *text = report_of(scene_guesses, "--view holder -q -F total");

	assert_string_equal(
		text,
		"     900 ns     2     2   b           -\n      20 ns     2     2   ?b          -\n      10 ns     -     -   (readers)   -\n");
	free(text);
}

static void scene_stuck_before_the_start(struct store *store)
{
	FIXTURE_ADD(store, { .comm = "a",
			     .tid = 1,
			     .length = 9 * SECOND,
			     .open = true,
			     .flags = WAIT_AT_LEAST });
}

static void the_page_says_when_the_longest_wait_began_before_the_run(void **state UNUSED)
{
	char *stuck = report_of(scene_stuck_before_the_start, "--format html");
	char *timed = report_of(scene_guesses, "--format html");

	assert_contains(stuck, "Longest, at least");
	assert_null(strstr(timed, "Longest, at least"));
	free(stuck);
	free(timed);
}

static void scene_holder_moves_on(struct store *store)
{
	struct fixture_wait wait = { .comm = "a",
				     .tid = 1,
				     .stack = "take+0x1",
				     .type = TYPE_MUTEX,
				     .holder = "b",
				     .holder_tid = 2,
				     .holder_stack = "first+0x1",
				     .length = SECOND,
				     .open = true };

	fixture_add(store, &wait, 1);
	wait.holder_stack = "second+0x1";
	wait.length = 2 * SECOND;
	fixture_add(store, &wait, 1);
}

static void a_wait_counts_under_each_stack_of_its_holder(void **state UNUSED)
{
	char *text = report_of(scene_holder_moves_on, "--view caller,holder -v");

	assert_contains(text, "waiters, for 2.00 s in 1 wait:");
	assert_contains(text, "holder, for 1.00 s in 1 wait:\n                first+0x1");
	assert_contains(text, "holder, for 1.00 s in 1 wait:\n                second+0x1");
	free(text);
}

static void scene_blocked(struct store *store)
{
	FIXTURE_ADD(store, { .comm = "a",
			     .tid = 1,
			     .length = 9 * SECOND,
			     .open = true,
			     .flags = WAIT_LOCK_UNKNOWN });
}

static void the_page_gives_the_time_of_a_blocked_task_as_a_lower_bound(void **state UNUSED)
{
	char *page = report_of(scene_blocked, "--format html");

	assert_contains(page, "<summary>a[1], for at least 9.00 s</summary>");
	free(page);
}

static void empty_parts_of_the_page_say_so(void **state UNUSED)
{
	static const char *const headings[] = {
		"Lengths of waits</h2>", "Spinning</h3>", "Asleep</h3>",
		"Callers</h2>",		 "Tasks</h2>",	  "Addresses</h2>",
		"Cgroups</h2>",		 "Holders</h2>"
	};
	char *empty = report_of(scene_database, "--format html -L absent");
	char *full = report_of(scene_database, "--format html");

	for (size_t i = 0; i < ARRAY_SIZE(headings); i++) {
		char expected[64];

		snprintf(expected, sizeof(expected), "%s\n<p class=faint>None.</p>", headings[i]);
		assert_contains(empty, expected);
	}
	assert_null(strstr(empty, "<table"));
	assert_null(strstr(full, "None."));
	free(empty);
	free(full);
}

RUN_TESTS(cmocka_unit_test(the_page_gives_the_time_of_a_blocked_task_as_a_lower_bound),
	  cmocka_unit_test(empty_parts_of_the_page_say_so),
	  cmocka_unit_test(a_wait_counts_under_each_stack_of_its_holder),
	  cmocka_unit_test(the_page_says_when_the_longest_wait_began_before_the_run),
	  cmocka_unit_test(figures_are_rounded_into_the_next_unit),
	  cmocka_unit_test(cleaning_leaves_only_what_a_terminal_prints),
	  cmocka_unit_test(hostile_names_are_inert_in_every_format),
	  cmocka_unit_test(folded_paths_start_outermost_and_hold_all_the_time),
	  cmocka_unit_test(metrics_count_ended_waits_and_escape_their_labels),
	  cmocka_unit_test(a_full_set_of_series_makes_room_only_for_far_more_waiting),
	  cmocka_unit_test(a_series_keeps_its_count_when_a_busier_row_comes_before_its_own),
	  cmocka_unit_test(many_small_rows_with_one_label_earn_a_series_together),
	  cmocka_unit_test(reports_for_people_say_which_waits_they_cover),
	  cmocka_unit_test(all_views_as_text_have_what_the_page_has),
	  cmocka_unit_test(a_guessed_holder_is_marked_and_kept_apart_from_what_is_proven))
