#!/bin/bash
# SPDX-License-Identifier: MIT
# With --max-overhead, brief spins of known number are estimated, and a long one stays exact.
# shellcheck disable=SC2016 # The variables in single quotes are jq's.
#
# guest: 6.1
# guest: 7.x

# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"
# shellcheck source=tests/kernels/scenes.sh
. "$ROOT/tests/kernels/scenes.sh"

# trace_scene SCENE
trace_scene() {
	load_module
	start_trace report --max-overhead 0.2 --view caller -l -L "$1_lock"
	play_scene "$1"
	stop_trace report
}

# check_scene SCENE
check_scene() {
	trace_scene "$1"
	# The standard error is 6% if all the spins fall in one generation, and otherwise less.
	assert_json report 'rows("lock")' 'one(.estimated and (.contended | near(100000; 25)))'
	assert_scenes report 'waits[0] as $wait | rows("caller"; .caller | is_call_in($wait.caller))
		| expect("the long wait once"; one((.wait_max | about($wait.length)) and
			.wait_total < 1.5 * $wait.length))' "$1"
}

test_a_long_spin_on_a_sampled_spinlock_counts_once() {
	check_scene frequent_spin
}

test_a_long_spin_on_a_sampled_mutex_counts_once() {
	check_scene frequent_mutex
}

test_a_spin_whose_end_was_missed_is_lost_and_never_long() {
	trace_scene frequent_halves
	assert_json report 'rows("lock")' 'one(.wait_max < 1e9)'
	assert_json report 'reports("lock")[0].lost' '.waits > 0'
}

run_tests "$@"
