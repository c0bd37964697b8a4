#!/bin/bash
# SPDX-License-Identifier: MIT
# Every holder state in one trace, since locktop takes long to start in a guest.
#
# guest: 6.1
# guest: 6.12
# guest: 6.18
# guest: 7.x
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"
# shellcheck source=tests/lib/holder_scenes.sh
. "$ROOT/tests/lib/holder_scenes.sh"

deadlines[test_every_state_matches_the_holders_own_clocks]=120

test_every_state_matches_the_holders_own_clocks() {
	make_slow_disk
	trace_holders
	play_quotas
	play_changing_states
	stage_lasting_states
	sleep 3
	stop_trace report
	assert_expected
}

run_tests "$@"
