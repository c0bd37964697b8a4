#!/bin/bash
# SPDX-License-Identifier: MIT
# Waits of known number and length come out with that number and length.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

test_two_known_waits_show_in_all_four_views() {
	local cgroup exact

	cgroup=$(make_cgroup)
	start_trace report --view all -Y mutex -G "$cgroup"
	CGROUP=$cgroup run_load load --repeat 2 --ms 200 --name known
	stop_trace report

	exact=".kind == \"normal\" and .contended == 2 and .waiting == 0 and
		(.wait_total | near($(measured load total); 1)) and
		(.wait_max | near($(measured load max); 1)) and .wait_min >= 200e6"
	assert_json report 'rows("caller")' \
		"one($exact and .type == \"mutex\" and (.caller | is_seek))"
	assert_json report 'rows("task")' \
		"one($exact and .tid == $(waiter load) and .pid == ${pids[load]} and .comm == \"known\")"
	assert_json report 'rows("lock")' \
		"one($exact and .type == \"mutex\" and (.address | test(\"^f[0-9a-f]{15}$\")))"
	assert_json report 'rows("cgroup")' \
		"one($exact and .cgroup == \"$cgroup\" and .cgroup_id == $(cgroup_id "$cgroup"))"
}

# check_lock LOCK TYPE CALLER: three waiters wait twice each.
check_lock() {
	trace_load "wait --lock $1 --waiters 3 --repeat 2 --ms 100" --format json --view caller -l
	assert_json report "rows(\"caller\"; .type == \"$2\" and .wait_max >= 100e6)" \
		"one((.caller | $3) and .contended == 6 and
		(.wait_total | near($(measured load total); 2)) and
		.sleep_total > 0.9 * .wait_total and .spin_total + .sleep_total == .wait_total)"
	assert_json report 'rows("lock"; .wait_max >= 100e6)' "one(.type == \"${2%:*}\")"
}

test_a_file_position_is_a_mutex() {
	check_lock mutex mutex is_seek
}

test_an_inode_is_an_rwsem() {
	check_lock rwsem rwsem:W is_write
}

test_a_directory_held_for_reading_stops_writers() {
	check_lock directory rwsem:W 'test("unlinkat|dirop")'
}

test_mmap_lock_is_an_rwsem() {
	[[ -c /dev/fuse ]] || skip "it needs /dev/fuse"
	check_lock mmap rwsem:W 'test("mprotect")'
}

test_a_first_open_wait_grows_in_every_view_and_counts_once() {
	local view

	start_load load --gated --hold
	start_watch report --view all -p "${pids[load]}" -Y mutex
	open_gate load
	await_json report 'rows("cgroup"; .waiting == 1) | length >= 5'
	release load
	await_json report 'rows("cgroup") | ended >= 1'
	await_lines report 10
	stop_watch report

	for view in caller task lock cgroup; do
		assert_json report "rows(\"$view\"; .waiting == 1)" \
			'length >= 5 and all(.contended == 1 and .wait_total > 0) and
			(map(.wait_max) | . == unique)'
		assert_json report "rows(\"$view\")" \
			"ended == 1 and (waited | near($(measured load total); 1))"
		assert_json report "last_rows(\"$view\"; true)" 'length == 0'
	done
}

test_a_wait_still_open_at_the_end_is_in_the_final_report() {
	local cgroup view

	cgroup=$(make_cgroup)
	start_trace report --view all -Y mutex -G "$cgroup"
	CGROUP=$cgroup start_load load --hold
	stop_trace report
	for view in caller task lock cgroup; do
		assert_json report "rows(\"$view\")" \
			'one(.contended == 1 and .waiting == 1 and .wait_total > 0 and (.at_least | not))'
	done
}

test_views_of_one_run_have_the_same_totals() {
	need_cpus 2
	# shellcheck disable=SC2016
	trace_script 'for lock in spinlock mutex rwsem mmap sleeping; do
		"$0" storm --lock $lock --seconds 0.15; done' -a --format json --view all
	assert_json report 'map(.totals)' '(unique | length) == 1 and .[0].contended > 100'
	assert_json report '.[] | {view, totals, sums: (.rows |
		{contended: sum(.contended), wait_total: waited, waiting: sum(.waiting)})}' \
		'.totals.contended == .sums.contended and .totals.wait_total == .sums.wait_total and
		.totals.waiting == .sums.waiting'
	assert_json report '.[].rows[] | select(.contended > 0)' \
		'.wait_min <= .avg_wait and .avg_wait <= .wait_max and
		.spin_total + .sleep_total == .wait_total'
}

test_the_caller_is_the_same_with_a_second_tracer() {
	local job cgroup

	cgroup=$(make_cgroup)
	start_trace first -Y mutex -G "$cgroup"
	start_trace second -Y mutex -G "$cgroup"
	CGROUP=$cgroup run_load load --repeat 3 --ms 10
	stop_trace second
	CGROUP=$cgroup run_load load --repeat 2 --ms 10
	stop_trace first

	for job in first:5 second:3; do
		assert_json "${job%:*}" 'rows("caller")' \
			"one((.caller | is_seek) and .contended == ${job#*:})"
	done
}

test_two_callers_of_one_lock_are_two_rows() {
	need_cpus 2
	trace_load "storm --lock two-callers --seconds 0.5" --format json -Y spinlock --all-stacks
	assert_json report 'rows("caller"; .caller | test("^eventfd_(read|write)\\+"))' \
		'(map(.caller | split("+")[0]) | unique | length) == 2 and all(.estimated | not)'
}

test_readers_woken_together_are_all_counted() {
	trace_load "wait --lock readers --waiters 65 --repeat 20 --ms 0" --format json -Y rwsem:R
	assert_json report 'rows("caller"; .caller | test("^iterate_dir\\+"))' \
		'one(.contended == 64 * 20 and .waiting == 0)'
}

test_one_long_wait_among_many_short_ones_is_the_max() {
	trace_load "wait --repeat 20000 --ms 0 --outlier-ms 500" --format json -t -Y mutex
	assert_json report "rows(\"task\"; .tid == $(waiter load))" \
		"one(.contended == 20000 and (.wait_max | near($(measured load max); 1)) and
		.wait_min > 0 and .wait_min <= .avg_wait and .avg_wait < .wait_max / 10)"
}

test_spinning_inside_a_mutex_wait_stays_apart_from_spinlocks() {
	need_cpus 2
	# shellcheck disable=SC2016
	trace_script '"$0" storm --lock sleeping --threads 6 --seconds 0.3
		"$0" storm --lock mutex --threads 6 --seconds 0.3' --format json --all-stacks
	assert_json report 'rows("caller"; .caller | is_seek)' \
		"all(.type == \"mutex\") and sum(.spin_total) > 0 and sum(.sleep_total) > 0 and
		waited <= 6e9 * $(query load 'sum(.seconds)')"
	assert_json report 'rows("caller"; .type == "spinlock")' 'all(.sleep_total == 0)'
}

test_no_wait_stays_open_after_a_burst() {
	local cgroup lock

	need_cpus 2
	cgroup=$(make_cgroup)
	start_watch report -G "$cgroup"
	for lock in spinlock mutex rwsem rwlock mmap sleeping; do
		in_cgroup "$cgroup" "$LOCKLOAD" storm --lock "$lock" --threads 4 --seconds 0.15
	done
	await_lines report 4
	stop_watch report
	assert_json report 'rows("caller") | ended' '. > 100'
	assert_json report 'last' '.rows == [] and .totals.waiting == 0 and .totals.wait_total == 0'
}

test_a_killed_waiter_is_counted_and_stops_waiting() {
	local mine

	[[ -c /dev/fuse ]] || skip "it needs /dev/fuse"
	start_watch report -t -Y rwsem:W
	start_load load --lock mmap --hold
	mine=".tid == $(waiter load)"
	await_json report "rows(\"task\"; $mine and .waiting == 1) | length >= 2"
	signal load KILL
	reap load 137
	await_json report "last_rows(\"task\"; $mine) == []"
	stop_watch report
	# On its way out the thread can wait again, briefly.
	assert_json report "rows(\"task\"; $mine and .wait_max >= 100e6)" 'ended == 1'
}

test_waits_stay_with_the_name_that_they_had_before_exec() {
	# shellcheck disable=SC2016
	trace_script 'exec "$0" wait --lead --name before --repeat 2 --ms 10 \
		"$0" wait --lead --name after --repeat 3 --ms 10' --format json -t -Y mutex
	assert_json report "rows(\"task\"; .tid == $(waiter load)) | map([.comm, .contended]) | sort" \
		'. == [["after", 3], ["before", 2]]'
}

test_a_reused_thread_id_starts_a_new_row() {
	# The next id is set in a PID namespace of our own, which leaves the machine's alone.
	# shellcheck disable=SC2016
	unshare --pid --fork --mount-proc "$LOCKTOP" --format json -t -Y mutex -- sh -ec '
		for waits in 2 3; do
			echo 999 >/proc/sys/kernel/ns_last_pid
			"$0" wait --lead --name life-$waits --repeat $waits --ms 10 >load
		done' "$LOCKLOAD" >report
	assert_equal "$(waiter load)" 1000
	assert_json report 'rows("task"; .tid == 1000) | map([.comm, .contended]) | sort' \
		'. == [["life-2", 2], ["life-3", 3]]'
}

run_tests "$@"
