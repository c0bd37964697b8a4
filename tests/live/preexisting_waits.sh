#!/bin/bash
# SPDX-License-Identifier: MIT
# locktop on a machine where tasks were blocked before it started.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# check_already_blocked LOCK TYPE CALLER
check_already_blocked() {
	local cgroup view start=${EPOCHREALTIME/./} age

	cgroup=$(make_cgroup)
	CGROUP=$cgroup start_load load --lock "$1" --hold --name early
	# This second wait lets a known half second pass while the first stays blocked.
	run_load delay --ms 500
	start_watch report --view all -v -G "$cgroup"
	await_json report 'rows("cgroup") | length >= 3'
	age=$(((${EPOCHREALTIME/./} - start) * 1000))
	cp report blocked

	for view in caller task lock cgroup; do
		assert_json blocked "rows(\"$view\")" \
			"all(.waiting == 1 and .contended == 1 and .at_least) and
			(map(.wait_max) | . == unique and .[0] >= 400e6 and .[0] <= $age)"
	done
	assert_json blocked 'rows("caller")[0]' \
		".type == \"$2\" and (.caller | $3) and (.stacks[0].frames | length) > 1"
	assert_json blocked 'rows("task")[0]' ".tid == $(waiter load) and .comm == \"early\""
	assert_json blocked 'rows("lock")[0].address' 'test("^f[0-9a-f]{15}$")'
	assert_json blocked 'rows("cgroup")[0].cgroup' ". == \"$cgroup\""

	release load
	await_json report 'last_rows("task"; true) == []'
	stop_watch report
	assert_json report 'rows("task"; .at_least)' \
		"ended == 1 and (map(.wait_max) | max) <= $(measured load max)"
}

test_an_earlier_mutex_wait_shows_until_it_ends() {
	check_already_blocked mutex mutex is_seek
}

test_an_earlier_rwsem_wait_shows_until_it_ends() {
	check_already_blocked rwsem rwsem:W is_write
}

test_earlier_readers_and_writers_keep_their_types() {
	start_load load --lock readers --waiters 4 --hold
	assert_status 0 "$LOCKTOP" --format json --view caller -l -p "${pids[load]}" --duration 0.2
	assert_json out 'rows("caller") | map([.type, .waiting]) | sort' \
		'. == [["rwsem:R", 3], ["rwsem:W", 1]]'
	assert_json out 'rows("lock")' 'one(.waiting == 4)'
}

test_an_earlier_wait_stops_while_its_task_lives_on() {
	start_load load --hold --repeat 2 --gap-ms 100000
	start_watch report -t -Y mutex -p "${pids[load]}"
	await_json report 'rows("task"; .waiting == 1) != []'
	signal load USR2
	await_json report 'last_rows("task"; true) == []'
	assert_json report 'rows("task")' 'ended == 1'
}

test_an_earlier_wait_obeys_scope_and_filters() {
	start_load wanted --hold
	start_load other --hold
	assert_status 0 "$LOCKTOP" --format json -t -p "${pids[wanted]}" --duration 0.1
	assert_json out 'rows("task")' "one(.tid == $(waiter wanted))"
	assert_status 0 "$LOCKTOP" --format json -t -p "${pids[wanted]}" -Y rwsem --duration 0.1
	assert_json out 'rows("task")' '. == []'
}

lists_as_blocked() {
	"$LOCKTOP" --format json -t -p "$1" --duration 0.1 >report
	holds report '.[0].blocked | length > 0'
}

test_a_task_blocked_on_no_lock_is_listed_outside_the_totals() {
	mkfifo never
	spawn parent "$LOCKLOAD" stall never
	within 30 lists_as_blocked "${pids[parent]}" || fail "never listed: $(<report)"
	assert_json report '.[0].blocked' "one(.tid == ${pids[parent]} and .pid == .tid and
		.comm == \"lockload\" and .age > 0 and any(.frames[]; test(\"clone|fork\")))"
	assert_json report '.[0]' '.rows == [] and .totals.waiting == 0'
}

test_an_earlier_sleep_is_a_blocked_wait_until_it_ends() {
	mkfifo never
	spawn parent "$LOCKLOAD" stall never
	await grep -q '^State:.D' "/proc/${pids[parent]}/status"
	start_watch report --class blocked --view caller -p $$
	await_json report 'last_rows("caller"; .type == "vfork" and .waiting == 1 and .at_least) != []'
	: >never
	reap parent
	await_json report 'rows("caller"; .type == "vfork" and .at_least) | ended == 1'
}

# check_runs_beside JOB: locktop starts, refreshes, shows the job's wait and quits.
check_runs_beside() {
	start_watch report --view all
	await_json report "rows(\"task\"; .tid == $(waiter "$1") and .waiting == 1) | length >= 3"
	signal report TERM
	within 3 not is_running "${pids[report]}" || fail "locktop did not quit"
	reap report
}

test_a_stuck_mmap_lock_does_not_stop_locktop() {
	[[ -c /dev/fuse ]] || skip "it needs /dev/fuse"
	start_load load --lock mmap --hold
	check_runs_beside load
	assert_status 0 "$LOCKTOP" --format json -t -p "${pids[load]}" --duration 0.2
	assert_json out 'rows("task")' 'one(.waiting == 1)'
}

run_tests "$@"
