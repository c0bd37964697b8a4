#!/bin/bash
# SPDX-License-Identifier: MIT
# The times, callers and blame of waits for user locks, and the sleeps that are no waits.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/user_locks.sh
. "$ROOT/tests/lib/user_locks.sh"

test_each_futex_operation_is_timed() {
	check_user_times mutex timed robust pi rwlock
}

test_a_hog_gets_the_blame_with_the_stack_that_unlocks() {
	check_hog
}

test_a_shared_lock_is_one_lock_across_processes() {
	check_shared_lock
}

test_a_home_made_lock_is_a_probable_one() {
	trace_user_locks report
	take_turns load --lock futex
	finish_turns report load
	assert_json report 'rows("caller") | map(.type) | unique' '. == ["futex"]'
	# A wait counts only if its waker has waited before, which the first holder has not.
	assert_json report 'rows("task") | waited' "near($(measured load total); 15)"
}

test_a_single_wait_in_a_short_run_is_counted() {
	# shellcheck disable=SC2016
	"$LOCKTOP" --format json --class user --view caller -- nice -n -20 \
		sh -c '"$0" user --threads 2 --seconds 0.4 --pause-ms 1 --ms 500 >load' "$LOCKLOAD" >report
	assert_json report 'rows("caller"; .caller // "" | startswith("user_lock_take+"))' \
		"ended == 1 and (waited | near($(measured load total); 5))"
}

test_idle_threads_are_neither_waits_nor_lost() {
	trace_user_locks report --max-sleepers 16
	spawn idle "$LOCKLOAD" idle --rounds 30 --crowd 3000
	take_turns load
	reap idle
	finish_turns report load
	assert_json report . 'sum(.lost.waits) == 0'
	assert_user_time report load
	# The threads do take a few real locks, such as that of their stacks' cache.
	assert_json report "rows(\"task\"; .pid == ${pids[idle]}) | waited" \
		". < $(measured idle total) / 20"
}

test_a_type_can_be_chosen() {
	trace_user_locks report -Y user-rwlock
	take_turns mutex --seconds 0.3
	take_turns rwlock --lock rwlock --seconds 0.3
	finish_turns report mutex rwlock
	assert_json report 'rows("task") | map(.pid) | unique' ". == [${pids[rwlock]}]"
}

# After a stop, the kernel goes on with a timed wait through another system call.
test_a_stop_or_a_kill_ends_a_wait() {
	local waiting='last_rows("task"; .waiting == 1) | length'

	start_watch report --class user --view task -p $$
	spawn load "$LOCKLOAD" deadlock --lock timed
	await_json report "$waiting == 2"
	signal load STOP
	await_json report "$waiting == 0"
	signal load CONT
	await_json report "$waiting == 2"
	signal load KILL
	await_json report "$waiting == 0"
	stop_watch report
	assert_json report . 'sum(.lost.waits) == 0 and (rows("task") | ended >= 4)'
}

run_tests "$@"
