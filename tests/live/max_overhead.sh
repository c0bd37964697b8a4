#!/bin/bash
# SPDX-License-Identifier: MIT
# --max-overhead estimates the spins of a storm, and leaves everything else exact.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# check_storm LOCK: a second copy of locktop times every wait of the same storm.
check_storm() {
	local cgroup

	need_cpus 2
	cgroup=$(make_cgroup)
	start_trace exact -l -Y "$1" -G "$cgroup"
	start_trace sampled -l -Y "$1" -G "$cgroup" --max-overhead 0.5 --record sampled.zst
	in_cgroup "$cgroup" "$LOCKLOAD" storm --lock "$1" --seconds 1.5 --quiet
	stop_trace exact
	stop_trace sampled

	assert_json exact '.[].totals' '.contended > 20000 and (.estimated | not)'
	assert_json sampled '.[]' ".totals.estimated and .rows[0].estimated and
		(.totals.contended | near($(query exact '.[0].totals.contended'); 10)) and
		any(.notes[]; test(\"--max-overhead\"))"

	"$LOCKTOP" --replay sampled.zst --baseline sampled.zst -l --format json >replayed
	assert_json replayed '.[]' ".rows[0].estimated and .rows[0].baseline.estimated and
		any(.notes[]; test(\"baseline timed only\")) and
		.lost.untimed == $(query sampled '.[0].lost.untimed') and .lost.untimed > 0"
}

test_the_waits_of_a_spinlock_storm_are_estimated() {
	check_storm spinlock
}

test_the_waits_of_a_mutex_storm_are_estimated() {
	check_storm mutex
}

test_waits_within_the_budget_are_exact_and_unmarked() {
	trace_load "wait --repeat 50 --ms 1" --format json -t -Y mutex --max-overhead 1%
	assert_json report "rows(\"task\"; .tid == $(waiter load))" \
		'one(.contended == 50 and (.estimated | not))'
	assert_json report '.[]' '(.totals.estimated | not) and all(.notes[]; test("overhead") | not)'
}

test_waits_that_sleep_are_all_counted_however_frequent() {
	trace_load "wait --repeat 20000 --ms 0 --outlier-ms 500" --format json -t -Y mutex \
		--max-overhead 0.1
	assert_json report "rows(\"task\"; .tid == $(waiter load))" \
		"one(.contended == 20000 and (.wait_max | near($(measured load max); 1)))"
}

test_sleepers_still_count_after_the_slots_were_once_full() {
	local cgroup

	cgroup=$(make_cgroup)
	start_trace report -t -Y mutex -G "$cgroup" --max-sleepers 100 --max-overhead 0.1
	in_cgroup "$cgroup" "$LOCKLOAD" wait --waiters 10000 --ms 0 --quiet
	CGROUP=$cgroup run_load load --repeat 20000 --ms 0
	stop_trace report
	assert_json report '.[].lost' '.waits > 0'
	assert_json report "rows(\"task\"; .tid == $(waiter load))" 'one(.contended == 20000)'
}

test_a_storm_that_is_out_of_scope_uses_none_of_the_budget() {
	local cgroup

	need_cpus 2
	cgroup=$(make_cgroup)
	start_trace report -t -Y mutex -G "$cgroup" --max-overhead 0.1
	"$LOCKLOAD" storm --lock mutex --seconds 0.5 --quiet
	stop_trace report
	assert_json report '.[].lost' 'has("untimed") | not'
}

run_tests "$@"
