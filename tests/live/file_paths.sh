#!/bin/bash
# SPDX-License-Identifier: MIT
# A lock's object is a path that leads to its file now.
#
# guest: 6.1
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# Mounts a file system at $fs, in which a write holds the inode's lock.
make_file_system() {
	fs=$PWD/fs
	mkdir fs
	mount -t tmpfs --make-private test fs
	defer umount --recursive --lazy "$fs"
}

# hold FILE [COMMAND...]: starts the jobs `position` and `inode`, which wait for those locks of the
# file. The command runs each as its last arguments. The inode's lock is released now and then, since
# renaming and linking take it too.
hold() {
	spawn position "${@:2}" "$LOCKLOAD" wait --lock mutex --file "$1" --hold
	await_event position blocked
	spawn inode "${@:2}" "$LOCKLOAD" wait --lock rwsem --file "$1" --ms 50 --gap-ms 5 \
		--repeat 100000
	await_event inode ready
}

watch_both() {
	start_watch report -l -p "${pids[position]},${pids[inode]}"
}

# await_objects OBJECT: of both locks, in the newest report.
await_objects() {
	await_json report "last_rows(\"lock\"; .name | IN(\"file.f_pos_lock\", \"inode.i_rwsem\")) |
		map(.object) == [\"$1\", \"$1\"]"
}

test_a_path_follows_its_file_and_the_directories_above() {
	local new="a name that is too long to lie within the dentry itself"
	make_file_system
	mkdir fs/old
	hold fs/old/log
	watch_both
	await_objects "$fs/old/log"
	mv fs/old/log fs/old/log.1
	await_objects "$fs/old/log.1"
	mv fs/old "fs/$new"
	await_objects "$fs/$new/log.1"
	rm "fs/$new/log.1"
	await_objects "$fs/$new/log.1 (deleted)"
}

test_a_file_is_followed_after_its_last_wait_and_in_the_recording() {
	local report
	make_file_system
	start_trace report -l -L f_pos_lock --record run
	run_load rotated --file fs/log --ms 400
	mv fs/log fs/log.1
	run_load fresh --file fs/log --ms 400
	stop_trace report
	"$LOCKTOP" --replay run --format json -l -L f_pos_lock >replay
	for report in report replay; do
		assert_json $report "rows(\"lock\") | map(.object | values | select(startswith(\"$fs\")))" \
			"sort == [\"$fs/log\", \"$fs/log.1\"]"
	done
}

test_a_file_that_is_deleted_after_its_waits_says_so_and_still_matches_its_path() {
	make_file_system
	start_trace report -l -L "$fs/log"
	run_load load --file fs/log --ms 400
	# This keeps the inode from being reused before locktop reads it.
	exec 3<fs/log
	rm fs/log
	stop_trace report
	assert_json report 'rows("lock"; .name == "file.f_pos_lock")' \
		"one(.object == \"$fs/log (deleted)\")"
}

test_a_lock_stays_selected_by_a_path_that_its_file_has_left() {
	local report
	make_file_system
	start_trace report -l -L "$fs/log" --record run
	run_load rotated --file fs/log --ms 400
	mv fs/log fs/log.1
	run_load fresh --file fs/log --ms 400
	run_load other --file fs/other --ms 400
	mount -t tmpfs cover fs
	defer umount "$fs"
	stop_trace report
	"$LOCKTOP" --replay run --format json -l -L "$fs/log" >replay
	"$LOCKTOP" --replay run --format json -l -L "$fs/log" -d 0.1 >intervals
	for report in report replay intervals; do
		assert_json $report 'rows("lock"; .name == "file.f_pos_lock")' 'ended == 2'
	done
}

test_a_removed_link_gives_way_to_one_that_is_left() {
	make_file_system
	touch fs/db
	ln fs/db fs/snap
	hold fs/snap
	rm fs/snap
	watch_both
	await_objects "$fs/db"
	ln fs/db fs/last
	rm fs/db
	await_objects "$fs/last"
}

test_a_file_is_found_among_many_mounts() {
	local i
	make_file_system
	mkdir -p fs/{inner,wanted}
	mount -t tmpfs test fs/inner
	mkdir fs/inner/{other,wanted}
	# Kernels differ in the order in which they list a file system's mounts.
	for i in {1..140}; do
		echo "$fs/inner/other $fs/$i none bind,X-mount.mkdir"
		((i != 70)) || echo "$fs/inner/wanted $fs/wanted none bind"
	done >fstab
	mount --all --fstab fstab
	umount fs/inner
	hold fs/wanted/log
	watch_both
	await_objects "$fs/wanted/log"
}

test_a_copy_of_our_mount_namespace_has_our_paths() {
	make_file_system
	hold "$fs/log" unshare --mount
	watch_both
	await_objects "$fs/log"
}

test_a_path_that_only_a_container_sees_says_whose_it_is() {
	mkdir private
	# shellcheck disable=SC2016
	spawn container unshare --mount sh -ec \
		'mount -t tmpfs test private; printf box >/proc/$$/comm; echo ready; sleep 600; :'
	await_job container test -s container
	hold "$PWD/private/log" nsenter --mount --target "${pids[container]}"
	watch_both
	await_objects "box[${pids[container]}]:$PWD/private/log"
}

test_a_path_that_only_a_container_sees_is_selected_without_its_process() {
	local path
	mkdir private
	for path in "$PWD/private/log" "elsewhere:$PWD/private/log"; do
		# shellcheck disable=SC2016
		"$LOCKTOP" --format json -l -L "$path" --output report -- unshare --mount sh -ec \
			'mount -t tmpfs test private; "$0" wait --ms 400 --file private/log' "$LOCKLOAD"
		assert_json report 'rows("lock"; .name == "file.f_pos_lock")' 'ended == 1'
	done
}

test_a_path_is_not_taken_from_a_chrooted_process() {
	mkdir private jail
	spawn container unshare --mount sh -ec 'mount --rbind / jail; mount -t tmpfs test private
		exec chroot jail sh -c "echo ready; exec sleep 600"'
	await_job container test -s container
	hold "$PWD/private/log" nsenter --mount --target "${pids[container]}"
	watch_both
	await_objects "lockload[${pids[position]}]:$PWD/private/log"
}

test_a_path_is_found_in_a_namespace_that_has_no_main_thread() {
	local container
	mkdir private
	spawn container unshare --mount sh -ec 'mount -t tmpfs test private; echo ready; exec sleep 600'
	await_job container test -s container
	container=/proc/${pids[container]}
	start_load load --file "$container/root$PWD/private/log" --waiter-mounts "$container/ns/mnt" --hold
	await_event load blocked
	signal container KILL
	start_watch report -l -p "${pids[load]}"
	await_json report "rows(\"lock\") |
		any(.object | values | sub(\"[0-9]+\"; \"\") == \"waiter[]:$PWD/private/log\")"
}

test_a_path_changes_with_the_mounts() {
	make_file_system
	mkdir -p fs/{first,second,alias}
	mount -t tmpfs test fs/first
	mkdir fs/first/logs
	hold fs/first/logs/log
	watch_both
	await_objects "$fs/first/logs/log"
	mount --move fs/first fs/second
	await_objects "$fs/second/logs/log"
	mount --bind fs/second/logs fs/alias
	mount -t tmpfs cover fs/second/logs
	await_objects "$fs/alias/log"
	umount fs/alias
	await_objects "tmpfs:/logs/log (unreachable)"
}

test_the_demo_has_paths_for_its_directories() {
	spawn report "$LOCKLOAD" demo "$LOCKTOP" --format json -l -d 0.2
	await_json report 'rows("lock") | map(.object | values | sub("\\[\\d+]"; "")) |
		any(. == "demo-mail:/tmp/spool") and any(. == "demo-backup:/tmp/old")'
}

run_tests "$@"
