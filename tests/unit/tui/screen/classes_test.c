// SPDX-License-Identifier: MIT
/*
 * The screen with several classes of waits: the header, the class key, and details across classes.
 */
#include <ctype.h>

#include "tests/unit/screen.h"
#include "tui/format/sentence.h"

#define assert_lacks(text, part) assert_null(strstr(text, part))

static void add_second(const struct fixture_wait *waits, size_t count)
{
	fixture_add(&screen.session.store, waits, count);
	screen.browser.version++;
}

/* The line and the column at which @text first shows. */
static int position_of(const char *text)
{
	look();
	for (int y = 0; y < screen.canvas.rows; y++) {
		const char *line = canvas_line(&screen.canvas, y)->text,
			   *found = strstr(line, text);

		if (found)
			return y * LINE_COLUMNS_MAX + (int)(found - line);
	}
	fail_msg("there is no '%s' in:\n%s", text, screen.text);
	return -1;
}

/* The screen with its lines joined, so that a wrapped sentence can be found. */
static const char *unwrapped(void)
{
	static char text[sizeof(screen.text)];
	char *end = text;

	for (const char *at = look(); *at; at++)
		if (!isspace(*at) || !isspace(at[1]))
			*end++ = isspace(*at) ? ' ' : *at;
	*end = '\0';
	return text;
}

#define READER(thread, age)                                                                  \
	{                                                                                    \
		.comm = "md5sum", .tid = (thread), .type = TYPE_PAGE, .object = "/mnt/data", \
		.stack = "filemap_read+0x10", .length = (age), .open = true                  \
	}

static void scene_slow_disk(struct store *store)
{
	for (uint64_t age = SECOND; age <= 3 * SECOND; age += SECOND)
		FIXTURE_ADD(store, READER(1, age), READER(2, age), READER(3, age));
}

static void scene_calm(struct store *store)
{
	FIXTURE_ADD(store, { .comm = "a", .tid = 9, .stack = "alloc_fd+0x35", .length = 900 });
}

static void each_class_looks_as_expected(void **state UNUSED)
{
	open_screen(scene_classes, "", 80, 24);
	assert_screen("classes", press("1"));
	assert_screen("classes-locks", press("3"));
	assert_screen("classes-blocked", press("C"));
	assert_screen("classes-wakers", press("5"));
	screen.browser.columns = 160;
	screen.browser.rows = 50;
	assert_screen("classes-file-details", press("3CC\n"));
}

static void the_class_key_steps_to_each_class_and_back(void **state UNUSED)
{
	open_screen(scene_classes, "-t", 80, 24);
	assert_lacks(press(""), " systemd");
	assert_contains(press("C"), "class: blocked");
	assert_contains(selected_line(), "walwriter");
	assert_contains(press("C"), "class: kernel");
	assert_contains(selected_line(), "backup");
	assert_contains(press("C"), "class: file");
	assert_contains(selected_line(), "report");
	assert_contains(press("C"), "class: user");
	click_on("class: user");
	assert_contains(look(), "class: locks");
}

static void the_command_line_decides_which_classes_are_offered(void **state)
{
	open_screen(scene_classes, "--class blocked", 80, 24);
	assert_contains(press("C"), "class: blocked");
	assert_contains(look(), "this class alone");
	assert_contains(look(), "kernel not shown");
	close_screen(state);
	open_screen(scene_classes, "-Y page,flock", 80, 24);
	assert_contains(press(""), "class: file");
	assert_contains(press("C"), "class: blocked");
	assert_contains(press("C"), "class: file");
}

static void a_class_that_was_not_traced_has_no_figure(void **state)
{
	open_screen(scene_calm, "", 80, 24);
	assert_contains(look(), "Now 0 ");
	screen.session.store.machine.classes = CLASS_BIT(CLASS_KERNEL);
	assert_contains(look(), "file not traced  user not traced  blocked not traced");
	assert_contains(look(), "Now none seen");
	assert_contains(press("C"), "This class is not traced");
	assert_lacks(look(), "peak");
	close_screen(state);
	open_screen(scene_calm, "--replay file", 80, 24);
	screen.session.store.machine.classes = CLASS_BIT(CLASS_KERNEL);
	assert_contains(look(), "file not recorded  user not recorded  blocked not recorded");
}

static void an_empty_or_negligible_table_says_where_the_waiting_is(void **state UNUSED)
{
	const char *pointer = "3 tasks are blocked now. C steps to the class \"blocked\".";

	open_screen(scene_slow_disk, "", 80, 24);
	assert_contains(look(), "Now 3 (3.00 s)");
	assert_contains(look(), pointer);
	add_second(FIXTURE_WAITS(READER(1, 4 * SECOND), READER(2, 4 * SECOND),
				 READER(3, 4 * SECOND), { .comm = "a", .tid = 9, .length = 900 }));
	assert_contains(look(), pointer);
	click_on(pointer);
	assert_contains(selected_line(), "/mnt/data");
	assert_lacks(look(), "steps to the class");
}

static void scene_old_recording(struct store *store)
{
	store->machine.classes = CLASS_BIT(CLASS_KERNEL);
	FIXTURE_ADD(store, { .comm = "nfsd",
			     .tid = 70,
			     .length = 90 * SECOND,
			     .open = true,
			     .flags = WAIT_LOCK_UNKNOWN | WAIT_AT_LEAST });
}

static void tasks_blocked_for_an_unknown_cause_count_as_waiting_now(void **state UNUSED)
{
	open_screen(scene_old_recording, "-t", 80, 24);
	assert_contains(look(), "Now 1 (>90.00 s)");
	assert_contains(look(), "1 task is blocked now, cause unknown. n shows which.");
	press("n");
	assert_contains(selected_line(), "nfsd ");
	assert_contains(selected_line(), "blocked, cause unknown");
}

static void the_header_and_the_table_stay_in_place(void **state UNUSED)
{
	static const char *const labels[] = { " file ",	    " blocked ", " Waits ",
					      " Spinning ", " Lost ",	 "TOTAL" };
	int positions[ARRAY_SIZE(labels)];

	open_screen(scene_calm, "", 80, 24);
	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		positions[i] = position_of(labels[i]);
	scene_database(&screen.session.store);
	screen.browser.version++;
	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		assert_int_equal(position_of(labels[i]), positions[i]);
}

static void the_verdict_and_the_first_insight_are_whole_at_80_by_24(void **state UNUSED)
{
	const struct insights *insights = &screen.browser.insights;
	const struct store *store = &screen.session.store;
	char text[TEXT_MAX];
	int table;

	open_screen(scene_classes, "", 80, 24);
	table = position_of("TOTAL");
	assert_contains(unwrapped(), sentence_verdict(text, &insights->verdict, store));
	assert_contains(unwrapped(), sentence_of(text, &insights->items[0], store));
	/* Shorter sentences do not pull the table up. */
	press("z");
	add_second(FIXTURE_WAITS({ .comm = "a", .tid = 9, .length = 900 }));
	assert_int_equal(position_of("TOTAL"), table);
}

static void a_small_screen_shares_its_lines_between_verdict_and_insight(void **state UNUSED)
{
	open_screen(scene_slow_disk, "", 50, 13);
	assert_contains(look(), "\n On average 3.0 tasks are blocked, mostly on");
	assert_contains(look(), "…\n md5sum[1] has been blocked for 3.00 s");
	assert_contains(look(), "…\n 1  2 [3 Locks]");
}

static void the_graph_follows_the_class(void **state UNUSED)
{
	open_screen(scene_slow_disk, "", 80, 24);
	assert_contains(press(""), "peak 0\n");
	assert_contains(press("C"), "peak 3.0\n");
}

static void the_search_and_the_waiting_list_keep_to_the_class(void **state UNUSED)
{
	open_screen(scene_classes, "-l", 160, 24);
	press("/120-\n");
	assert_contains(selected_line(), "/srv/web/site.db (polled)  bytes 120-127");
	assert_lacks(press(ESC "n"), "site.db");
	assert_lacks(press("C"), " writeback ");
	assert_contains(selected_line(), " page ");
	press("n/rcu\n");
	assert_contains(selected_line(), " rcu ");
}

static void details_of_files_and_objects_show_no_addresses_or_spinning(void **state UNUSED)
{
	open_screen(scene_classes, "-l", 100, 70);
	assert_contains(press("G" UP "\n"), "posix-lock  /srv/web/site.db  bytes 120-127");
	assert_contains(unwrapped(), "from the first refusal");
	assert_contains(look(), "sqlite3[2001]");
	assert_lacks(look(), "address");
	assert_lacks(look(), "spinning");
	assert_contains(press(ESC "C/rcu\n\n"), "?rcu_preempt[15]");
	assert_contains(look(), "Wakers: press 5 for all");
}

static void a_chain_in_the_details_crosses_classes(void **state UNUSED)
{
	open_screen(scene_classes, "-l", 100, 50);
	assert_contains(press("\n"), "for the flock on /run/report.lock, held by backup[990]");
	assert_contains(look(), "for inode.i_rwsem of /srv/db/wal.log, held by walwriter[812]");
	assert_contains(look(), "walwriter[812] has waited 4.00 s for a page of /srv/db/wal.log");
	assert_lacks(press(ESC "C\n"), "Held now by");
}

static void nobody_holds_a_frozen_file_system(void **state UNUSED)
{
	open_screen(scene_slow_disk, "-l", 100, 50);
	add_second(FIXTURE_WAITS({ .comm = "touch",
				   .tid = 9,
				   .type = TYPE_PCPU_SEM_READ,
				   .lock = FROZEN_FILE_SYSTEM,
				   .object = "/mnt",
				   .length = SECOND,
				   .open = true }));
	assert_contains(press("\n"), "touch[9] has waited 1.00 s");
	assert_lacks(look(), "Held now by");
	assert_contains(press(ESC "2\n"), "for the frozen file system at /mnt");
}

static void an_insight_opens_in_its_class_from_any_drill_down(void **state UNUSED)
{
	open_screen(scene_classes, "-t", 100, 50);
	press("G\ni");
	click_on("walwriter[812] has been blocked");
	assert_contains(press("\n"), "blocked: page  /srv/db/wal.log");
	assert_contains(look(), "walwriter[812] has waited 4.00 s");
	assert_contains(press(ESC), "class: blocked");
	assert_contains(selected_line(), " page ");
}

static void every_insight_opens_some_waits(void **state UNUSED)
{
	open_screen(scene_classes, "", 200, 50);
	look();
	assert_in_range(screen.browser.insights.count, 3, INSIGHTS_MAX);
	for (size_t i = 0; i < screen.browser.insights.count; i++) {
		char text[TEXT_MAX];

		press("i");
		sentence_of(text, &screen.browser.insights.items[i], &screen.session.store);
		text[40] = '\0';
		click_on(text);
		assert_contains(press("\n"), " total wait ");
	}
}

static void pausing_and_stepping_back_keep_the_class(void **state UNUSED)
{
	open_screen(scene_slow_disk, "--class blocked", 80, 24);
	assert_contains(press("["), "Now 3 (2.00 s)");
	assert_contains(selected_line(), " 6.00 s ");
	add_second(NULL, 0);
	assert_contains(look(), "Now 3 (2.00 s)");
	assert_contains(press(" "), "Now none seen");
}

RUN_TESTS(TEST(each_class_looks_as_expected), TEST(the_class_key_steps_to_each_class_and_back),
	  TEST(the_command_line_decides_which_classes_are_offered),
	  TEST(a_class_that_was_not_traced_has_no_figure),
	  TEST(an_empty_or_negligible_table_says_where_the_waiting_is),
	  TEST(tasks_blocked_for_an_unknown_cause_count_as_waiting_now),
	  TEST(the_header_and_the_table_stay_in_place),
	  TEST(the_verdict_and_the_first_insight_are_whole_at_80_by_24),
	  TEST(a_small_screen_shares_its_lines_between_verdict_and_insight),
	  TEST(the_graph_follows_the_class),
	  TEST(the_search_and_the_waiting_list_keep_to_the_class),
	  TEST(details_of_files_and_objects_show_no_addresses_or_spinning),
	  TEST(a_chain_in_the_details_crosses_classes), TEST(nobody_holds_a_frozen_file_system),
	  TEST(an_insight_opens_in_its_class_from_any_drill_down),
	  TEST(every_insight_opens_some_waits), TEST(pausing_and_stepping_back_keep_the_class))
