#!/bin/bash
# SPDX-License-Identifier: MIT
# The command lines of waiters and holders, and their ids in containers.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/file_locks.sh
. "$ROOT/tests/lib/file_locks.sh"

# await_row VIEW CONDITION
await_row() {
	await_json report "last_rows(\"$1\"; $2) | length > 0"
}

test_waiters_and_holders_of_each_class_have_their_command_lines() {
	local view

	start_watch report --class locks --view task,holder -p $$
	start_load kernel --hold --name kernel-waiter
	hold file.holder --thread lock
	ask file.waiter lock
	spawn user "$LOCKLOAD" user --seconds 60 --ms 20
	for view in task holder; do
		await_row $view ".command == \"$LOCKLOAD wait --hold --name kernel-waiter\" and
			.ns_pid == ${pids[kernel]}"
		await_row $view ".command == \"$LOCKLOAD user --seconds 60 --ms 20\""
	done
	await_row task ".command == \"$LOCKLOAD file lock\""
	await_row holder ".command == \"$LOCKLOAD file --hold --thread lock\""
}

short_report_has_command() {
	"$LOCKTOP" --format json -t -Y mutex -p "${pids[load]}" --duration 0.1 >report
	holds report 'rows("task"; .command != null) | length > 0'
}

# On a busy machine the helper process can miss the end of the run.
test_a_short_report_has_the_ids_in_a_container() {
	spawn load unshare --pid --fork --mount-proc "$LOCKLOAD" wait --hold
	await_event load blocked
	await short_report_has_command
	assert_json report 'rows("task"; .waiting == 1)' "one(.ns_pid == 1 and .pid > 1 and
		.ns_tid == $(waiter load) and .command == \"$LOCKLOAD wait --hold\")"
}

# Here /proc belongs to the outer namespace, where the same numbers mean other processes.
test_locktop_in_a_container_reads_its_own_neighbours() {
	# shellcheck disable=SC2016
	spawn report unshare --pid --fork "$LOCKTOP" --format json -d 0.1 -t -Y mutex -- \
		sh -c 'exec unshare --mount-proc "$0" wait --hold >load' "$LOCKLOAD"
	await_row task ".command == \"$LOCKLOAD wait --hold\" and .ns_pid == .pid and .ns_tid == .tid"
}

test_a_program_does_not_get_the_command_line_of_the_next() {
	start_trace report -t -Y mutex -p $$
	signal report STOP
	spawn load "$LOCKLOAD" wait --lead --name before --ms 5 sleep 600
	await grep -q '(sleep) S' "/proc/${pids[load]}/stat"
	signal report CONT
	stop_trace report
	assert_json report 'rows("task"; .comm == "before")' 'one(.command == null)'
}

test_a_stuck_process_delays_no_other_and_gains_no_waiter() {
	local helpers

	[[ -c /dev/fuse ]] || skip "it needs /dev/fuse"
	start_load stuck --lock mmap --hold
	start_watch report -a -t -E 1000 -Y rwsem,mutex
	await_row task ".tid == $(waiter stuck) and .ns_pid == ${pids[stuck]}"
	start_load other --hold
	await_row task ".tid == $(waiter other) and .command != null"
	assert_json report "last_rows(\"task\"; .pid == ${pids[stuck]})" 'all(.command == null)'
	# pgrep would hang on the stuck process.
	helpers=$(tr ' ' , <"/proc/${pids[report]}/task/${pids[report]}/children")
	assert_json report 'last_rows("task"; .waiting > 0) | map(.pid)' "all(IN(${helpers%,}) | not)"
	release stuck
}

test_recordings_have_command_lines_and_metrics_and_the_page_do_not() {
	local format

	start_watch report -t -Y mutex -p $$ --record run
	start_load load --hold --ms 86420135
	await_row task '.command != null'
	stop_watch report
	"$LOCKTOP" --replay run -t --format csv >table
	assert_match table 'wait --hold --ms 86420135'
	for format in openmetrics html; do
		"$LOCKTOP" --replay run --view task,holder,lock --format $format >out
		assert_match out waiter
		refute_match out 86420135
	done
}

run_tests "$@"
