#!/bin/bash
# SPDX-License-Identifier: MIT
# The time per turn, against the clock of a load whose threads take turns with one lock.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# The row of the load's lock, which has by far the most waiting.
readonly ROW='rows("lock") | max_by(.wait_total)'

take_turns() {
	trace_urgent_load "turns $*" --format json --class kernel,file -l
}

assert_turn_is_the_loads() {
	assert_json report "$ROW" ".turn | near($(measured load turn); 25)"
}

test_a_saturated_lock_has_the_turn_that_its_users_measure() {
	local lock

	for lock in mutex rwsem flock ofd-lock; do
		take_turns --lock $lock --ms 20 --turns 40 --pause-ms 1
		assert_turn_is_the_loads
	done
}

# Without a pause, a thread often gets the lock again before the waiter has woken.
test_turns_that_are_taken_past_the_queue_count() {
	local lock

	for lock in mutex rwsem flock; do
		take_turns --lock $lock --ms 30 --turns 40 --threads 3
		assert_turn_is_the_loads
	done
}

test_a_few_turns_give_no_figure() {
	take_turns --ms 20 --turns 8
	assert_json report "$ROW" '.name == "file.f_pos_lock" and .turn == null'
}

test_waits_without_a_queue_give_no_figure() {
	trace_load "wait --ms 2 --gap-ms 30 --repeat 20" --format json -l
	assert_json report "$ROW" '.contended >= 20 and .turn == null'
}

test_a_lock_with_readers_has_no_figure() {
	take_turns --lock flock --readers 1 --ms 5 --turns 200 --pause-ms 1
	assert_json report "$ROW" '.contended >= 20 and .turn == null'
}

run_tests "$@"
