#!/bin/bash
# SPDX-License-Identifier: MIT
# Holders of spinlocks, which only a kernel that traces releases can tell.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

test_spinlock_holders_are_guessed_only_with_the_option() {
	need_cpus 2
	trace_load "storm --lock two-callers" --format json --view holder -Y spinlock
	assert_json report 'rows("holder")' 'one(.kind == "unknown")'

	trace_load "storm --lock two-callers" --format json -o -v -Y spinlock
	if grep -qa btf_trace_contended_release /sys/kernel/btf/vmlinux; then
		assert_json report 'rows("holder"; .comm == "storm")' \
			'length > 0 and all(.uncertain) and
			any(.[].holder_stacks[].frames[]; test("^eventfd_(read|write)"))'
	else
		assert_json report 'rows("holder")' 'one(.kind == "unknown")'
	fi
}

run_tests "$@"
