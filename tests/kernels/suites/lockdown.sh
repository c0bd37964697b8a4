#!/bin/bash
# SPDX-License-Identifier: MIT
# locktop under lockdown, which cannot be lifted.
#
# guest: 6.1
# guest: 6.12
# guest: 6.12-rt
# guest: 7.x
# irreversible

# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"
# shellcheck source=tests/kernels/scenes.sh
. "$ROOT/tests/kernels/scenes.sh"

test_waits_are_traced_under_confidentiality() {
	lock_down

	start_trace report --view all
	play_scene mutex_sleep
	stop_trace report
	assert_scenes report check_names_and_times mutex_sleep

	"$LOCKTOP" --check --user-stacks >out
	assert_match out '[Ll]ockdown'
	assert_match out '^file locks +missing'
	assert_match out '^user stacks +missing'
}

run_tests "$@"
