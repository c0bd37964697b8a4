#!/bin/bash
# SPDX-License-Identifier: MIT
# A holder under a CPU limit of cgroup v1, on a kernel that throttles whole run queues.
#
# guest: 6.12 --cgroups v1
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"
# shellcheck source=tests/lib/holder_scenes.sh
. "$ROOT/tests/lib/holder_scenes.sh"

test_quotas_throttle_a_holder() {
	trace_holders
	play_quotas
	stop_trace report
	assert_expected
}

run_tests "$@"
