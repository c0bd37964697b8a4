#!/bin/bash
# SPDX-License-Identifier: MIT
# Blame for waits behind several holders in turn, and behind readers.
#
# guest: 6.1
# guest: 6.18
# guest: 7.x
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# trace_scene SCENE MS OPTION...
trace_scene() {
	trace_load "blame --scene $1 --ms $2" --format json --view task,holder "${@:3}"
}

test_a_wait_is_shared_among_the_holders_in_turn() {
	local ms=$((300 * SLOWDOWN))

	trace_scene relay "$ms" -Y mutex -L f_pos_lock -v
	assert_json report 'rows("holder"; .comm == "second")' "one(
		.wait_total >= ${ms}e6 and (.uncertain | not) and
		any(.holder_stacks[].frames[]; startswith(\"handle_userfault+\")))"
	assert_json report 'rows("holder"; .comm == "first")' "one(.wait_total >= ${ms}e6)"
	assert_json report '[rows("holder", "task") | [ended, waited]] + [rows("task")]' \
		'.[0] == .[1] and .[0][0] == 2 and all(.[2][]; .wait_total == .wait_max)'
}

test_a_monitor_of_smaps_is_the_probable_holder() {
	trace_scene monitor $((300 * SLOWDOWN)) -Y rwsem:W -L mmap_lock
	assert_json report 'rows("holder")[0]' '.comm == "monitor" and .uncertain'
}

test_a_reader_that_has_left_is_not_blamed() {
	local ms=$((100 * SLOWDOWN))

	trace_scene visits "$ms" -Y rwsem:W -L i_rwsem
	assert_json report "rows(\"holder\"; .wait_total > ${ms}e6 / 2)" \
		'one(.kind == "readers" and .contended == 3)'
	assert_json report 'rows("holder"; .comm == "victim")' 'length == 0'
}

test_no_short_reader_is_firmly_blamed() {
	trace_scene short-readers 0 -Y rwsem:W -L i_rwsem
	assert_json report 'rows("holder")' \
		'length > 0 and all(.tid == null or (.uncertain and .comm != "victim"))'
}

run_tests "$@"
