#!/bin/bash
# SPDX-License-Identifier: MIT
# Tasks that stay blocked, whether since before locktop started or not.
# shellcheck disable=SC2016 # The variables in single quotes are jq's.
#
# guest: 6.1
# guest: 6.12
# guest: 6.12-rt
# guest: 7.x

# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"
# shellcheck source=tests/kernels/scenes.sh
. "$ROOT/tests/kernels/scenes.sh"

held=(held_mutex held_read held_write)

# The module reports the age of each open wait.
is_older_than() {
	[[ $(<"/proc/scenes/$2") =~ \"length\":([0-9]+) ]] && ((BASH_REMATCH[1] > $1 * 1000000000))
}

# Waits until a report has covered an interval that began after this call.
await_fresh_report() {
	await_lines "$1" 12
}

# Keeps the reports so far, less a last line that may be unfinished.
snapshot() {
	head -n "$(wc -l <"$1")" "$1" >"$2"
}

test_waits_older_than_locktop_show_until_they_end() {
	local cgroup scene types='["mutex", "rwsem:R", "rwsem:W"]'

	cgroup=$(make_cgroup)
	for scene in "${held[@]}"; do
		hold_scene "$scene" "$(cgroup_directory "$cgroup")"
	done
	await_blocked "${held[@]/%/.1}"
	await is_older_than 2 held_write
	(cd /proc/scenes && cat "${held[@]}") >before

	start_trace report -d 0.5 --view all -v
	await_fresh_report report
	snapshot report open
	[[ $KERNEL != *-rt ]] || types='["rt-mutex", "rwlock-rt:R", "rwlock-rt:W"]'
	assert_scenes open "$(query before 'map(.waits[].length) | min') as \$age |
		check_waiting, check_blocked_before(\"$cgroup\"; $types; \$age)" "${held[@]}"

	finish_scene "${held[@]}"
	await_fresh_report report
	stop_trace report
	# The age at the start comes from the scheduler's clock, and falls short by some ticks.
	assert_scenes report 'check_ended(.seen <= .measured + (.measured | margin) and
		.seen >= .measured - 0.25e9 - (.measured | margin))' "${held[@]}"
}

test_a_task_blocked_on_no_lock_is_listed_outside_the_totals() {
	hold_scene no_lock
	hold_scene held_mutex
	await_blocked no_lock.0 held_mutex.1
	await is_older_than 5 no_lock

	"$LOCKTOP" --format json --view task --view caller --duration 0.5 >report
	assert_scenes report 'waits as [$unknown, $proven]
		| (reports("task")[0].blocked // []
			| (map(select(.tid == $unknown.tid)) | expect("no_lock.0 as blocked"; one(
				.pid == $unknown.tid and .comm == "no_lock.0" and
				.age >= 4.5e9 and .age <= $unknown.length and
				any(.frames[]; is_call_in("wait_no_lock"))))),
			  expect("no lock wait among the blocked"; all(.tid != $proven.tid))),
		  (rows("caller"; .caller | is_call_in("wait_no_lock")) | expect("no row"; . == [])),
		  (rows("task"; .tid == $unknown.tid) | expect("no row"; . == []))' \
		no_lock held_mutex
}

test_a_chain_and_a_deadlock_show_until_they_are_broken() {
	load_module
	start_trace report -d 0.5 --view all -v
	hold_scene chain
	hold_scene deadlock
	await_blocked chain.{1,2} deadlock.{0,1}
	await_fresh_report report
	snapshot report open
	assert_scenes open check_waiting chain deadlock
	assert_json open '.[-1].chains | map([.deadlock, (.waits | map([.comm, .holder.comm]))])' \
		'(.[0] | .[0] and (.[1] | sort) ==
			[["deadlock.0", "deadlock.1"], ["deadlock.1", "deadlock.0"]]) and
		.[1:] == [[false, [["chain.2", "chain.1"], ["chain.1", "chain.0"]]]]'
	assert_json open 'last_rows("holder"; .comm == "chain.0")' \
		'one(.holder_stacks[0].frames | any(startswith("hold_chain_head+")))'

	kill -KILL "${parts[deadlock.0]}"
	finish_scene chain deadlock
	await_fresh_report report
	stop_trace report
	assert_scenes report 'check_ended(.measured as $length | .seen | about($length))' \
		chain deadlock
}

run_tests "$@"
