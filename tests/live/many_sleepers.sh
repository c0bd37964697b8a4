#!/bin/bash
# SPDX-License-Identifier: MIT
# Thousands of tasks that sleep on locks at once.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# start_pile OPTION...: starts the job `pile` in the cgroup $cgroup, and returns once all sleep.
start_pile() {
	spawn pile "$ROOT/tests/lib/in-cgroup" "$(cgroup_directory "$cgroup")" "$LOCKLOAD" pile "$@"
	# The threads start one by one, and on a busy machine each waits its turn for a CPU.
	SLOWDOWN=$((SLOWDOWN * 8)) await_event pile blocked
}

# check_preexisting_pile LOCK LOCKS WAITERS
check_preexisting_pile() {
	cgroup=$(make_cgroup)
	start_pile --lock "$1" --locks "$2" --waiters "$3"
	assert_status 0 "$LOCKTOP" --format json -l -G "$cgroup" --duration 0.1
	assert_json out 'rows("lock") | map(.waiting) | [length, unique]' ". == [$2, [$(($3 / $2))]]"
	assert_json out '.[0] | del(.rows)' '.blocked == [] and .lost.waits == 0'
}

test_2000_preexisting_waits_on_one_mutex_are_found() {
	check_preexisting_pile mutex 1 2000
}

test_2000_preexisting_waits_on_1000_mutexes_are_found() {
	check_preexisting_pile mutex 1000 2000
}

test_preexisting_waits_on_rwsems_are_found_when_slot_buckets_overflow() {
	check_preexisting_pile rwsem 4 10000
}

test_20000_later_sleepers_all_count() {
	cgroup=$(make_cgroup)
	start_trace report -l -Y mutex -L f_pos_lock -G "$cgroup"
	start_pile --waiters 20000
	release pile
	stop_trace report
	assert_json report '.[0] | del(.rows)' ".lost.waits == 0 and .totals.waiting == 0 and
		.totals.contended == 20000 and (.totals.wait_total | near($(measured pile total); 1))"
}
deadlines[test_20000_later_sleepers_all_count]=180

test_each_sleeper_beyond_the_limit_is_lost_once_with_a_remedy() {
	cgroup=$(make_cgroup)
	start_trace report -l -Y mutex -L f_pos_lock -G "$cgroup" --max-sleepers 100
	start_pile --waiters 10000
	release pile
	stop_trace report
	assert_json report '.[0] | del(.rows)' '.lost.waits > 0 and
		.totals.contended + .lost.waits == 10000 and any(.notes[]; test("--max-sleepers"))'
}

run_tests "$@"
