#!/bin/bash
# SPDX-License-Identifier: MIT
# The spinlocks of structs that are recognized by their pointers. Nothing can hold these for long,
# and storms are too slow in a guest. struct_names.sh tests the sleeping locks.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/freezing.sh
. "$ROOT/tests/lib/freezing.sh"
# shellcheck source=tests/lib/named_loads.sh
. "$ROOT/tests/lib/named_loads.sh"

test_spinlocks_of_dentries_lock_lists_eventfds_and_sockets() {
	local files

	need_cpus 2
	files=$(mktemp -d -p /dev/shm locktop-test.XXXXXX)
	defer rm -r "$files"
	trace_own
	storm_until dentry "$files/log" dentry.d_lockref ". == \"$files\""
	storm_until lock-list "$files/log" file_lock_context.flc_lock ". == \"$files/log\""
	storm_until closes "$files/db" file_lock_context.flc_lock ". == \"$files/db\""
	storm_until socket "$files/log" sock.sk_lock.slock \
		'test("^TCP 127.0.0.1:[0-9]+ to port [0-9]+$")'
	launch counter "$LOCKLOAD" storm --lock two-callers --seconds 600
	await_json report 'rows("lock"; .name == "eventfd_ctx.wqh.lock") != []'
	assert_json report 'rows("lock"; .name == "eventfd_ctx.wqh.lock")[].object' \
		". == \"lockload[${pids[counter]}] fd $(descriptor counter '*eventfd*')\""
}

test_spinlocks_of_the_log_of_xfs() {
	local of_fs

	need_cpus 2
	trace_own
	make_device xfs
	mount_at xfs
	of_fs=". == \"$fs (on ${device#/dev/})\""
	storm_until commits "$fs/log" xlog "$of_fs" xfs_cil "$of_fs"
}

run_tests "$@"
