// SPDX-License-Identifier: MIT
/*
 * Finding a moment in a recording: the graph, its axis, and the keys that jump.
 */
#include "tests/unit/screen.h"

static void add_tenths(struct store *store, unsigned int second, const char *lock,
		       unsigned int tenths)
{
	struct sample *sample = fixture_sample(second);

	fixture_fill(sample, FIXTURE_WAITS({ .comm = "db",
					     .tid = 7,
					     .type = TYPE_MUTEX,
					     .lock = lock,
					     .length = SECOND / 10,
					     .count = tenths }));
	assert_int_equal(store_add(store, sample), 0);
}

/* An hour from 03:04:05 on, with a step in its load, two spikes, and a gap from 03:34 to 03:44. */
static void scene_night(struct store *store)
{
	store->limits = STORE_LIMITS(0);
	for (unsigned int second = 0; second < 3600; second++) {
		if (second == 654)
			add_tenths(store, second, "small_lock", 30);
		else if (second == 3054)
			add_tenths(store, second, "huge_lock", 5000);
		else if (second < 1800 || second >= 2400)
			add_tenths(store, second, "usual_lock", second < 1200 ? 1 : 2);
	}
}

static void open_replay(void (*scene)(struct store *))
{
	open_screen(scene, "--replay file", 80, 24);
	screen.session.set_delay = NULL;
	screen.browser.ended = true;
	screen.browser.window = WINDOW_SINCE_START;
}

static void the_graph_has_an_axis_a_gap_and_room_below_a_spike(void **state UNUSED)
{
	open_replay(scene_night);
	assert_screen("night", look());
	assert_contains(look(), "  replay  Jan 02 04:04:05\n");
	assert_contains(look(), "└03:20 ");
	assert_contains(look(), " peak 500\n");
	assert_contains(line_with(" Wait "), "▃▃▃▆▆▆");
	assert_contains(line_with(" Wait "), "▆         ");
}

static void parentheses_step_through_the_spikes(void **state UNUSED)
{
	open_replay(scene_night);
	assert_contains(press(")"), "Spike 1 of 2: 3.0 tasks waiting for a lock.");
	assert_contains(look(), "last 10 s  replay  Jan 02 03:15:00");
	assert_contains(selected_line(), "small_lock");
	assert_screen("night-spike", press(")"));
	assert_contains(selected_line(), "huge_lock");
	assert_contains(press(")"), "There is no later spike.");
	assert_contains(press("("), "03:15:00");
	assert_contains(press("("), "There is no earlier spike.");
	assert_contains(press(" ("), "Spike 2 of 2");
}

static void a_typed_time_is_shown_or_explained(void **state UNUSED)
{
	open_replay(scene_night);
	assert_contains(press("@03:2"), "Go to: 03:2 ");
	assert_contains(press("0\n"), "Jan 02 03:20:00");
	assert_contains(press("@2026-01-02 03:55:03\n"), "Jan 02 03:55:03");
	assert_contains(selected_line(), "huge_lock");
	assert_contains(press("@5m\n"), "Jan 02 03:59:05");
	assert_contains(press("@03:36\n"), "Nothing was recorded at Jan 02 03:36:00");
	assert_contains(look(), "Jan 02 03:34:05");
	assert_contains(press("@09:00\n"), "from 2026-01-02 03:04:05 to 2026-01-02 04:04:05");
	assert_contains(press("@quarter past\n"), "Give a time such as 03:10");
	assert_contains(press("@03:20" ESC), "Jan 02 03:34:05");
	assert_false(screen.browser.quitting);
}

static void a_click_on_the_graph_goes_to_that_columns_peak(void **state UNUSED)
{
	open_replay(scene_night);
	look();
	act((struct input){ PRESS_CLICK, 6 + 62 * 3054 / 3600, 3 });
	assert_contains(look(), "Jan 02 03:55:00");
}

static void scene_disk_stall(struct store *store)
{
	for (int second = 0; second < 9; second++)
		FIXTURE_ADD(store, { .type = TYPE_PAGE, .length = second == 4 ? SECOND : 1 });
}

static void a_spike_in_another_class_is_pointed_out(void **state UNUSED)
{
	open_replay(scene_disk_stall);
	assert_contains(press(")"), "C: another class has some.");
	assert_contains(press("C)"), "Spike 1 of 1");
}

static void scene_week(struct store *store)
{
	store->limits = STORE_LIMITS(0);
	for (unsigned int hour = 0; hour < 7 * 24; hour++)
		add_tenths(store, hour * 3600, "usual_lock", 1);
}

static void a_weeks_axis_has_dates(void **state UNUSED)
{
	open_replay(scene_week);
	screen.browser.columns = 120;
	assert_contains(look(), "└Jan 04 ");
	assert_contains(look(), "2026-01-09 02:04:06");
}

static void scene_nothing(struct store *store UNUSED)
{
}

static void the_jumps_need_no_history(void **state UNUSED)
{
	open_screen(scene_nothing, "", 80, 24);
	assert_contains(press(")"), "There is no spike");
	assert_contains(press("@03:00\n"), "There is no history yet.");
}

RUN_TESTS(TEST(the_graph_has_an_axis_a_gap_and_room_below_a_spike),
	  TEST(parentheses_step_through_the_spikes), TEST(a_typed_time_is_shown_or_explained),
	  TEST(a_click_on_the_graph_goes_to_that_columns_peak),
	  TEST(a_spike_in_another_class_is_pointed_out), TEST(a_weeks_axis_has_dates),
	  TEST(the_jumps_need_no_history))
