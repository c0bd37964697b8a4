#!/bin/bash
# SPDX-License-Identifier: MIT
# Blocked tasks under lockdown, which cannot be lifted.
#
# guest: 6.1
# irreversible

# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"
# shellcheck source=tests/kernels/scenes.sh
. "$ROOT/tests/kernels/scenes.sh"

test_a_blocked_task_has_its_type_but_no_object() {
	lock_down
	trace_load "wait --lock socket --ms 500" --format json -l -Y socket
	assert_json report 'rows("lock")' \
		"one(.object == null and (.wait_total | near($(measured load total); 10)))"
}

run_tests "$@"
