#!/bin/bash
# SPDX-License-Identifier: MIT
# -G under lockdown, where the BPF programs cannot read the names of cgroups.
#
# guest: 6.1
# guest: 6.12
# irreversible

# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"
# shellcheck source=tests/kernels/scenes.sh
. "$ROOT/tests/kernels/scenes.sh"

# wait_in NAME COUNT
wait_in() {
	in_cgroup "$(make_cgroup "$1")" "$LOCKLOAD" wait --quiet --ms 20 --repeat "$2"
}

test_a_scope_covers_a_cgroup_that_is_made_again() {
	local service
	lock_down
	service=$(make_cgroup slice/café.service)
	start_trace report --lock-cgroup -Y mutex -G "$service"
	remove_cgroup "${service%/*}"
	wait_in slice/café.service 3
	wait_in slice/other.service 1
	stop_trace report
	assert_json report 'rows("cgroup")' "one(.cgroup == \"$service\" and .contended >= 3)"
}

test_a_name_with_the_same_hash_gives_a_note() {
	lock_down
	make_cgroup web-ba >/dev/null
	start_trace report -G "$(make_cgroup web-al)"
	stop_trace report
	assert_json report '.[0].notes' 'any(test("web-ba cannot be told from .*web-al"))'
}

run_tests "$@"
