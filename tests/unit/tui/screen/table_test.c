// SPDX-License-Identifier: MIT
/*
 * The table at a glance: steady columns, names that survive, quiet trifles, command lines, and the
 * change since a baseline.
 */
#include <stdio.h>

#include "tests/unit/screen.h"

#define assert_lacks(text, part) assert_null(strstr(text, part))

static void scene_trifle(struct store *store)
{
	FIXTURE_ADD(store, { .lock = "first_lock", .length = 44 * MICROSECOND },
		    { .lock = "second_lock", .length = 19 * MICROSECOND });
}

static void the_screen_opens_on_locks_unless_a_view_is_given(void **state)
{
	open_screen(scene_trifle, "", 80, 24);
	assert_contains(look(), "[3 Locks]");
	close_screen(state);
	open_screen(scene_trifle, "--view caller", 80, 24);
	assert_contains(look(), "[1 Callers]");
}

static void columns_do_not_depend_on_the_rows(void **state)
{
	for (int width = 40; width <= 240; width += 40) {
		char headings[VIEWS][LINE_BYTES_MAX + 1];

		open_screen(scene_trifle, "", width, 24);
		for (int view = 0; view < VIEWS; view++) {
			press((const char[]){ (char)('1' + view), '\0' });
			snprintf(headings[view], sizeof(*headings), "%s", line_with("TOTAL"));
		}
		scene_database(&screen.session.store);
		scene_user_locks(&screen.session.store);
		scene_hostile(&screen.session.store);
		screen.browser.version++;
		for (int view = 0; view < VIEWS; view++) {
			press((const char[]){ (char)('1' + view), '\0' });
			assert_string_equal(line_with("TOTAL"), headings[view]);
		}
		close_screen(state);
	}
}

static void a_trifle_is_dim_and_has_no_bar(void **state)
{
	open_screen(scene_trifle, "", 200, 24);
	assert_contains(selected_line(), " 70% ");
	assert_lacks(selected_line(), "█");
	assert_int_equal(style_of("second_lock"), STYLE_FAINT);
	close_screen(state);
	open_screen(scene_database, "", 200, 24);
	assert_contains(selected_line(), "█");
	assert_int_equal(style_of("mm_struct.mmap_lock"), STYLE_STRONG);
	assert_int_equal(style_of("unnamed spinlock"), STYLE_FAINT);
}

static void an_estimated_row_has_one_mark(void **state UNUSED)
{
	const char *row;

	open_screen(scene_database, "--view caller", 240, 24);
	row = line_with("alloc_fd");
	assert_contains(row, "~900.0 ms");
	assert_ptr_equal(strchr(row, '~'), strrchr(row, '~'));
}

#define LOG_WAIT(name, id, time)                                                              \
	{                                                                                     \
		.comm = "java", .tid = 4001, .pid = 4000, .ns_pid = 17,                       \
		.command = "/usr/lib/jvm/bin/java -jar shop.jar", .type = TYPE_RWSEM_WRITE,   \
		.lock = "inode.i_rwsem", .object = "/var/lib/containers/volumes/orders.log",  \
		.holder = (name), .holder_tid = (id), .holder_command = "rsync -a /var /mnt", \
		.length = (time)                                                              \
	}

static void scene_long_names(struct store *store)
{
	FIXTURE_ADD(store, LOG_WAIT("nightly-backup", 1234567, 400 * MILLISECOND),
		    LOG_WAIT("b", 2, 300 * MILLISECOND), LOG_WAIT("c", 3, 300 * MILLISECOND));
}

static void a_tight_row_keeps_the_files_name_and_a_holders_low_share(void **state UNUSED)
{
	open_screen(scene_long_names, "", 80, 24);
	assert_contains(selected_line(), " i_rwsem  …");
	assert_contains(selected_line(), "/volumes/orders.log ");
	assert_contains(selected_line(), " nightly-bac… 40% ");
}

static void scene_deep_path(struct store *store)
{
	char path[1000] = "", *end = path;

	while (end < path + 900)
		end = stpcpy(end, "/größer");
	stpcpy(end, "/orders.db");
	FIXTURE_ADD(store, { .comm = "db",
			     .tid = 7,
			     .type = TYPE_FLOCK_WRITE,
			     .object = path,
			     .holder = "backup",
			     .holder_tid = 9,
			     .length = 30 * SECOND,
			     .open = true });
}

static void a_deep_path_keeps_its_files_name_in_the_row_and_the_headline(void **state UNUSED)
{
	open_screen(scene_deep_path, "", 80, 24);
	assert_contains(selected_line(), " flock  …/größer/größer/orders.db ");
	assert_contains(strstr(look(), "/orders.db"), " LOCK ");
	assert_lacks(strstr(look(), " on "), "??");
}

static void tasks_and_holders_have_command_lines_and_inner_ids(void **state UNUSED)
{
	open_screen(scene_long_names, "", 80, 24);
	assert_contains(press("\n"), " command  rsync -a /var /mnt\n");
	press(ESC "2");
	assert_contains(selected_line(), "  java -jar shop.jar");
	assert_contains(press("\n"), "in its container pid 17");
	assert_contains(look(), "/usr/lib/jvm/bin/java -jar shop.jar");
	screen.browser.columns = 160;
	press(ESC);
	assert_contains(selected_line(), " 4000      17 ");
	press("5");
	assert_contains(selected_line(), "rsync -a /var /mnt");
}

static void the_help_explains_the_marks_and_shows_that_it_goes_on(void **state UNUSED)
{
	open_screen(scene_trifle, "", 80, 24);
	assert_contains(press("?"), "\n (readers) ");
	assert_contains(line_with("Esc back"), " more");
	assert_lacks(press("G"), "▼");
	screen.browser.rows = 120;
	assert_contains(look(), "\n NOW ");
	assert_contains(look(), "\n Lost ");
}

#define WAIT(name, id, time)                                                                    \
	{                                                                                       \
		.comm = name "_task", .tid = (id), .cgroup = "/" name "_group",                 \
		.type = TYPE_MUTEX, .lock = name "_lock", .stack = name "_code+0x1",            \
		.holder = name "_holder", .holder_tid = (id) + 50, .length = (time)*MILLISECOND \
	}

static struct baseline baseline;

static void scene_after(struct store *store)
{
	baseline = (struct baseline){ .name = "before.zst" };
	fixture_store(&baseline.store);
	FIXTURE_ADD(&baseline.store, WAIT("kept", 1, 900), WAIT("old", 2, 500));
	screen.session.baseline = &baseline;
	FIXTURE_ADD(store, WAIT("kept", 11, 100), WAIT("fresh", 13, 200));
}

static void every_view_has_the_change_and_new_and_vanished_rows(void **state UNUSED)
{
	open_screen(scene_after, "--baseline before.zst", 80, 24);
	assert_screen("baseline", look());
	for (int view = 0; view < VIEWS; view++) {
		assert_contains(press((const char[]){ (char)('1' + view), '\0' }), "CHANGE▼");
		assert_contains(line_with("-800 ms/s"), "kept_");
		assert_contains(line_with("gone -500 ms/s"), "old_");
		assert_contains(line_with("new +200 ms/s"), "fresh_");
	}
	assert_int_equal(style_of("new +200"), STYLE_ALARM);
	assert_int_equal(style_of("gone -500"), STYLE_CALM);
	assert_contains(press("t"), "TOTAL▼");
	assert_contains(press("b"), "CHANGE▼");
	store_free(&baseline.store);
}

static void details_and_insights_compare_too(void **state UNUSED)
{
	open_screen(scene_after, "--baseline before.zst", 100, 40);
	assert_contains(press("\n"), "change -800 ms/s   before 900 ms/s   after 100 ms/s");
	assert_contains(press(ESC DOWN "\n"), " lock old_lock\n");
	assert_contains(look(), "Only the baseline has such waits.");
	assert_contains(press("2"), "old_task");
	assert_contains(press("i"), "before.zst");
	baseline.store.machine.filtered = true;
	screen.browser.version++;
	assert_contains(press(ESC), " ! The scopes differ");
	store_free(&baseline.store);
}

static void without_a_baseline_there_is_no_change_to_sort_by(void **state UNUSED)
{
	open_screen(scene_trifle, "", 200, 24);
	assert_contains(press("b"), "without --baseline");
	for (int step = 0; step < COLUMNS; step++)
		assert_lacks(press(">"), "CHANGE");
}

RUN_TESTS(TEST(the_screen_opens_on_locks_unless_a_view_is_given),
	  cmocka_unit_test(columns_do_not_depend_on_the_rows), TEST(a_trifle_is_dim_and_has_no_bar),
	  TEST(an_estimated_row_has_one_mark),
	  TEST(a_tight_row_keeps_the_files_name_and_a_holders_low_share),
	  TEST(a_deep_path_keeps_its_files_name_in_the_row_and_the_headline),
	  TEST(tasks_and_holders_have_command_lines_and_inner_ids),
	  TEST(the_help_explains_the_marks_and_shows_that_it_goes_on),
	  TEST(every_view_has_the_change_and_new_and_vanished_rows),
	  TEST(details_and_insights_compare_too),
	  TEST(without_a_baseline_there_is_no_change_to_sort_by))
