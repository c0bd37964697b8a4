#!/bin/bash
# SPDX-License-Identifier: MIT
# File locks on kernels whose structs and tracepoints differ from the host's.
#
# guest: 6.1
# guest: 6.12
# guest: 6.12-rt
# guest: 6.18
# guest: 7.x

# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"
# shellcheck source=tests/lib/file_locks.sh
. "$ROOT/tests/lib/file_locks.sh"

test_each_kind_has_its_time_file_range_and_holder() {
	check_each_kind 10
}

test_older_waits_are_found() {
	check_older_waits
}

run_tests "$@"
