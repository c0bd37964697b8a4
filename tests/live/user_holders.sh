#!/bin/bash
# SPDX-License-Identifier: MIT
# The owners of user locks: deadlocks, owners that are gone, and what owners are doing.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/user_holders.sh
. "$ROOT/tests/lib/user_holders.sh"
# shellcheck source=tests/lib/cpu_limits.sh
. "$ROOT/tests/lib/cpu_limits.sh"

watch_owners() {
	spawn report "$LOCKTOP" --format json -d 0.2 --class file,user -E 200 -p $$ "$@"
	await_job report test -s report
}

stage_deadlocks() {
	stick mutex "$LOCKLOAD" deadlock
	stick rwlock "$LOCKLOAD" deadlock --lock rwlock
	stick timed "$LOCKLOAD" deadlock --lock timed
	stick processes "$LOCKLOAD" deadlock --shared --lock robust
	stick contained "${CONTAINED[@]}" "$LOCKLOAD" deadlock
	stick contained-processes "${CONTAINED[@]}" "$LOCKLOAD" deadlock --shared
	stick flock "$LOCKLOAD" owners --scene flock
	stick relock "$LOCKLOAD" owners --scene relock
}

await_staged_deadlocks() {
	await_deadlocks report "$CROSSED"{,,,,,} 'holder<file<waiter waiter<user<holder' \
		'waiter<user<waiter'
	stop_watch report
	assert_json report '.[-1].verdict.level' '. == "severe"'
}

test_deadlocks_are_found_across_processes_classes_and_containers() {
	watch_owners
	stage_deadlocks
	await_staged_deadlocks
}

test_deadlocks_older_than_locktop_are_found() {
	stage_deadlocks
	watch_owners
	await_staged_deadlocks
}

# The rows of the lock view that have the given holder, or none.
held_by() {
	echo "last_rows(\"lock\"; .waiting > 0 and .holder.comm == $1)"
}

test_an_older_chain_is_found_among_idle_threads() {
	stick idle "$LOCKLOAD" owners --idle 2000 --lock pi
	watch_owners --view lock,task,holder -v
	await_json report "($(held_by '"holder"') | one(.holder_states | shares.lock > 99))
		and ($(held_by '"sleeper"') | one(.holder_states | shares.sleeping > 99))
		and (last_rows(\"lock\"; any(.holder_stacks[].frames[]; startswith(\"owners_doze\")))
			| one(.name == \"owners_inner_lock\"))"
	stop_watch report
	assert_json report '.[-1].chains' 'one(.deadlock == false and
		[.waits[] | .comm, .holder.comm] == ["waiter", "holder", "holder", "sleeper"])'
	assert_json report 'rows("task")[].comm' '. == "waiter" or . == "holder"'
}

test_a_shared_lock_has_its_owner_in_another_process_or_namespace() {
	watch_owners --view lock
	stick stopped "$LOCKLOAD" owners --scene stopped --file stopped.lock
	stick container "$LOCKLOAD" owners --scene container --file container.lock
	await_json report "$(held_by '"holder"') | map(.holder_states // {} | shares | keys) | sort
		== [[\"sleeping\"], [\"stopped\"]]"
	stop_watch report
	assert_json report '[.[].insights[].rule]' 'all(. != "dead_owner")'
}

# await_gone COUNT: that many tasks wait for owners that are gone.
await_gone() {
	await_json report ".[-1] | any(.insights[]; .rule == \"dead_owner\")
		and (.verdict.text | startswith(\"$1 tasks wait for locks whose owners are gone\"))"
}

test_an_owner_that_is_gone_is_told_and_no_stranger_takes_its_place() {
	stick older "$LOCKLOAD" deadlock --abandon
	stick older-thread "${CONTAINED[@]}" "$LOCKLOAD" owners --scene reused-thread
	watch_owners --view lock
	stick process "$LOCKLOAD" deadlock --abandon --shared
	stick fork "$LOCKLOAD" owners --scene fork
	stick reused "${CONTAINED[@]}" "$LOCKLOAD" owners --scene reused-process
	await_gone 4
	await_json report "$(held_by null) | length == 5"
	stop_watch report
	assert_json report 'rows("lock")[]' '.holder == null and .holder_states == null'
}

# These locks pass from thread to thread.
test_owners_in_turn_have_their_states_and_causes() {
	local turns=("$LOCKLOAD" user --seconds 2 --threads 3 --place shared --file)

	make_limit quota 10000 100000
	start_trace report --class user --view lock -p $$
	spawn asleep.out "${turns[@]}" asleep --ms 30
	spawn limited.out "$ROOT/tests/lib/in-cgroup" "$limit/inner" "${turns[@]}" limited --ms 200 --busy
	spawn read.out "${turns[@]}" read --ms 100 --lock rwlock --readers 2
	reap read.out
	reap asleep.out
	reap limited.out
	stop_trace report
	assert_json report 'rows("lock"; .object | endswith("/asleep"))' \
		'one(.holder_states | shares | .sleeping > 60 and .throttled == null)'
	assert_json report 'rows("lock"; .object | endswith("/read"))' \
		'one(.holder_states | shares | .readers > 20)'
	assert_json report 'rows("lock"; .object | endswith("/limited"))' \
		"one((.holder_states | shares | .throttled > 30 and .sleeping == null) and
			.holder_causes.throttled == $(limit_cause quota 10000 100000))"
}

run_tests "$@"
