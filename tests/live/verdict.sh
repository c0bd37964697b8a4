#!/bin/bash
# SPDX-License-Identifier: MIT
# The CPU time of each kind of scope against what the tasks themselves were charged, and the verdict
# that follows from it.
# shellcheck disable=SC2016 source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# Shell functions for the loads. `burn TICKS` runs until its shell has used that much CPU time, and
# `charged` writes down the seconds that the shell and its reaped children have used.
readonly LOAD='
burn() {
	local stat=()
	until ((${stat[13]:-0} + ${stat[14]:-0} >= $1)); do read -ra stat </proc/$BASHPID/stat; done
}
charged() {
	times >charged.tmp && mv charged.tmp charged
}'

# charged_seconds [LINES]: of the shell and its children or, with 1, of the shell alone.
charged_seconds() {
	head -n "${1:-2}" charged | tr ' ' '\n' | awk -Fm '{ sum += 60 * $1 + $2 } END { print sum }'
}

# start_gated SCRIPT: starts a shell, which runs the script at run_gated and then stays alive.
start_gated() {
	mkfifo gate
	spawn load bash -c "$LOAD; exec 3<>gate; : >ready; read -ru3; $1; charged; read -ru3"
	await_job load test -e ready
}

run_gated() {
	echo >gate
	await_job load test -e charged
}

# start_recording JOB OPTION...
start_recording() {
	start_watch "$1" --record "$1.zst" "${@:2}"
}

# assert_cpu JOB CONDITION: of the seconds of CPU time in the job's recording.
assert_cpu() {
	zstd -dc "$1.zst" >"$1.jsonl"
	assert_json "$1.jsonl" 'map(.interval.cpu[0] // 0) | add / 1e9' "$2"
}

stop_recording() {
	await_lines "$1" 2
	stop_watch "$1"
}

# Some children live for less than an interval, some for several, and the command itself is reaped
# before the last reading.
test_a_command_counts_all_its_descendants_once() {
	"$LOCKTOP" --format json -d 0.1 --record report.zst -- bash -c "$LOAD"'
		for _ in {1..20}; do (burn 1); done
		( (burn 25); burn 10) &
		"$LOCKLOAD" storm --quiet --threads 2 --seconds 0.25
		wait; burn 10; charged' >report
	assert_cpu report "near($(charged_seconds); 10)"
}

test_a_process_counts_its_children_and_a_thread_does_not() {
	start_gated 'for _ in {1..10}; do (burn 3); done; burn 40'
	start_recording process -p "${pids[load]}"
	start_recording thread --tid "${pids[load]}"
	run_gated
	stop_recording process
	stop_recording thread
	assert_cpu process "near($(charged_seconds); 10)"
	assert_cpu thread "near($(charged_seconds 1); 10)"
}

test_a_cgroup_counts_once_and_again_after_it_is_made_anew() {
	local top inner first

	top=$(make_cgroup) inner=$(make_cgroup inner)
	[[ -e $(cgroup_directory "$top")/cpu.stat ]] || skip "it needs cgroup v2"
	start_recording report -G "$top,$inner"
	in_cgroup "$inner" bash -c "$LOAD; burn 30; charged"
	first=$(charged_seconds)
	await_lines report 2
	await remove_cgroup "$top"
	make_cgroup inner >/dev/null
	in_cgroup "$inner" bash -c "$LOAD; burn 30; charged"
	stop_recording report
	assert_cpu report "near($first + $(charged_seconds); 10)"
}

test_cpus_count_what_ran_on_them() {
	local job seconds

	need_cpus 2
	start_gated 'burn 50'
	taskset -cp 1 "${pids[load]}" >/dev/null
	start_recording machine
	start_recording cpu -C 1
	start_recording there -C 1 -p "${pids[load]}"
	start_recording elsewhere -C 0 -p "${pids[load]}"
	run_gated
	for job in machine cpu there elsewhere; do
		stop_recording $job
	done
	seconds=$(charged_seconds)
	assert_cpu machine ". > 0.8 * $seconds"
	assert_cpu cpu ". > 0.8 * $seconds"
	assert_json cpu.jsonl '[.[].interval.cpu // empty] | transpose | map(add)' '.[0] < 1.1 * .[1]'
	assert_cpu there "near($seconds; 10)"
	assert_cpu elsewhere '. == 0'
}

test_a_process_within_a_cgroup_counts_only_there() {
	local inside outside

	inside=$(make_cgroup inside) outside=$(make_cgroup outside)
	start_gated 'burn 40'
	move_to_cgroup "$inside" "${pids[load]}"
	start_recording inside -G "$inside" -p "${pids[load]}"
	start_recording outside -G "$outside" -p "${pids[load]}"
	run_gated
	stop_recording inside
	stop_recording outside
	assert_cpu inside "near($(charged_seconds); 10)"
	assert_cpu outside '. == 0'
}

test_a_brief_wait_in_much_work_is_calm() {
	"$LOCKTOP" --format json -- bash -c "$LOAD"'
		"$LOCKLOAD" wait --quiet --ms 1; (burn 40) & (burn 40); wait' >report
	assert_json report '.[].verdict' '.level == "calm" and
		(.text | test("^Kernel locks take [<0-9.]+% of these tasks.*Left out.*file locks"))'
	assert_json report '.[].insights' '. == []'
}

test_a_replay_gives_the_same_verdict_and_no_share_of_another_scope() {
	trace_load 'wait --waiters 4 --ms 800' --format json --record run.zst
	assert_json report '.[].verdict' '.level != "calm" and (.text | test("% of these tasks"))'
	"$LOCKTOP" --format json --replay run.zst >replayed
	assert_equal "$(query replayed '.[].verdict')" "$(query report '.[].verdict')"
	"$LOCKTOP" --format json --replay run.zst --tid "$(waiter load)" >narrowed
	assert_json narrowed '.[].verdict.text' 'test("active time|not the problem") | not'
}

test_tracing_some_types_gives_no_all_clear_even_in_a_replay() {
	trace_load 'wait --ms 300' -Y rt-mutex,semaphore --format json --record run.zst
	"$LOCKTOP" --format json --replay run.zst >>report
	assert_json report '.[].verdict.text' 'test("active time|not the problem") | not'
}

test_busy_tasks_that_sleep_unseen_are_mentioned_and_idle_ones_are_not() {
	local script='mkfifo $0; exec 3<>$0
		for _ in {1..16}; do (while :; do read -ru3 -t $0 || :; done) & done; : >$0.on; wait'

	spawn busy bash -c "$script" 0.02
	spawn idle bash -c "$script" 100
	await test -e 0.02.on -a -e 100.on
	"$LOCKTOP" --format json --duration 0.5 -p "${pids[busy]}" >report
	assert_json report '.[].verdict.text' 'test("mostly sleep in ways that are not traced")'
	"$LOCKTOP" --format json --duration 0.5 -p "${pids[idle]}" >report
	assert_json report '.[].verdict.text' 'test("not the problem")'
}

run_tests "$@"
