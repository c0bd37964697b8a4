// SPDX-License-Identifier: MIT
/* The arithmetic on readings of cgroups' perf counters. */
#include "model/cgroup/counters.h"
#include "tests/unit/fixture.h"

static void a_shared_counter_is_scaled_and_one_that_never_ran_adds_zero(void **state UNUSED)
{
	const struct counter_reading zero = { 0 }, before = { 1000, 100, 100 };

	assert_int_equal(cgroup_counters_delta(&zero, &zero), 0);
	assert_int_equal(cgroup_counters_delta(&before, &before), 0);
	assert_int_equal(
		cgroup_counters_delta(&before, &(struct counter_reading){ 1500, 200, 200 }), 500);
	assert_int_equal(
		cgroup_counters_delta(&before, &(struct counter_reading){ 1500, 200, 125 }), 2000);
}

RUN_TESTS(cmocka_unit_test(a_shared_counter_is_scaled_and_one_that_never_ran_adds_zero))
