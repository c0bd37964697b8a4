#!/bin/bash
# SPDX-License-Identifier: MIT
# Locks have names, and the objects that they belong to.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# Makes $files a folder in memory, where a write holds the inode's lock whatever /tmp is.
make_files() {
	files=$(mktemp -d -p /dev/shm locktop-test.XXXXXX)
	defer rm -r "$files"
}

test_file_and_memory_locks_have_names_and_objects() {
	[[ -c /dev/fuse ]] || skip "it needs /dev/fuse"
	make_files
	start_trace report -l -d 0.2
	start_load inode --lock rwsem --file "$files/wal.log" --hold
	start_load position --lock mutex --file "$files/access.log" --hold
	start_load memory --lock mmap --hold
	await_json report "last_rows(\"lock\"; .waiting == 1) | map([.name, .object]) | sort == [
		[\"file.f_pos_lock\", \"$files/access.log\"],
		[\"inode.i_rwsem\", \"$files/wal.log\"],
		[\"mm_struct.mmap_lock\", \"lockload[${pids[memory]}]\"]]"
}

run_tests "$@"
