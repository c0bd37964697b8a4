// SPDX-License-Identifier: MIT
/* What a report contains, in each format. */
#include <jansson.h>

#include "tests/unit/scenes.h"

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

static void hostile_names_are_inert_in_every_format(void **state UNUSED)
{
	static const char *const options[] = { "-v --view all",
					       "-v --view all -x,",
					       "-v --view all --format csv",
					       "-v --view all --format json",
					       "--format html",
					       "--format openmetrics",
					       "--format folded -t",
					       "--format folded -l --class file",
					       "-v -l --format json --class blocked" };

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

static void reports_for_people_say_why_tasks_waited(void **state UNUSED)
{
	static const char *const parts[] = {
		"backup[990]",
		"in I/O 75%",
		"?monitor[77]",
		"See whether sdb is slow",
		"the holder was waiting for I/O on sdb",
		"without a CPU: backup.service is limited to 50% of a CPU (cpu.max)",
		"a turn took 300.00 ms",
		"an estimated 360.00 ms of untraced spinning",
		"running, for ~800.00 ms",
		"copy_page_from_iter_atomic+0x7c",
	};
	char *text = report_of(scene_slow_holders, "-l -v"),
	     *page = report_of(scene_slow_holders, "--format html"),
	     *quiet = report_of(scene_slow_holders, "-l -v -q");

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		assert_contains(text, parts[i]);
		assert_contains(page, parts[i]);
		assert_null(strstr(quiet, parts[i]));
	}
	free(text);
	free(page);
	free(quiet);
}

static void reports_for_people_say_which_waits_they_cover(void **state UNUSED)
{
	static const char *const cases[][2] = {
		{ "make -j2", "Limited to command make." },
		{ "--format html -p 7 --tid 8,9 -Y rwsem,mutex-spin make",
		  "Limited to process 7; or thread 8, 9; type rwsem:R, rwsem:W, mutex-spin." },
		{ "-C 0-99 -G /a -L b -S c",
		  "Limited to CPU 0, 1, 2, 3, 4, 5, 6, 7 and more; cgroup /a; lock b; function c." },
		{ "--class locks -C 1", "Limited to class kernel, file, user; CPU 1." },
	};
	char *whole;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *text = report_of(scene_database, cases[i][0]);

		assert_contains(text, cases[i][1]);
		assert_contains(text, "Hotspots cover the whole machine.");
		free(text);
	}
	whole = report_of(scene_database, "-a make");
	assert_null(strstr(whole, "Limited"));
	free(whole);
}

static void scene_little_of_other_classes(struct store *store)
{
	FIXTURE_ADD(store, { .type = TYPE_FLOCK_READ, .object = "/brief", .length = MICROSECOND });
}

static void text_lists_a_class_with_little_waiting_only_on_request(void **state UNUSED)
{
	static const char *const requests[] = { "--class all", "-Y flock", "-L /brief",
						"--view all" };
	char *text = report_of(scene_little_of_other_classes, "");

	assert_contains(text, "Waiting now: 0. That is little; --class file lists it.");
	assert_contains(text, "Blocked tasks: no waits.");
	assert_null(strstr(text, "File locks: Files"));
	free(text);
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		text = report_of(scene_little_of_other_classes, requests[i]);
		assert_contains(text, "flock   /brief");
		free(text);
	}
}

static void scene_many_files(struct store *store)
{
	struct sample *sample = fixture_next(store);

	for (char file[] = "/a"; file[1] <= 'z'; file[1]++)
		fixture_fill(
			sample,
			FIXTURE_WAITS({ .type = TYPE_PAGE, .object = file, .length = SECOND }));
	assert_int_equal(store_add(store, sample), 0);
}

static void text_says_when_it_shortens_a_table_unasked(void **state UNUSED)
{
	char *text = report_of(scene_many_files, ""),
	     *asked = report_of(scene_many_files, "--class blocked");

	assert_contains(text, "/j\n and 16 more; --class blocked lists all.");
	assert_contains(asked, "/z\n");
	assert_null(strstr(asked, " more; "));
	free(text);
	free(asked);
}

static void rows_without_a_name_are_titled_by_their_type(void **state UNUSED)
{
	static const char *const titles[] = {
		"flock  /run/report.lock;",
		"\npage  /srv/db/wal.log;",
		"\nrcu;",
		"\nsleep;",
		"\nposix-lock  /srv/web/site.db  bytes 120-127 (polled);",
		"\nwriteback  /srv/db/wal.log;",
	};
	char *text = report_of(scene_classes, "--format folded -l --class all");

	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		assert_contains(text, titles[i]);
	free(text);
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

static void scene_sampled_spins(struct store *store)
{
	FIXTURE_ADD(store,
		    { .comm = "stormy",
		      .tid = 1,
		      .type = TYPE_SPINLOCK,
		      .length = 100,
		      .count = 5000,
		      .flags = WAIT_SAMPLED },
		    { .comm = "calm", .tid = 2, .type = TYPE_MUTEX, .length = 900 });
	store->intervals.items[0].lost.untimed = 4900;
}

static void sampled_spins_are_marked_as_estimates(void **state UNUSED)
{
	static const char *const cases[][2] = {
		{ "-t", "an estimated 5001 waits" },
		{ "-t", "~5000" },
		{ "-t", "4900 waits were not timed" },
		{ "-t --format csv", "estimated" },
		{ "-t --format json", "\"estimated\":true" },
		{ "--format html", "Waits, estimated" },
		{ "--format openmetrics", "\nlocktop_untimed_spins_total 4900\n" },
	};
	char *text;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		text = report_of(scene_sampled_spins, cases[i][0]);
		assert_contains(text, cases[i][1]);
		free(text);
	}
	text = report_of(scene_sampled_spins, "-t -Y mutex");
	assert_contains(text, "calm");
	assert_null(strpbrk(text, "~"));
	assert_null(strstr(text, "estimated"));
	free(text);
	text = report_of(scene_sampled_spins, "--tid 3");
	assert_contains(text, "Short spins were only sampled.");
	free(text);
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

	assert_contains(page, "<summary>a[1], for at least 9.00 s: cause unknown");
	free(page);
}

/* Eight tasks have one stack, and eleven that came later have one each. */
static void scene_many_blocked(struct store *store)
{
	struct fixture_wait waits[19];
	char stacks[ARRAY_SIZE(waits)][16];

	for (uint32_t i = 0; i < ARRAY_SIZE(waits); i++) {
		snprintf(stacks[i], sizeof(stacks[i]), "in_%u\nbelow", i < 11 ? i : 11);
		waits[i] = (struct fixture_wait){ .comm = "dd",
						  .tid = i + 1,
						  .type = TYPE_IO,
						  .stack = stacks[i],
						  .length = (i + 1) * SECOND,
						  .open = true };
	}
	fixture_add(store, waits, ARRAY_SIZE(waits));
}

static void blocked_tasks_are_grouped_by_stack_with_the_oldest_first(void **state UNUSED)
{
	char *text = report_of(scene_many_blocked, "");

	assert_contains(text, "at the end\n\n dd[19], for 19.00 s: io\n dd[18], ");
	assert_contains(text, " dd[15], for 15.00 s: io\n and 3 more with this stack:\n"
			      "                in_11\n                below\n dd[11], ");
	assert_contains(text, " in_2\n                below\n and 2 more with other stacks;");
	free(text);
	text = report_of(scene_many_blocked, "--format html");
	assert_contains(text,
			"<br>dd[15], for 15.00 s: io<br>and 3 more with this stack</summary>");
	assert_contains(text, "And 2 more with other stacks.");
	free(text);
	text = report_of(scene_many_blocked, "--class blocked -L absent");
	assert_contains(text, "None of the selected waits blocked a task in 1.00 s.");
	free(text);
}

RUN_TESTS(cmocka_unit_test(sampled_spins_are_marked_as_estimates),
	  cmocka_unit_test(blocked_tasks_are_grouped_by_stack_with_the_oldest_first),
	  cmocka_unit_test(text_lists_a_class_with_little_waiting_only_on_request),
	  cmocka_unit_test(text_says_when_it_shortens_a_table_unasked),
	  cmocka_unit_test(rows_without_a_name_are_titled_by_their_type),
	  cmocka_unit_test(the_page_gives_the_time_of_a_blocked_task_as_a_lower_bound),
	  cmocka_unit_test(a_wait_counts_under_each_stack_of_its_holder),
	  cmocka_unit_test(the_page_says_when_the_longest_wait_began_before_the_run),
	  cmocka_unit_test(hostile_names_are_inert_in_every_format),
	  cmocka_unit_test(folded_paths_start_outermost_and_hold_all_the_time),
	  cmocka_unit_test(metrics_count_ended_waits_and_escape_their_labels),
	  cmocka_unit_test(reports_for_people_say_why_tasks_waited),
	  cmocka_unit_test(reports_for_people_say_which_waits_they_cover),
	  cmocka_unit_test(all_views_as_text_have_what_the_page_has),
	  cmocka_unit_test(a_guessed_holder_is_marked_and_kept_apart_from_what_is_proven))
