#!/bin/bash
# SPDX-License-Identifier: MIT
# A class that is neither reported nor recorded has no program attached.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# The hooks for kernel locks, and those that keep names right.
readonly BASIC='^on_(lock_(begin|end)|cgroup_.*|task_rename|(fork|exec)_link|module_.*|cpu_hotplug)$'

# list_extra OPTION...: writes the other programs that a run attaches to the file `extra`.
list_extra() {
	local id

	spawn report "$LOCKTOP" -d 0.1 "$@"
	await_job report test -s report
	descriptor_info "${pids[report]}" | awk '$1 == "pos:" { is_hook = 0 }
		$1 == "link_type:" { is_hook = $2 ~ /^(raw_tracepoint|tracing|perf)/ }
		$1 == "prog_id:" && is_hook { print $2 }' >ids
	while read -r id; do
		bpftool --json prog show id "$id" | jq -r .name
	done <ids >attached
	stop_watch report
	assert_match attached '^on_lock_begin$'
	grep -vE "$BASIC" attached >extra || true
}

test_kernel_locks_alone_attach_nothing_of_other_classes() {
	list_extra -b --class kernel
	refute_match extra .
	list_extra --format json
	refute_match extra .
}

test_each_other_class_attaches_its_own_programs() {
	list_extra --format json --class kernel,file
	assert_match extra '^on_flock$'
	refute_match extra '^on_switch$'
	list_extra --format json --class kernel,blocked
	assert_match extra '^on_switch$'
	refute_match extra '^on_flock$'
	list_extra --format json --class kernel,user
	assert_match extra '^on_user_switch$'
	refute_match extra '^on_flock$'
}

run_tests "$@"
