#!/bin/bash
# SPDX-License-Identifier: MIT
# The names and the clock of the tasks that wait.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# On one CPU and while locktop is stopped, all waits are drained in a single poll.
test_a_renamed_thread_has_its_latest_name() {
	start_trace report -t -Y mutex
	signal report STOP
	taskset -c 0 "$LOCKLOAD" wait --name early --later-name late --repeat 5 --ms 2 >load
	signal report CONT
	stop_trace report
	assert_json report "rows(\"task\"; .tid == $(waiter load))" \
		'one(.contended == 5 and .comm == "late")'
}

test_a_thread_that_is_renamed_after_its_last_wait_and_exits_has_its_latest_name() {
	start_trace report -t -Y mutex
	run_load load --name early --later-name late --ms 2
	stop_trace report
	assert_json report "rows(\"task\"; .tid == $(waiter load))" 'one(.comm == "late")'
}

# check_clock_offset SECONDS
check_clock_offset() {
	local shifted=(unshare --time --monotonic "$1" "$LOCKTOP" --format json -t -Y mutex)

	"${shifted[@]}" --version >/dev/null || skip "it needs time namespaces"
	"${shifted[@]}" -d 0.2 -- sh -c "exec '$LOCKLOAD' wait --ms 700 >load" >report
	assert_json report "rows(\"task\"; .tid == $(waiter load))" \
		"ended == 1 and any(.waiting == 1) and (waited | near($(measured load total); 2)) and
		(map(.wait_max) | max | near($(measured load max); 2))"

	start_load early --hold
	"${shifted[@]}" -p "${pids[early]}" --duration 0.2 >report
	release early
	assert_json report 'rows("task")' \
		"one(.waiting == 1 and .wait_total >= 0.2e9 and .wait_max <= $(measured early max))"
}

test_a_clock_that_is_ahead_changes_no_figure() {
	check_clock_offset 1000
}

test_a_clock_that_is_behind_changes_no_figure() {
	check_clock_offset -2
}

run_tests "$@"
