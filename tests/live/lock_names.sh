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
	CGROUP=$(make_cgroup)
	start_trace report -l -d 0.2 -G "$CGROUP"
	start_load inode --lock rwsem --file "$files/wal.log" --hold
	start_load position --lock mutex --file "$files/access.log" --hold
	start_load memory --lock mmap --hold
	await_json report "last_rows(\"lock\"; .waiting == 1) | map([.name, .object]) | sort == [
		[\"file.f_pos_lock\", \"$files/access.log\"],
		[\"inode.i_rwsem\", \"$files/wal.log\"],
		[\"mm_struct.mmap_lock\", \"lockload[${pids[memory]}]\"]]"
}

# assert_one_row NAME OBJECT: that process has such a lock, and its address has no other row.
assert_one_row() {
	assert_json report "rows(\"lock\"; .name == \"$1\") | group_by(.address) |
		map(select(any(.object == \"$2\")))" 'one(length == 1)'
}

test_a_lock_has_one_row_whoever_waits_and_across_exec() {
	need_cpus 2
	cp "$LOCKLOAD" successor
	# Another process waits first, and the lock's own process exits before the report.
	# shellcheck disable=SC2016
	trace_script 'mkfifo go
		sh -c "read _ <go; exec ./successor storm --lock signal --seconds 0.3" &
		"$0" storm --lock signal --target $! --seconds 0.3 --quiet
		echo >go
		"$0" storm --lock signal --target $! --seconds 0.2 --quiet
		wait' --format json -l
	assert_one_row sighand_struct.siglock "successor[$(measured load pid)]"
}

test_a_lock_of_an_older_process_names_it_when_only_others_wait() {
	need_cpus 2
	spawn target sleep 600
	trace_load "storm --lock signal --target ${pids[target]} --seconds 0.3" --format json -l
	assert_one_row sighand_struct.siglock "sleep[${pids[target]}]"
}

test_a_descriptor_table_that_two_processes_share_has_one_row() {
	need_cpus 2
	trace_load "storm --lock spinlock --twin --seconds 0.5" --format json -l
	assert_one_row files_struct.file_lock "lockload[$(measured load pid)]"
}

test_successive_processes_at_one_address_have_a_row_each() {
	need_cpus 2
	# shellcheck disable=SC2016
	trace_script 'for _ in $(seq 30); do
			sleep 600 &
			echo $!
			"$0" storm --lock signal --target $! --seconds 0.05 --quiet
			kill $!
			wait
		done' --format json -l
	assert_json report 'rows("lock"; .name == "sighand_struct.siglock")' "
		map(select(.object | values | startswith(\"sleep[\"))) |
		(map(.object[6:-1] | tonumber) | length == (unique | length) and
			. - $(query load .) == []) and (map(.address) | unique | length) < length"
}

test_a_renamed_process_has_its_new_name_in_its_locks() {
	need_cpus 2
	mkfifo go
	spawn target sh -c 'read _ <go; printf renamed >/proc/$$/comm; sleep 600; :'
	spawn storm "$LOCKLOAD" storm --lock signal --target "${pids[target]}" --seconds 600
	start_watch report -l -p "${pids[storm]}"
	await_json report "last_rows(\"lock\"; .object == \"sh[${pids[target]}]\") != []"
	echo 1<>go
	await_json report "last_rows(\"lock\"; .object == \"renamed[${pids[target]}]\") != []"
}

run_tests "$@"
