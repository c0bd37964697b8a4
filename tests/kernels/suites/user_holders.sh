#!/bin/bash
# SPDX-License-Identifier: MIT
# The owners of user locks, which are found through the kernel's trees of ids and of mappings.
#
# guest: 6.1
# guest: 6.12
# guest: 6.18
# guest: 7.x

# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"
# shellcheck source=tests/lib/user_holders.sh
. "$ROOT/tests/lib/user_holders.sh"

test_older_and_newer_deadlocks_are_found() {
	stick older "${CONTAINED[@]}" "$LOCKLOAD" deadlock --shared
	spawn report "$LOCKTOP" --format json -d 0.5 --class user -p $$
	await_job report test -s report
	stick newer "$LOCKLOAD" deadlock
	await_deadlocks report "$CROSSED" "$CROSSED"
	stop_watch report
}

run_tests "$@"
