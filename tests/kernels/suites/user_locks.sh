#!/bin/bash
# SPDX-License-Identifier: MIT
# User locks, whose hooks read registers and kernel structs that vary between kernels.
#
# guest: 6.1
# guest: 6.12
# guest: 6.12-rt
# guest: 6.18
# guest: 7.x
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"
# shellcheck source=tests/lib/user_locks.sh
. "$ROOT/tests/lib/user_locks.sh"

test_a_shared_mutex_is_timed_as_one_lock() {
	check_shared_lock
}

run_tests "$@"
