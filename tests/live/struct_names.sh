#!/bin/bash
# SPDX-License-Identifier: MIT
# Locks in structs that are recognized by their pointers have a name and an object. The guest has
# ext4 and XFS as modules.
#
# guest: 6.1
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/freezing.sh
. "$ROOT/tests/lib/freezing.sh"
# shellcheck source=tests/lib/named_loads.sh
. "$ROOT/tests/lib/named_loads.sh"

readonly EXT4_IOC_CHECKPOINT=0x4004662b

# inode JOB PATTERN: the inode number of that descriptor.
inode() {
	stat -L -c %i "/proc/${pids[$1]}/fd/$(descriptor "$@")"
}

# One waiter for the pipe and one for epoll have no descriptor for it in their calls.
test_pipes_epoll_and_unix_sockets_have_one_row_for_all_waiters() {
	local kind expected

	trace_own
	for kind in pipe epoll unix; do
		start_load $kind --lock $kind --waiters 2 --hold
	done
	expected="last_rows(\"lock\"; .waiting > 0) | map([.name, .object, .waiting]) | sort == [
		[\"eventpoll.mtx\", \"lockload[${pids[epoll]}] fd $(descriptor epoll '*eventpoll*')\", 2],
		[\"pipe_inode_info.mutex\", \"pipefs:[$(inode pipe 'pipe:*')]\", 2],
		[\"unix_sock.iolock\", \"sockfs:[$(inode unix 'socket:*')]\", 2]]"
	await_json report "$expected"
	stop_trace report

	# Now the waits are older than locktop.
	assert_status 0 "$LOCKTOP" --format json -l --duration 0.2 --class kernel -G "$CGROUP"
	assert_json out . "$expected"
}

test_successive_pipes_at_one_address_have_a_row_each() {
	# shellcheck disable=SC2016
	trace_script 'exec taskset -c 0 "$0" wait --lock pipe --file unused --distinct --repeat 40 \
		--ms 2' --format json -l -L pipe_inode_info.mutex -Y mutex
	assert_json report 'rows("lock")' 'length == 40 and all(.contended == 1) and
		(map(.address) | unique | length) < 40 and
		(map(.object | values) | length == (unique | length))'
}

# In a guest, the module of ext4 is older than locktop, and that of XFS is newer.
test_locks_of_ext4_and_xfs() {
	local of_fs

	need_cpus 2
	need_storage xfs
	[[ -z ${STORAGE_MODULES:-} ]] || await rmmod xfs
	trace_own
	[[ -z ${STORAGE_MODULES:-} ]] || insmod "$STORAGE_MODULES"/*-xfs.ko
	make_device ext4
	mount_at ext4
	storm_until attributes "$fs/log" ext4_inode_info.xattr_sem ". == \"$fs/log\""
	storm_until commits "$fs/log" ext4_sb_info ". == \"$fs (on ${device#/dev/})\""

	make_device xfs
	mount_at xfs
	of_fs=". == \"$fs (on ${device#/dev/})\""
	storm_until attributes "$fs/log" xfs_inode.i_lock ". == \"$fs/log\""
	storm_until commits "$fs/log" 'xfs_buf.b_sema$' "$of_fs"
}

# is_in JOB REGEX: such a function is on its stack.
is_in() {
	grep -qs "$2" "/proc/${pids[$1]}/stack"
}

# await_waiting OBJECT NAME...: these locks and no others have a waiter.
await_waiting() {
	await_json report "last_rows(\"lock\"; .waiting > 0) | all(.object == \"$1\") and
		(map(.name) | sort | join(\" \") == \"${*:2}\")"
}

# flush_journal JOB: it holds j_barrier until the journal is on the disk.
flush_journal() {
	# shellcheck disable=SC2016
	launch "$1" perl -e 'open FILE, $ARGV[0]; ioctl FILE, hex $ARGV[1], $_ = pack "L", 0 or die $!' \
		"$fs/file" $EXT4_IOC_CHECKPOINT
}

test_a_superblock_and_its_journal_name_the_mount_and_the_device() {
	local job

	trace_own
	make_nested_ext4
	echo data >"$fs/file"
	fsfreeze --freeze "$outer"

	flush_journal first
	await is_in first jbd2_journal_flush
	flush_journal second
	launch syncer sync --file-system "$fs"
	await is_in syncer sync_filesystem
	launch remount mount -o remount,noatime "$fs"
	await_waiting "$fs (on ${device#/dev/})" journal_s.j_barrier super_block.s_umount

	fsfreeze --unfreeze "$outer"
	for job in first second syncer remount; do
		reap $job
	done

	stop_trace report

	# An unmount has let go of the root directory, and has no mount left.
	echo more >>"$fs/file"
	fsfreeze --freeze "$outer"
	launch unmount umount "$fs"
	await is_in unmount generic_shutdown_super
	launch flush blockdev --flushbufs "$device"
	await is_in flush 'get_super\|super_lock'
	assert_status 0 "$LOCKTOP" --format json -l --duration 0.2 --class kernel -G "$CGROUP"
	assert_json out 'rows("lock"; .waiting > 0) | map([.name, .object])' \
		". == [[\"super_block.s_umount\", \"${device#/dev/}\"]]"
	fsfreeze --unfreeze "$outer"
	reap unmount
	reap flush
}

run_tests "$@"
