// SPDX-License-Identifier: MIT
/*
 * While figures wander around the border between two wordings, the sentences keep their words.
 */
#include "model/insights/insight.h"
#include "tests/unit/fixture.h"
#include "tui/format/sentence.h"

#define SECONDS 20

/* Adds a second, in which the figure in question is @step milliseconds above its border. */
typedef void load_fn(struct sample *sample, int step);

#define MS(milliseconds) (MILLISECOND * (uint64_t)(milliseconds))
#define MUTEX .comm = "a", .tid = 1, .lock = "x", .type = TYPE_MUTEX
#define HELD MUTEX, .holder = "b", .holder_tid = 2
#define PAGE .comm = "c", .tid = 3, .type = TYPE_PAGE

/* The headline and the first finding, with their names but without their figures. */
static void words_of(char out[2 * TEXT_MAX], const struct insights *insights,
		     const struct store *store)
{
	char text[TEXT_MAX];
	const char *from = out;

	sentence_verdict(out, &insights->verdict, store);
	sentence_of(text, insights->items, store);
	memcpy(out + strlen(out), text, strlen(text) + 1);
	for (; *from; from++)
		if (!strchr("0123456789.", *from))
			*out++ = *from;
	*out = '\0';
}

static unsigned int count_changes(load_fn *load, bool remember)
{
	static struct insights insights;
	char words[2][2 * TEXT_MAX] = { "", "" };
	struct selection selection = { 0 };
	unsigned int changes = 0;
	struct store store;

	fixture_store(&store);
	for (int second = 0; second < SECONDS; second++) {
		struct sample *sample = fixture_next(&store);

		load(sample, second % 2 ? -20 : 20);
		sample->activity.cpu = (struct time_spent){ SECOND, SECOND };
		assert_int_equal(store_add(&store, sample), 0);
		assert_int_equal(selection_build(&selection, &store, &(struct query){ 0 }), 0);
		if (!second || !remember)
			memset(&insights, 0, sizeof(insights));
		assert_int_equal(insights_find(&insights, &selection), 0);
		words_of(words[second % 2], &insights, &store);
		changes += second && strcmp(words[0], words[1]) != 0;
	}
	selection_free(&selection);
	store_free(&store);
	return changes;
}

static void one_task_waits(struct sample *sample, int step)
{
	fixture_fill(sample, FIXTURE_WAITS({ MUTEX, .length = MS(500 + step), .count = 2 }));
}

static void holder_has_nearly_all(struct sample *sample, int step)
{
	fixture_fill(sample, FIXTURE_WAITS({ HELD, .length = MS(900 + step) },
					   { MUTEX, .length = MS(100 - step) }));
}

static void holder_is_half_a_guess(struct sample *sample, int step)
{
	fixture_fill(sample,
		     FIXTURE_WAITS({ HELD, .length = MS(400 + step), .flags = WAIT_UNCERTAIN },
				   { HELD, .length = MS(400 - step) }));
}

static void half_of_the_waiters_are_foreign(struct sample *sample, int step)
{
	fixture_fill(sample, FIXTURE_WAITS({ HELD, .length = MS(400 + step), .cgroup = "/a",
					     .holder_cgroup = "/b" },
					   { HELD, .length = MS(400 - step), .cgroup = "/b",
					     .holder_cgroup = "/b" }));
}

static void holder_is_nearly_always_running(struct sample *sample, int step)
{
	fixture_fill(sample, FIXTURE_WAITS({ HELD, .length = MS(450 + step), .ticks = 45,
					     .state = HOLDER_RUNNING },
					   { HELD, .length = MS(50), .ticks = 5,
					     .state = HOLDER_SLEEPING }));
}

static void two_files_block_alike(struct sample *sample, int step)
{
	fixture_fill(sample, FIXTURE_WAITS({ PAGE, .object = "/a", .length = MS(500 + step) },
					   { PAGE, .object = "/b", .length = MS(500 - step) }));
}

static void locks_and_blocking_are_alike(struct sample *sample, int step)
{
	fixture_fill(sample, FIXTURE_WAITS({ PAGE, .object = "/a", .length = MS(800 + step) },
					   { MUTEX, .length = MS(800) }));
}

/* File locks come first unless another class has clearly more waiting. */
static void two_classes_compete(struct sample *sample, int step)
{
	fixture_fill(sample,
		     FIXTURE_WAITS({ MUTEX, .length = MS(500 + step) }, { .comm = "d",
									  .tid = 4,
									  .object = "/l",
									  .type = TYPE_FLOCK_WRITE,
									  .length = MS(300) }));
}

static void the_words_stay_while_the_figures_wander(void **state UNUSED)
{
	static load_fn *const loads[] = { one_task_waits,
					  holder_has_nearly_all,
					  holder_is_half_a_guess,
					  half_of_the_waiters_are_foreign,
					  holder_is_nearly_always_running,
					  two_files_block_alike,
					  locks_and_blocking_are_alike,
					  two_classes_compete };

	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		if (count_changes(loads[i], false) != SECONDS - 1)
			fail_msg("load %zu is not at a border", i);
		if (count_changes(loads[i], true) > 1)
			fail_msg("the words for load %zu flicker", i);
	}
}

RUN_TESTS(cmocka_unit_test(the_words_stay_while_the_figures_wander))
