#!/bin/bash
# SPDX-License-Identifier: MIT
# Holders of spinlocks, which are known only if the kernel traces releases.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

test_spinlock_holders_are_unknown_without_the_option() {
	need_cpus 2
	trace_load "storm --lock two-callers" --format json --view holder -Y spinlock
	assert_json report 'rows("holder")' 'one(.kind == "unknown")'
}

test_spinlock_holders_are_guessed_with_stacks_that_start_at_the_user_of_the_lock() {
	need_cpus 2
	grep -qa btf_trace_contended_release /sys/kernel/btf/vmlinux ||
		skip "it needs the tracepoint contended_release"
	trace_load "storm --lock two-callers" --format json -o -v -Y spinlock
	assert_json report 'rows("holder"; .comm == "storm")' \
		'length > 0 and all(.uncertain) and
		any(.[].holder_stacks[].frames[0]; test("^eventfd_(read|write)")) and
		all(.[].holder_stacks[].frames[0]; test("spin_unlock") | not)'
}

run_tests "$@"
