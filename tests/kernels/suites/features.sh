#!/bin/bash
# SPDX-License-Identifier: MIT
# Every optional program loads on every kernel. A refused one would only cost its feature.
#
# guest: 6.1
# guest: 6.12
# guest: 6.12-rt
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"

test_check_finds_every_feature() {
	local feature
	assert_status 0 "$LOCKTOP" --check
	for feature in symbols cgroups 'new cgroups' modules 'lock names' 'blocked tasks'; do
		assert_match out "^$feature +ok "
	done
	refute_match out refused
}

run_tests "$@"
