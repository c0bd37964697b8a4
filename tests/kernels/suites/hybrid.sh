#!/bin/bash
# SPDX-License-Identifier: MIT
# A host whose v2 tree is flat, while a v1 hierarchy holds the real groups.
#
# guest: 6.12 --cgroups hybrid
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"

test_the_hierarchy_that_distinguishes_tasks_is_used() {
	local folder=/sys/fs/cgroup/pids/tenant
	mkdir $folder
	defer within 10 rmdir $folder
	assert_status 0 "$LOCKTOP" --check
	tr -s ' \n' ' ' <out >words
	assert_match words 'Hybrid: .* the v1 pids hierarchy'
	"$LOCKTOP" --format json --lock-cgroup -L f_pos_lock -- \
		"$ROOT/tests/lib/in-cgroup" $folder "$LOCKLOAD" wait --quiet --ms 5 >report
	assert_json report 'rows("cgroup")' 'one(.cgroup == "/tenant" and .contended == 1)'
}

run_tests "$@"
