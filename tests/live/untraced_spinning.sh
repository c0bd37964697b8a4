#!/bin/bash
# SPDX-License-Identifier: MIT
# The spinning for an rwsem that no tracepoint shows, which --frequency estimates for each lock.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# The row of the load's lock, with the time that the profile found in the code that spins for it.
# shellcheck disable=SC2016
readonly ROW='(.[0].hotspots.functions | sum(select(.function == "rwsem_spin_on_owner").time)) as $spun
	| rows("lock"; .name == "inode.i_rwsem") | max_by(.wait_total) + {$spun}'

profile_spin() {
	need_cpus 2
	trace_urgent_load "spin $1" --format json -l --frequency 997 "${@:2}"
}

# While two threads write in turn, one of them is always waiting, whether that is traced or not.
test_spinning_before_a_wait_goes_to_its_lock() {
	local elapsed

	profile_spin "--seconds 2" --record run
	elapsed=$(measured load elapsed)
	assert_json report "$ROW" ".untraced_spin > .spun / 4 and .spun > 0 and
		.untraced_spin < 1.5 * $elapsed and .wait_total + .untraced_spin > $elapsed / 2"
	remark "$(query report "$ROW | (.wait_total + .untraced_spin) * 100 / $elapsed | round")% of the load's time"

	"$LOCKTOP" --replay run --format json -l >replayed
	assert_json replayed "$ROW" ".untraced_spin == $(query report "$ROW | .untraced_spin")"
}

test_spinning_within_a_wait_is_not_counted_again() {
	profile_spin --queued
	assert_json report "$ROW" '.contended > 0 and (.untraced_spin // 0) < .spun / 4 + 5e6'
	remark "$(query report "$ROW | .spun / 1e6 | round") ms of spinning"
}

run_tests "$@"
