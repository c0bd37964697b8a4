// SPDX-License-Identifier: MIT
/* How unsampled waits are divided among sampled stacks, for random waits from fixed seeds. */
#include <math.h>

#include "model/data/estimate.h"
#include "tests/unit/fixture.h"

static void estimating_shares_out_whole_waits_and_changes_no_total(void **state UNUSED)
{
	for (uint64_t seed = 0, random = 0; seed < 100; seed++) {
		struct fixture_wait wait = {
			.comm = "spinner", .tid = 1, .lock = "lock", .flags = WAIT_ESTIMATED
		};
		uint64_t weights[] = { 1 + fixture_random(&random, 900),
				       1 + fixture_random(&random, 900) },
			 first = 0;
		struct sample *sample = fixture_sample(0);
		struct estimator estimator = { 0 };
		struct tally before, after = { 0 };
		struct wait_key donor = fixture_key(&wait);

		for (unsigned int i = 0; i < 10; i++) {
			wait.length = 100 + fixture_random(&random, 5000);
			wait.count = 1 + (unsigned int)fixture_random(&random, 100);
			fixture_fill(sample, &wait, 1);
		}
		before = sample->entries.items[0].tally;
		donor.flags = 0;
		for (donor.stack = 1; donor.stack <= 2; donor.stack++)
			assert_int_equal(
				estimator_note(&estimator, &donor, weights[donor.stack - 1]), 0);
		assert_int_equal(estimator_apply(&estimator, sample), 0);

		array_for_each(entry, &sample->entries) {
			assert_true(entry->key.flags & WAIT_ESTIMATED &&
				    (entry->key.stack || !entry->tally.count));
			tally_merge(&after, &entry->tally);
			first += entry->key.stack == 1 ? entry->tally.count : 0;
		}
		assert_memory_equal(&after, &before, sizeof(before));
		assert_true(fabs((double)first - (double)(before.count * weights[0]) /
							 (double)(weights[0] + weights[1])) <= 10);
		estimator_free(&estimator);
		sample_free(sample);
	}
}

static void a_blocked_wait_takes_the_type_and_object_of_its_own_tasks_stack(void **state UNUSED)
{
	const struct wait_key sampled = { .task = 1, .stack = 7, .lock = 9, .type = TYPE_PAGE };
	struct wait_key unsampled = { .type = TYPE_IO, .flags = WAIT_ESTIMATED };
	struct sample *sample = sample_new();
	struct estimator estimator = { 0 };

	for (unsampled.task = 1; unsampled.task <= 2; unsampled.task++)
		assert_int_equal(sample_add_wait(sample, &unsampled, 100, 100, 100, 0), 0);
	assert_int_equal(estimator_note(&estimator, &sampled, 1), 0);
	assert_int_equal(estimator_apply(&estimator, sample), 0);

	assert_int_equal(sample->entries.count, 2);
	array_for_each(entry, &sample->entries) {
		struct wait_key expected = entry->key.task == 1 ?
						   sampled :
						   (struct wait_key){ .task = 2, .type = TYPE_IO };

		expected.flags = WAIT_ESTIMATED;
		assert_int_equal(wait_key_id(&entry->key), wait_key_id(&expected));
	}
	estimator_free(&estimator);
	sample_free(sample);
}

RUN_TESTS(cmocka_unit_test(estimating_shares_out_whole_waits_and_changes_no_total),
	  cmocka_unit_test(a_blocked_wait_takes_the_type_and_object_of_its_own_tasks_stack))
