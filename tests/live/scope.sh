#!/bin/bash
# SPDX-License-Identifier: MIT
# Options that choose whose waits, and which, are counted.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# The sorted names of the tasks in a report.
readonly NAMES='rows("task") | map(.comm | select(startswith("t-"))) | unique'

# open_and_reap JOB...
open_and_reap() {
	local job

	for job; do
		open_gate "$job"
		reap "$job"
	done
	await_lines report 3
}

test_the_default_is_the_whole_machine() {
	start_load load --gated --ms 10
	start_watch report -t -Y mutex
	open_and_reap load
	stop_watch report
	assert_json report "rows(\"task\"; .tid == $(waiter load))" 'ended == 1'
}

# A mutex wait includes waits on the mutex's inner spinlock, and may move to another CPU.
test_a_filter_never_counts_a_part_of_another_wait() {
	local job storm="rows(\"lock\"; .object == \"$PWD/file\" and
		(.name | startswith(\"file.f_pos_lock\")))"
	need_cpus 2
	start_trace whole -l --per-cpu
	start_trace spins -l -Y spinlock
	start_trace second -l -C 1
	"$LOCKLOAD" storm --lock mutex --threads 8 --seconds 1 --file file >load
	for job in whole spins second; do
		stop_trace $job
	done
	assert_json whole "$storm | sum(.contended)" '. > 1000'
	assert_json spins "$storm | sum(.contended)" \
		". == $(query whole "$storm | map(select(.type == \"spinlock\")) | sum(.contended)")"
	assert_json second "$storm | sum(.contended)" \
		". == $(query whole "$storm | map(select(.cpu == 1)) | sum(.contended)")"
}

test_a_pid_list_covers_those_processes_only() {
	local job

	for job in a b c; do
		start_load "$job" --gated --ms 10 --name "t-$job"
	done
	start_watch report -t --pid "${pids[a]},${pids[c]}"
	open_and_reap a b c
	stop_watch report
	assert_json report "$NAMES" '. == ["t-a", "t-c"]'
	assert_json report 'rows("task"; .kind == "normal")[]' \
		".pid == ${pids[a]} or .pid == ${pids[c]}"
}

test_a_tid_list_covers_those_threads_only() {
	start_load load --gated --ms 10 --waiters 3
	start_watch report -t --tid "$(waiter load 0),$(waiter load 2)"
	open_and_reap load
	stop_watch report
	assert_json report 'rows("task"; .kind == "normal") | map(.tid) | unique' \
		". == ([$(waiter load 0), $(waiter load 2)] | sort)"
}

test_a_pid_covers_descendants_present_and_future() {
	mkfifo go orphan-done
	: >present
	# shellcheck disable=SC2016
	spawn parent sh -ec '"$0" wait --gated --ms 10 --name t-present >present &
		read -r _ <go
		kill -USR1 $! && wait $!
		sh -c "\"$0\" wait --ms 10 --name t-grandchild; true"
		("$0" wait --ms 50 --name t-orphan >orphan-done &)
		cat orphan-done
		exec "$0" wait --ms 10 --name t-new-thread' "$LOCKLOAD"
	await grep -q ready present
	start_watch report -t -Y mutex -p "${pids[parent]}"
	run_load load --ms 10 --name t-unrelated
	echo >go
	reap parent
	await_lines report 3
	stop_watch report
	assert_json report "$NAMES" '. == ["t-grandchild", "t-new-thread", "t-orphan", "t-present"]'
}

# Traces a command that waits once, while an unrelated process waits too.
trace_command_and_stranger() {
	start_load stranger --gated --ms 10 --name t-stranger
	trace_script "kill -USR1 ${pids[stranger]}
		\"\$0\" wait --ms 10 --name t-child
		until grep -q done stranger; do sleep 0.02; done" --format json -t "$@"
}

test_a_command_covers_its_children_and_no_others() {
	trace_command_and_stranger
	assert_json report "$NAMES" '. == ["t-child"]'
}

test_a_command_with_all_cpus_covers_the_machine() {
	trace_command_and_stranger -a
	assert_json report "$NAMES" '. == ["t-child", "t-stranger"]'
}

test_a_cpu_list_keeps_waits_that_began_there() {
	local list

	need_cpus 2
	for list in '0=["t-0"]' '1=["t-1"]' '0,1=["t-0", "t-1"]' '0-1=["t-0", "t-1"]'; do
		# shellcheck disable=SC2016
		trace_script 'for cpu in 0 1; do taskset -c $cpu "$0" wait --ms 1 --name t-$cpu; done' \
			--format json -t --cpu "${list%=*}"
		assert_json report "$NAMES" ". == ${list#*=}"
	done
}

# assert_kept NAMES OPTION...: which of three kinds of long wait pass the filters.
assert_kept() {
	# shellcheck disable=SC2016
	trace_script '"$0" wait --ms 50 --lock mutex --name t-mutex
		"$0" wait --ms 50 --lock rwsem --name t-write
		"$0" wait --ms 50 --lock readers --waiters 2 --name t-list' --format json -t "${@:2}"
	assert_json report 'rows("task"; .wait_max >= 50e6) | map(.comm) | sort | join(" ")' \
		". == \"$1\""
}

test_a_type_filter_keeps_those_types() {
	assert_kept "t-mutex" --type-filter mutex
	assert_kept "t-list" -Y rwsem:R
	assert_kept "t-list t-list t-write" -Y RWSEM
	assert_kept "t-list t-mutex t-write" -Y rwsem:w,Mutex
	assert_kept "" -Y spinlock
}

test_every_documented_type_name_is_accepted() {
	local types=spinlock,rwlock,rwlock:R,rwlock:W,mutex,mutex-spin,rwsem,rwsem:R,rwsem:W,semaphore

	types+=,rt-mutex,rtmutex,rwlock-rt,rwlock-rt:R,rwlock-rt:W
	types+=,pcpu-sem,pcpu-sem:R,pcpu-sem:W,percpu-rwsem
	assert_kept "t-list t-list t-mutex t-write" -Y "$types"
}

test_a_stack_filter_matches_any_frame() {
	assert_kept "t-mutex" --callstack-filter fdget_pos
	assert_kept "t-write" -S vfs_write
	assert_kept "t-list t-write" -S vfs_write,iterate_dir
}

test_filters_of_different_options_must_all_match() {
	assert_kept "t-list" -S vfs_write,iterate_dir -Y mutex,rwsem:R
}

test_a_lock_filter_takes_an_address() {
	local address spelling lines

	start_load wanted --hold --gated --repeat 4 --name t-wanted
	start_watch report -l -Y mutex -p "${pids[wanted]}"
	open_gate wanted
	await_json report 'rows("lock") != []'
	stop_watch report
	address=$(query report 'rows("lock")[0].address')

	for spelling in "$address" "0x$address"; do
		start_trace report -t --lock-filter "$spelling"
		lines=$(wc -l <wanted)
		signal wanted USR2
		await has_lines wanted $((lines + 1))
		run_load other --ms 10 --name t-other
		stop_trace report
		assert_json report 'rows("task")' 'map(.comm) == ["t-wanted"]'
	done
}

test_a_name_that_matched_nothing_gets_a_warning() {
	local option

	for option in -L -S; do
		trace_load "wait --ms 1" --format json "$option" no_such_name
		assert_match report.err no_such_name
		assert_json report '.[]' '.rows == [] and .totals.contended == 0'
	done
	trace_load "wait --ms 1" --format json -S fdget_pos
	refute_match report.err fdget_pos
}

run_tests "$@"
