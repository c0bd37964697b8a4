#!/bin/bash
# SPDX-License-Identifier: MIT
# The holder view blames the task that made others wait.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

test_a_culprit_that_hardly_waits_comes_first_with_its_cgroup_and_stack() {
	local top victims culprits
	top=$(make_cgroup)
	victims=$(make_threaded_cgroup victims) culprits=$(make_threaded_cgroup culprits)
	start_trace report --view holder,cgroup -v -G "$victims"
	CGROUP=$top run_load load --lock rwsem --waiters 3 --repeat 2 --ms $((400 * SLOWDOWN)) \
		--holder-name backup --holder-cgroup "$(cgroup_directory "$culprits")" \
		--waiter-cgroup "$(cgroup_directory "$victims")"
	stop_trace report
	assert_json report 'rows("cgroup") | map(.cgroup)' ". == [\"$victims\"]"
	assert_json report 'rows("holder")' "(.[0].wait_total >= 0.95 * waited) and (.[0] |
		.tid == $(query load 'event("ready").holder') and .comm == \"backup\" and
		.cgroup == \"$culprits\" and (.uncertain | not) and
		(.holder_stacks[0].frames | any(startswith(\"handle_userfault+\"))))"
}

test_a_reader_that_is_stuck_is_a_guess_and_has_a_stack() {
	[[ -c /dev/fuse ]] || skip "it needs /dev/fuse"
	trace_load "wait --lock mmap --ms $((400 * SLOWDOWN))" --format json --view holder -v -Y rwsem:W
	assert_json report 'rows("holder")[0]' '.comm == "holder" and .uncertain and
		.wait_max >= 400e6 and any(.holder_stacks[].frames[]; test("madvise"))'
}

run_tests "$@"
