#!/bin/bash
# SPDX-License-Identifier: MIT
# What holders are doing, and why. A result is followed by each state's worst error, in points.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/holder_scenes.sh
. "$ROOT/tests/lib/holder_scenes.sh"

test_quotas_throttle_a_holder() {
	trace_holders
	play_quotas
	stop_trace report
	assert_expected
}

test_changing_states_match_the_holders_own_clocks() {
	make_slow_disk
	trace_holders
	play_changing_states
	stop_trace report
	assert_expected
}

test_lasting_states_are_told_apart_in_older_waits() {
	make_slow_disk
	stage_lasting_states
	"$LOCKTOP" --format json --class kernel,file --view lock -E 200 -p $$ --duration 3 >report
	assert_expected
}

run_tests "$@"
