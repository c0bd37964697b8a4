#!/bin/bash
# SPDX-License-Identifier: MIT
# A helper process that dies or hangs gets a note, as do lost CPU samples.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/waiter.sh
. "$ROOT/tests/lib/waiter.sh"

# signal_helpers JOB SIGNAL
signal_helpers() {
	local helpers

	mapfile -t helpers < <(pgrep --parent "${pids[$1]}" --exact locktop-names)
	kill -s "$2" "${helpers[@]}"
}

test_a_dead_helper_gives_a_note_in_reports_and_recordings() {
	local job

	start_watch report --user-stacks -G "$(make_cgroup)" --record run
	signal_helpers report KILL
	for job in cgroups "CPU usage" "user stacks"; do
		await_json report ".[-1].notes | any(test(\"reads $job has died\"))"
	done
	stop_watch report
	refute_match report 'no answer'
	"$LOCKTOP" --replay run -b >text
	assert_equal "$(grep -c '^! .*reads CPU usage has died' text)" 1
	"$LOCKTOP" --replay run --format csv -d 0.1 >table 2>table.err
	assert_equal "$(grep -c 'reads CPU usage has died' table.err)" 1
}

test_a_stuck_helper_is_not_taken_for_a_dead_one() {
	start_watch report -G "$(make_cgroup)"
	signal_helpers report STOP
	await_json report '.[-1].notes | any(test("reads CPU usage gave no answer for"))'
	signal_helpers report CONT
	stop_watch report
	refute_match report 'has died'
}

test_late_names_replace_addresses_in_a_recording() {
	build_waiter app
	watch_waiters --record run
	hold_lock
	signal_helpers report STOP
	start_waiter waiter ./app wait
	await_json report 'last_rows("caller"; .waiting == 1) | length == 1'
	await_lines report 3
	refute_match report app_waits
	signal_helpers report CONT
	await_stack 'app_waits \(app\)'
	stop_watch report
	"$LOCKTOP" --replay run --class file --format folded >stacks
	assert_match stacks ';main \(app\);app_waits \(app\);'
	assert_equal "$(wc -l <stacks)" 1
}

test_a_helper_that_reads_programs_is_started_on_demand_and_replaced() {
	local before helper

	build_waiter one
	build_waiter two
	watch_waiters
	before=$(pgrep --parent "${pids[report]}" --exact locktop-names)
	hold_lock
	start_waiter first ./one wait
	await_stack 'one_waits \(one\)'
	helper=$(pgrep --parent "${pids[report]}" --exact locktop-names | grep -vxF "$before")
	xargs kill -KILL <<<"$helper"
	start_waiter second ./two wait
	await_stack 'two_waits \(two\)'
	refute_match report 'has died'
}

# kill_searcher: kills the helper that waits for a file in /boot.
kill_searcher() {
	local helper

	for helper in $(pgrep --parent "${pids[report]}" --exact locktop-names || true); do
		! grep -qs fuse "/proc/$helper/stack" || { kill -KILL "$helper" && return; }
	done
	return 1
}

test_the_death_of_the_helper_that_looks_for_a_vmlinux_gives_a_note() {
	[[ -c /dev/fuse && -d /boot ]] || skip "it needs /dev/fuse and /boot"
	awk '$2 ~ /^[TtWw]$/' /proc/kallsyms >symbols
	# Nobody serves this file system, which only the new mount namespace has.
	# shellcheck disable=SC2016
	spawn report unshare --mount sh -c 'exec 3<>/dev/fuse &&
		mount -i -t fuse -o fd=3,rootmode=40000,user_id=0,group_id=0 stuck /boot &&
		exec "$0" --kallsyms symbols --duration 0.1' "$LOCKTOP"
	await kill_searcher
	reap report
	assert_match report.err 'looks for a vmlinux has died'
}

# overflow: keeps a CPU in the kernel while nobody drains the samples.
overflow() {
	signal report STOP
	timeout 3 cat /dev/zero >/dev/null || true
	signal report CONT
	await_lines report 3
	grep -qE 'Hotspots are too low: [0-9]+ samples were lost' report
}

test_lost_samples_give_a_note() {
	start_watch report --frequency 999 -G "$(make_cgroup)"
	await overflow
	stop_watch report
}

run_tests "$@"
