// SPDX-License-Identifier: MIT
/*
 * The views, pages and keys of the screen.
 */
#include "tests/unit/screen.h"

static void each_view_looks_as_expected(void **state UNUSED)
{
	open_screen(scene_database, "", 80, 24);
	assert_screen("locks", press(""));
	assert_screen("callers", press("1"));
	assert_screen("tasks", press("2"));
	assert_screen("processes", press("T" RIGHT));
	assert_screen("cgroups", press("4"));
	assert_screen("holders", press("5"));
	assert_screen("insights", press("i"));
	assert_screen("help", press("?"));
}

static void a_wide_screen_shows_more_and_a_narrow_one_less(void **state UNUSED)
{
	open_screen(scene_database, "-l", 200, 50);
	assert_screen("wide", press(""));
	assert_screen("wide-details", press("\n"));
	screen.browser.columns = 44;
	screen.browser.rows = 12;
	assert_screen("narrow", press(ESC));
}

static void a_wide_enough_screen_shows_every_column_of_a_view(void **state UNUSED)
{
	/* These show on request or as part of a name, and no cycles were counted in this scene. */
	static const enum column_id elsewhere[] = { COLUMN_WAIT_MIN, COLUMN_SLEEP_TOTAL,
						    COLUMN_OBJECT,   COLUMN_CGROUP_ID,
						    COLUMN_LABEL,    COLUMN_NS_TID,
						    COLUMN_CYCLES,   COLUMN_END };

	open_screen(scene_database, "", LINE_COLUMNS_MAX, 24);
	for (enum view_id view = 0; view < VIEWS; view++) {
		const char *seen =
			strstr(press((const char[]){ (char)('1' + view), '\0' }), "class: ");

		for (enum column_id id = COLUMN_END + 1; id < COLUMNS; id++)
			if (view_has_column(view, id) && !column_is_among(id, elsewhere) &&
			    !column_compares(id))
				assert_contains(seen, columns[id].heading);
	}
}

static void a_lock_shows_its_holders_state_and_the_details_all_states(void **state UNUSED)
{
	open_screen(scene_slow_holders, "-l", 120, 50);
	assert_screen("slow-holders", press(""));
	assert_screen("slow-holder-details", press("\n"));
	/* A task's page has the states, but not the figures of the whole lock. */
	assert_contains(press(ESC "2\n"), "waiting for I/O on sdb");
	assert_null(strstr(look(), "a turn took"));
	assert_contains(press(ESC "5"), "stopped");
}

static void the_opening_row_has_lock_object_holder_and_state_at_any_usual_width(void **state UNUSED)
{
	open_screen(scene_slow_holders, "", 80, 24);
	for (; screen.browser.columns <= 200; screen.browser.columns++) {
		assert_contains(selected_line(), "inode.i_rwsem  /srv/db/wal.log");
		assert_contains(selected_line(), " backup[990] ");
		assert_contains(selected_line(), " in I/O 75%");
		if (screen.browser.columns >= 160)
			assert_contains(look(), "ADDRESS");
	}
}

static void scene_static_lock(struct store *store)
{
	store->machine.unnamed_start = 0xffffffff81000000;
	store->machine.unnamed_end = 0xffffffff84000000;
	fixture_add(store, FIXTURE_WAITS({ .address = 0xffffffff83001000,
					   .stack = "ring_submit",
					   .length = MILLISECOND }));
}

static void a_static_lock_has_its_label_and_a_pointer_to_vmlinux(void **state UNUSED)
{
	open_screen(scene_static_lock, "-l", 100, 30);
	assert_contains(press("\n"), "\n lock taken in ring_submit");
	assert_null(strstr(look(), "lock lock"));
	assert_contains(look(), "This lock is static. Give the kernel's ELF file with --vmlinux");
	assert_contains(press(ESC "i"), "Static locks without names have 100%");
}

static void advice_joins_the_headline_where_there_is_room(void **state UNUSED)
{
	open_screen(scene_slow_holders, "", 80, 24);
	assert_contains(look(), "See whether sdb is slow");
	screen.browser.rows = 16;
	assert_contains(look(), "waiting for I/O on sdb");
	assert_null(strstr(look(), "See whether"));
}

static void outside_utf8_the_screen_is_ascii(void **state UNUSED)
{
	setlocale(LC_CTYPE, "C");
	open_screen(scene_database, "--lock-cgroup", 80, 24);
	assert_screen("ascii", press(""));
	setlocale(LC_CTYPE, "C.UTF-8");
}

static void a_drill_down_filters_and_esc_returns_to_the_same_row(void **state UNUSED)
{
	open_screen(scene_database, "", 120, 60);
	press("4G" UP);
	assert_contains(selected_line(), "docker:3f2a1c9e");
	assert_screen("cgroup-details", press("\n"));
	assert_null(strstr(strstr(press("3"), "TOTAL"), "i_rwsem"));
	assert_contains(press(DOWN "\n"), "ngx_log+0x1a (nginx)");
	assert_contains(look(), "docker:3f2a1c9e › lock file.f_pos_lock");
	press(ESC);
	assert_contains(selected_line(), "file.f_pos_lock");
	press(ESC ESC);
	assert_contains(selected_line(), "docker:3f2a1c9e");
}

static void a_holder_leads_to_its_victims_and_back(void **state UNUSED)
{
	open_screen(scene_database, "", 120, 30);
	assert_null(strstr(press("5\n2"), "nginx"));
	assert_contains(selected_line(), "walwriter");
	press("\n5");
	assert_contains(selected_line(), "backup");
}

static void keys_sort_and_the_selection_follows_its_row(void **state UNUSED)
{
	open_screen(scene_database, "--view caller", 120, 24);
	assert_contains(press("c"), "CONTENDED▼");
	assert_contains(selected_line(), "alloc_fd");
	assert_contains(press("a"), "AVG▼");
	assert_contains(selected_line(), "lock_mm_and_find_vma");
	assert_contains(press("m"), "MAX▼");
	assert_contains(selected_line(), "ext4_buffered_write_iter");
	assert_contains(press(DOWN "cr"), "CONTENDED▲");
	assert_contains(selected_line(), "lock_mm_and_find_vma");
	assert_contains(press("t>"), "MAX▼");
}

static void a_filter_ignores_case_and_an_empty_table_says_why(void **state UNUSED)
{
	open_screen(scene_database, "-l", 100, 24);
	press("/ACCESS");
	assert_contains(selected_line(), "/var/log/access.log");
	assert_null(strstr(look(), "mmap_lock"));
	assert_screen("no-match", press("q"));
	assert_contains(press(ESC), "mmap_lock");
	assert_null(strstr(press("n"), "mmap_lock"));
	assert_contains(selected_line(), "wal.log");
	assert_contains(press("n4/docker:"), "docker:3f2a1c9e");
}

static void scene_quiet(struct store *store)
{
	assert_int_equal(store_add(store, fixture_next(store)), 0);
}

static void a_quiet_machine_differs_from_a_kernel_without_spinlock_events(void **state UNUSED)
{
	open_screen(scene_quiet, "", 80, 12);
	assert_screen("quiet", look());
	screen.session.store.machine.spinlocks_silent = true;
	screen.browser.version++;
	assert_screen("no-spinlocks", look());
}

static void pausing_freezes_the_screen_but_not_collection(void **state UNUSED)
{
	open_screen(scene_database, "-t", 100, 24);
	press(" ");
	FIXTURE_ADD(&screen.session.store, { .comm = "latecomer", .tid = 5, .length = SECOND });
	screen.browser.version++;
	assert_null(strstr(press("c32"), "latecomer"));
	assert_contains(press(" "), "latecomer");
}

static void brackets_step_through_time_and_the_graph_marks_the_time_shown(void **state UNUSED)
{
	open_screen(scene_database, "-t", 80, 24);
	assert_screen("earlier", press("www[[[[["));
	screen.browser.columns = 100;
	assert_contains(selected_line(), " 121 ");
	press("]");
	assert_contains(selected_line(), " 141 ");
	assert_contains(press("{{"), "oldest moment");
	assert_null(strstr(press("}}}"), "▲"));
	assert_false(screen.session.store.pin);
}

static void the_mouse_picks_tabs_headings_and_rows(void **state UNUSED)
{
	open_screen(scene_database, "-t", 120, 24);
	click_on("3 Locks");
	click_on("CONTENDED");
	assert_contains(selected_line(), "files_struct.file_lock");
	click_on("mmap_lock");
	assert_contains(selected_line(), "mmap_lock");
	click_on("mmap_lock");
	assert_contains(look(), "lock_mm_and_find_vma+0x9b");
}

static void scene_chain(struct store *store)
{
#define LINK(who, id, what, at, next, next_id) \
	{ .comm = (who),                       \
	  .tid = (id),                         \
	  .lock = (what),                      \
	  .address = (at),                     \
	  .type = TYPE_MUTEX,                  \
	  .holder = (next),                    \
	  .holder_tid = (next_id),             \
	  .length = (9 - (id)) * SECOND,       \
	  .open = true }
	FIXTURE_ADD(store, LINK("first", 1, "lock_a", 0x1000, "second", 2),
		    LINK("second", 2, "lock_b", 0x1020, "third", 3),
		    LINK("third", 3, "lock_c", 0x2000, "second", 2),
		    { .comm = "nfsd",
		      .tid = 70,
		      .stack = "rpc_wait_bit_killable+0xd",
		      .length = 90 * SECOND,
		      .open = true,
		      .flags = WAIT_LOCK_UNKNOWN | WAIT_AT_LEAST });
}

static void details_show_a_chain_a_deadlock_and_a_shared_line(void **state UNUSED)
{
	open_screen(scene_chain, "-l", 100, 30);
	assert_screen("deadlock", press("\n"));
	assert_screen("blocked", press(ESC "2n"));
}

static void scene_stuck_before_the_start(struct store *store)
{
	FIXTURE_ADD(store, { .comm = "a",
			     .tid = 1,
			     .length = 9 * SECOND,
			     .open = true,
			     .flags = WAIT_AT_LEAST });
}

static void the_header_marks_a_wait_that_began_before_the_run(void **state UNUSED)
{
	open_screen(scene_stuck_before_the_start, "-l", 100, 30);
	assert_contains(press(""), "Now 1 (>9.00 s)");
}

static void scene_sampled_spins(struct store *store)
{
	FIXTURE_ADD(store,
		    { .comm = "a",
		      .tid = 1,
		      .type = TYPE_SPINLOCK,
		      .length = 100 * MICROSECOND,
		      .count = 5000,
		      .flags = WAIT_SAMPLED },
		    { .comm = "b", .tid = 2, .type = TYPE_FLOCK_WRITE, .length = SECOND / 4 });
}

static void the_header_marks_only_the_class_whose_spins_were_sampled(void **state UNUSED)
{
	open_screen(scene_sampled_spins, "-t", 100, 30);
	assert_contains(press(""), "kernel ~0.5");
	assert_contains(press(""), "file 0.25");
	assert_contains(press(""), "Spinning ~0.5");
}

static void scene_older_and_newer_waits(struct store *store)
{
	FIXTURE_ADD(store, { .comm = "a", .tid = 1, .length = 2 * SECOND, .flags = WAIT_AT_LEAST },
		    { .comm = "a", .tid = 1, .length = 5 * SECOND, .open = true });
}

static void a_wait_that_began_while_watching_is_not_marked(void **state UNUSED)
{
	open_screen(scene_older_and_newer_waits, "-t", 100, 50);
	assert_contains(press(""), "Now 1 (5.00 s)");
	assert_null(strstr(look(), ">5.00 s"));
	assert_null(strstr(press("\n"), ">5.00 s"));
	assert_contains(look(), "min wait >2.00 s");
}

static void scene_holder_found_late(struct store *store)
{
	const struct fixture_wait known = {
		.comm = "b", .tid = 2, .lock = "lock_a", .type = TYPE_MUTEX, .length = 5
	};
	struct sample *sample = fixture_next(store);

	fixture_fill(sample, &known, 1);
	fixture_fill(sample, FIXTURE_WAITS({ .comm = "a",
					     .tid = 1,
					     .lock = "lock_a",
					     .type = TYPE_MUTEX,
					     .length = SECOND,
					     .open = true }));
	sample->open.items[0].holder = fixture_key(&known).task;
	assert_int_equal(store_add(store, sample), 0);
}

static void details_name_the_present_holder_and_the_blamed_one(void **state UNUSED)
{
	open_screen(scene_holder_found_late, "--view holder", 100, 50);
	assert_contains(press("\n"), "now held by b[2]; the wait is blamed on no known holder");
}

static void a_blocked_task_shows_its_age_and_no_zero(void **state UNUSED)
{
	open_screen(scene_chain, "-t", 100, 60);
	assert_contains(press("nG\n"), "nfsd[70]");
	assert_null(strstr(look(), " 0 ns"));
	assert_contains(look(), ">90.00 s       1 wait");
}

static void scene_filtered_recording(struct store *store)
{
	scene_database(store);
	store->machine.filtered = true;
	store->machine.scope = strdup("cgroup /db");
}

static void a_replay_says_what_its_recording_was_limited_to(void **state UNUSED)
{
	open_screen(scene_filtered_recording, "--replay file", 100, 24);
	assert_contains(look(), "only some tasks, CPUs or lock types: cgroup /db.");
}

static void scene_everything(struct store *store)
{
	uint64_t seed = 0;
	struct sample *sample;

	scene_database(store);
	scene_chain(store);
	scene_classes(store);
	sample = fixture_next(store);
	scene_random(sample, &seed, 300, 30);
	assert_int_equal(store_add(store, sample), 0);
	scene_hostile(store);
}

/* look() checks that every line is inert and fits. */
static void any_keys_at_any_size_give_a_clean_screen(void **state UNUSED)
{
	static const char keys[] =
		"12345\t\n\n\n" ESC ESC UP DOWN DOWN DOWN LEFT RIGHT "gGTCCtmac<>r/n w[]{}()@bi?";
	uint64_t seed = 0;

	open_screen(scene_everything, "", 80, 24);
	for (int step = 0; step < 2500; step++) {
		if (!fixture_random(&seed, 10)) {
			screen.browser.columns =
				1 + (int)fixture_random(&seed, step % 2 ? 30 : 260);
			screen.browser.rows = 1 + (int)fixture_random(&seed, step % 3 ? 60 : 8);
		}
		press((const char[]){ keys[fixture_random(&seed, sizeof(keys) - 1)], '\0' });
		if (!fixture_random(&seed, 8))
			act((struct input){ PRESS_CLICK, (int)fixture_random(&seed, 100),
					    (int)fixture_random(&seed, 20) });
	}
}

RUN_TESTS(TEST(each_view_looks_as_expected), TEST(a_wide_screen_shows_more_and_a_narrow_one_less),
	  TEST(a_wide_enough_screen_shows_every_column_of_a_view),
	  TEST(a_lock_shows_its_holders_state_and_the_details_all_states),
	  TEST(the_opening_row_has_lock_object_holder_and_state_at_any_usual_width),
	  TEST(a_static_lock_has_its_label_and_a_pointer_to_vmlinux),
	  TEST(advice_joins_the_headline_where_there_is_room),
	  TEST(outside_utf8_the_screen_is_ascii),
	  TEST(a_drill_down_filters_and_esc_returns_to_the_same_row),
	  TEST(a_holder_leads_to_its_victims_and_back),
	  TEST(keys_sort_and_the_selection_follows_its_row),
	  TEST(a_filter_ignores_case_and_an_empty_table_says_why),
	  TEST(a_quiet_machine_differs_from_a_kernel_without_spinlock_events),
	  TEST(pausing_freezes_the_screen_but_not_collection),
	  TEST(brackets_step_through_time_and_the_graph_marks_the_time_shown),
	  TEST(the_mouse_picks_tabs_headings_and_rows),
	  TEST(details_show_a_chain_a_deadlock_and_a_shared_line),
	  TEST(the_header_marks_a_wait_that_began_before_the_run),
	  TEST(the_header_marks_only_the_class_whose_spins_were_sampled),
	  TEST(a_wait_that_began_while_watching_is_not_marked),
	  TEST(details_name_the_present_holder_and_the_blamed_one),
	  TEST(a_blocked_task_shows_its_age_and_no_zero),
	  TEST(a_replay_says_what_its_recording_was_limited_to),
	  TEST(any_keys_at_any_size_give_a_clean_screen))
