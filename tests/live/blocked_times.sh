#!/bin/bash
# SPDX-License-Identifier: MIT
# The times, types and objects of blocked tasks, in one run that is short enough for the guests.
#
# guest: 6.1
# guest: 6.12
# guest: 6.12-rt
# guest: 6.18
# guest: 7.x
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/slow_disk.sh
. "$ROOT/tests/lib/slow_disk.sh"

test_older_and_newer_sleeps_are_blocked_waits_and_lock_waits_are_not() {
	local percent=$((SLOWDOWN > 1 ? 10 : 2)) job page

	make_slow_disk
	make_uncached "$fs/older"
	make_uncached "$fs/newer"
	stop_disk
	spawn_slowed older dd if="$fs/older" of=/dev/null
	await is_in older filemap_read
	start_load older-mutex --hold
	start_load socket --lock socket --ms 500 --repeat 2 --gated

	start_watch report --class blocked --view task,lock,holder -p $$ -d 0.5
	spawn_slowed newer dd if="$fs/newer" of=/dev/null
	start_load newer-rwsem --lock rwsem --hold
	open_gate socket
	reap socket
	page='last_rows("lock"; .type == "page" and .waiting == 1) | map(.object) | sort'
	await_json report "$page == [\"$fs/newer (on $disk)\", \"$fs/older (on $disk)\"]"
	resume_disk
	reap older
	reap newer
	release older-mutex
	release newer-rwsem
	stop_watch report

	assert_json report "rows(\"task\"; .tid == $(waiter socket))" \
		"ended == 2 and (waited | near($(measured socket total); $percent))"
	assert_json report 'rows("lock"; .type == "socket") | map(.object) | unique' \
		'one(test("^TCP 127\\.0\\.0\\.1:[0-9]+ to port [0-9]+$"))'
	assert_json report "rows(\"holder\"; .tid == $(query socket 'event("ready").holder'))" \
		'sum(.contended) >= 2 and all(.uncertain)'
	for job in older-mutex newer-rwsem; do
		assert_json report "rows(\"task\"; .tid == $(waiter $job))" 'waited < 100e6'
	done
	assert_json report '.[].blocked' 'all(.comm != "waiter")'
}

run_tests "$@"
