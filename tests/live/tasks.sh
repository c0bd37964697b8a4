#!/bin/bash
# SPDX-License-Identifier: MIT
# The names and the clock of the tasks that wait.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# On one CPU and while locktop is stopped, all of the waits fall into one generation.
test_a_renamed_thread_has_its_latest_name() {
	start_trace report -t -Y mutex
	signal report STOP
	taskset -c 0 "$LOCKLOAD" wait --name early --later-name late --repeat 5 --ms 2 >load
	signal report CONT
	stop_trace report
	assert_json report "rows(\"task\"; .tid == $(waiter load))" \
		'one(.contended == 5 and .comm == "late")'
}

run_tests "$@"
