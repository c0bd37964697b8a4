// SPDX-License-Identifier: MIT
/* How holder samples, turns and untraced spins become the holding of a row. */
#include "model/query/table.h"
#include "tests/unit/fixture.h"

#define TICK (10 * MILLISECOND)
#define BEHIND(name, tid, time)                                                      \
	{                                                                            \
		.lock = "inode.i_rwsem", .type = TYPE_RWSEM_WRITE, .holder = (name), \
		.holder_tid = (tid), .length = (time)                                \
	}

static const struct fixture_wait behind_hog = BEHIND("hog", 7, 750 * MILLISECOND);
static const struct fixture_wait behind_quick = BEHIND("quick", 8, 250 * MILLISECOND);
static const struct fixture_wait behind_nobody = BEHIND(NULL, 0, 900 * MILLISECOND);

static struct store store;
static struct selection selection;
static struct sample *sample;

static int set_up(void **state UNUSED)
{
	fixture_store(&store);
	sample = fixture_next(&store);
	fixture_fill(sample, &behind_hog, 1);
	fixture_fill(sample, &behind_quick, 1);
	return 0;
}

static int tear_down(void **state UNUSED)
{
	selection_free(&selection);
	selection = (struct selection){ 0 };
	store_free(&store);
	return 0;
}

/* A @device is given as one letter, which is also its id. */
static void see(const struct fixture_wait *wait, enum holder_state state, uint64_t ticks,
		char *device)
{
	const struct wait_key key = fixture_key(wait);
	const struct name cause = { .id = device ? (uint64_t)*device : ID_NONE,
				    .kind = NAME_CAUSE,
				    .object = device };

	if (device)
		assert_int_equal(name_table_set(&sample->names, &cause), 0);
	assert_int_equal(array_push(&sample->holders,
				    (struct holder_sample){ key.lock, key.holder, ID_NONE, cause.id,
							    ticks * TICK, ticks, state }),
			 0);
}

/* Ends the sample, and describes the waits behind the holder of @wait, or all if it is NULL. */
static struct holding holding_behind(const struct fixture_wait *wait)
{
	struct grouping_value holder = { GROUPING_HOLDER, wait ? fixture_key(wait).holder : 0 };
	struct holding holding;

	if (sample)
		assert_int_equal(store_add(&store, sample), 0);
	sample = NULL;
	assert_int_equal(
		selection_build(&selection, &store, &(struct query){ .span = SPAN_SINCE_START }),
		0);
	assert_int_equal(holding_of(&holding, &selection, wait ? &holder : NULL), 0);
	return holding;
}

static void assert_state(const struct holding *holding, enum holder_state state,
			 uint64_t milliseconds)
{
	assert_in_range(holding->states[state], milliseconds * MILLISECOND - 9,
			milliseconds * MILLISECOND + 9);
}

static void samples_split_the_exact_time_of_a_lock_and_of_each_holder(void **state UNUSED)
{
	struct holding holding;

	see(&behind_hog, HOLDER_THROTTLED, 30, NULL);
	see(&behind_quick, HOLDER_RUNNING, 10, NULL);
	see(&behind_nobody, HOLDER_HANDOFF, 10, NULL);
	holding = holding_behind(NULL);
	assert_int_equal(holding.main_state, HOLDER_THROTTLED);
	assert_state(&holding, HOLDER_THROTTLED, 600);
	assert_state(&holding, HOLDER_RUNNING, 200);
	assert_int_equal(holding.states[HOLDER_THROTTLED] + holding.states[HOLDER_RUNNING] +
				 holding.states[HOLDER_HANDOFF],
			 SECOND);

	holding = holding_behind(&behind_quick);
	assert_state(&holding, HOLDER_RUNNING, 200);
	assert_state(&holding, HOLDER_HANDOFF, 50);
	assert_int_equal(holding.states[HOLDER_THROTTLED], 0);
}

static void a_holder_that_few_ticks_saw_has_no_states(void **state UNUSED)
{
	see(&behind_hog, HOLDER_IO, 60, "a");
	see(&behind_quick, HOLDER_IO, HOLDING_TICKS_MIN - 1, "a");
	see(&behind_nobody, HOLDER_HANDOFF, 30, NULL);
	assert_true(holding_behind(&behind_hog).has_states);
	assert_false(holding_behind(&behind_quick).has_states);
	assert_null(holding_behind(&behind_quick).causes[HOLDER_IO]);
	assert_int_equal(holding_behind(&behind_quick).states[HOLDER_IO], 0);
}

/* A waiter that is woken and starves leaves all the blame with a holder that no tick saw. */
static void a_lock_with_one_holder_has_states_even_if_it_lay_free(void **state UNUSED)
{
	struct holding holding;

	see(&behind_nobody, HOLDER_WAITER_RUNNABLE, 72, NULL);
	holding = holding_behind(&behind_hog);
	assert_state(&holding, HOLDER_WAITER_RUNNABLE, 750);

	sample = fixture_next(&store);
	see(&behind_hog, HOLDER_RUNNING, 3, NULL);
	holding = holding_behind(&behind_hog);
	assert_state(&holding, HOLDER_WAITER_RUNNABLE, 720);
	assert_state(&holding, HOLDER_RUNNING, 30);
}

static void samples_of_a_small_part_of_the_waiting_give_no_states(void **state UNUSED)
{
	see(&behind_hog, HOLDER_RUNNING, 12, NULL);
	assert_false(holding_behind(NULL).has_states);
}

static void a_cause_needs_most_of_its_states_time(void **state UNUSED)
{
	see(&behind_hog, HOLDER_IO, 40, "a");
	see(&behind_hog, HOLDER_IO, 30, "b");
	see(&behind_quick, HOLDER_IO, 30, "c");
	assert_null(holding_behind(NULL).causes[HOLDER_IO]);
	assert_string_equal(holding_behind(&behind_hog).causes[HOLDER_IO]->object, "a");
}

/* Only a damaged recording has these. */
static void a_cause_without_what_its_state_needs_is_left_out(void **state UNUSED)
{
	struct holding holding;

	see(&behind_hog, HOLDER_THROTTLED, 75, "a");
	see(&behind_quick, HOLDER_IO, 25, "b");
	assert_int_equal(
		name_table_set(&sample->names, &(struct name){ .id = 'b', .kind = NAME_CAUSE }), 0);
	holding = holding_behind(NULL);
	assert_state(&holding, HOLDER_THROTTLED, 750);
	assert_null(holding.causes[HOLDER_THROTTLED]);
	assert_null(holding.causes[HOLDER_IO]);
}

static void the_main_holder_is_a_known_one_and_says_if_it_is_a_guess(void **state UNUSED)
{
	struct fixture_wait guessed = behind_quick;
	struct holding holding;

	guessed.flags = WAIT_UNCERTAIN;
	guessed.length = 600 * MILLISECOND;
	fixture_fill(sample, &guessed, 1);
	fixture_fill(sample, &behind_nobody, 1);
	holding = holding_behind(NULL);
	assert_int_equal(holding.holder->holder, fixture_key(&behind_quick).holder);
	assert_int_equal(holding.holder_time, 850 * MILLISECOND);
	assert_true(holding.holder_uncertain);
	assert_false(holding_behind(&behind_hog).holder_uncertain);
	assert_null(holding_behind(&behind_nobody).holder);
}

static void turns_add_up_over_the_window_and_need_enough_of_them(void **state UNUSED)
{
	const struct turns some = { fixture_key(&behind_hog).lock, HOLDING_TURNS_MIN - 1,
				    (HOLDING_TURNS_MIN - 1) * TICK };

	assert_int_equal(array_push(&sample->turns, some), 0);
	assert_int_equal(
		array_push(&sample->hot, (struct hotspot){ ID_OTHER, TICK, true, some.lock }), 0);
	assert_int_equal(holding_behind(NULL).turn, 0);
	sample = fixture_next(&store);
	assert_int_equal(array_push(&sample->turns, some), 0);
	assert_int_equal(holding_behind(NULL).turn, TICK);
	assert_int_equal(holding_behind(NULL).untraced_spin, TICK);

	FIXTURE_ADD(&store, { .lock = "another", .length = TICK });
	assert_int_equal(holding_behind(NULL).turn, 0);
}

static void each_row_has_the_holding_of_its_waits(void **state UNUSED)
{
	struct table table = { 0 };

	see(&behind_hog, HOLDER_STOPPED, 75, NULL);
	see(&behind_quick, HOLDER_RUNNING, 25, NULL);
	holding_behind(NULL);
	assert_int_equal(table_build(&table, &selection,
				     &(struct table_spec){ .grouping = GROUPING_HOLDER,
							   .sort = FIELD_WAIT_TOTAL }),
			 0);
	assert_state(table_row(&table, 0)->holding, HOLDER_STOPPED, 750);
	assert_state(table_row(&table, 1)->holding, HOLDER_RUNNING, 250);
	table_free(&table);
}

static void countless_holders_stay_bounded_and_keep_the_split(void **state UNUSED)
{
	uint64_t lock = fixture_key(&behind_hog).lock;
	holder_samples many = { 0 };
	struct holding holding;

	for (uint64_t holder = 1; holder <= 4 * (uint64_t)HOLDER_SAMPLES_MAX; holder++)
		assert_int_equal(array_push(&many,
					    (struct holder_sample){
						    lock, holder, holder, ID_NONE, TICK, 1,
						    holder % 4 ? HOLDER_RUNNING : HOLDER_IO }),
				 0);
	assert_int_equal(holder_samples_merge(&sample->holders, &many), 0);
	assert_in_range(sample->holders.count, 2, HOLDER_SAMPLES_MAX);
	holding = holding_behind(NULL);
	assert_state(&holding, HOLDER_IO, 250);
	array_free(&many);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

RUN_TESTS(TEST(samples_split_the_exact_time_of_a_lock_and_of_each_holder),
	  TEST(a_holder_that_few_ticks_saw_has_no_states),
	  TEST(a_lock_with_one_holder_has_states_even_if_it_lay_free),
	  TEST(samples_of_a_small_part_of_the_waiting_give_no_states),
	  TEST(a_cause_needs_most_of_its_states_time),
	  TEST(a_cause_without_what_its_state_needs_is_left_out),
	  TEST(the_main_holder_is_a_known_one_and_says_if_it_is_a_guess),
	  TEST(turns_add_up_over_the_window_and_need_enough_of_them),
	  TEST(each_row_has_the_holding_of_its_waits),
	  TEST(countless_holders_stay_bounded_and_keep_the_split))
