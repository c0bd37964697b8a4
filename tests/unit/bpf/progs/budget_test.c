// SPDX-License-Identifier: MIT
/* A budget draws few events, which together stand for all of them. */
#include "bpf/progs/shared/budget.h"

#include "tests/unit/fixture.h"

#define QUOTA 2000

struct outcome {
	uint64_t drawn, estimate;
};

static struct outcome run_generation(struct budget *budget, uint64_t generation, uint32_t events)
{
	struct outcome outcome = { 0 };

	budget_renew(budget, generation, QUOTA, (uint32_t)generation);
	for (uint32_t event = 0; event < events; event++) {
		uint32_t period = budget_draw(budget, QUOTA);

		outcome.drawn += period != 0;
		outcome.estimate += period;
	}
	return outcome;
}

static void events_within_the_quota_are_all_drawn(void **state UNUSED)
{
	struct budget budget = { 0 };

	for (uint64_t generation = 2; generation < 5; generation++) {
		struct outcome outcome = run_generation(&budget, generation, QUOTA);

		assert_int_equal(outcome.drawn, QUOTA);
		assert_int_equal(outcome.estimate, QUOTA);
	}
}

static void a_steady_rate_keeps_to_the_quota_and_is_estimated(void **state UNUSED)
{
	for (uint32_t events = QUOTA + 1; events < 1000000; events += events / 3) {
		struct budget budget = { 0 };
		struct outcome outcome;

		run_generation(&budget, 2, events);
		outcome = run_generation(&budget, 3, events);
		assert_in_range(outcome.drawn, QUOTA / 4, QUOTA * 2 / 3);
		assert_in_range(outcome.estimate, events * 88 / 100, events * 112 / 100);
	}
}

static void a_sudden_storm_is_slowed_within_its_first_generation(void **state UNUSED)
{
	struct budget budget = { 0 };
	struct outcome outcome = run_generation(&budget, 2, 100000);

	assert_in_range(outcome.drawn, QUOTA, 3 * QUOTA);
	assert_in_range(outcome.estimate, 88000, 112000);
}

static void a_quiet_generation_ends_the_sampling(void **state UNUSED)
{
	struct budget budget = { 0 };

	run_generation(&budget, 2, 100000);
	assert_int_equal(run_generation(&budget, 4, 10).drawn, 10);
}

RUN_TESTS(cmocka_unit_test(events_within_the_quota_are_all_drawn),
	  cmocka_unit_test(a_steady_rate_keeps_to_the_quota_and_is_estimated),
	  cmocka_unit_test(a_sudden_storm_is_slowed_within_its_first_generation),
	  cmocka_unit_test(a_quiet_generation_ends_the_sampling))
