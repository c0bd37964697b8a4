#!/bin/bash
# SPDX-License-Identifier: MIT
# The frames that --user-stacks adds.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/waiter.sh
. "$ROOT/tests/lib/waiter.sh"

test_user_stacks_have_the_programs_functions_and_the_librarys() {
	CGROUP=$(make_cgroup)
	start_watch report -v --user-stacks -Y mutex -G "$CGROUP"
	start_load load --hold
	await_json report 'last_rows("caller"; (.caller | is_seek) and .waiting == 1)[0].stacks[0] |
		any(.frames[]; test("lseek.*\\(libc\\.so\\.6\\)$"))'
}

test_programs_at_the_same_addresses_have_their_own_names() {
	build_waiter one
	build_waiter two
	watch_waiters
	hold_lock
	start_waiter first ./one wait
	start_waiter second ./two wait
	await_stack 'one_waits \(one\);main \(one\)'
	await_stack 'two_waits \(two\);main \(two\)'
}

# is_waiting PID
is_waiting() {
	grep -qE -- "-> FLOCK +ADVISORY +WRITE +$1 " /proc/locks
}

runs() {
	[[ $(readlink "/proc/${pids[$1]}/exe") == "$PWD/$2" ]]
}

test_frames_are_never_named_from_the_next_program() {
	build_waiter one
	build_waiter two
	watch_waiters --record run
	hold_lock
	# The first program waits, gets the lock and runs the second before locktop can look.
	signal report STOP
	start_waiter waiter ./one wait ./two wait
	await is_waiting "${pids[waiter]}"
	release_lock
	await runs waiter two
	signal report CONT
	await_stack 'two_waits \(two\)'
	stop_watch report
	"$LOCKTOP" --replay run --class file --format json -v --view task >tasks
	assert_json tasks 'rows("task"; .comm == "one")[].stacks[].frames' \
		'any(test("^[0-9a-f]+$")) and all(test("two|libc") | not)'
}

has_named_paths() {
	(($(sed -nE 's/.*;main \(app\)((;(branch|left|right) \(app\))+);poll_own_lock.*/\1/p' report |
		sort -u | wc -l) == $1))
}

test_all_of_1500_call_paths_are_named() {
	build_waiter app
	spawn report "$LOCKTOP" --format folded -d 0.2 --user-stacks --all-stacks --class file \
		-M 4096 -- ./app paths 1500
	await_job report has_named_paths 1500
}

test_a_perf_map_is_read_in_the_processes_own_namespaces() {
	build_waiter app
	watch_waiters
	hold_lock
	start_waiter waiter unshare --pid --fork --mount \
		sh -ec 'mount -t tmpfs none /tmp; exec ./app jit'
	await_stack 'app_waits \(app\);JS:hotLoop \(JIT\);wait_in_compiled_code \(app\)'
}

test_a_hung_mount_costs_only_the_names_of_its_process() {
	[[ -c /dev/fuse ]] || skip "it needs /dev/fuse"
	build_waiter one
	build_waiter two
	watch_waiters
	hold_lock
	# Nobody serves this file system, on which the perf map would be.
	start_waiter stuck unshare --mount sh -ec 'exec 4<>/dev/fuse
		mount -i -t fuse -o fd=4,rootmode=40000,user_id=0,group_id=0 stuck /tmp
		NO_PERF_MAP=1 exec ./one jit'
	await_json report '.[-1].notes // [] | any(test("reads user stacks gave no answer"))'
	start_waiter healthy ./two wait
	await_stack 'two_waits \(two\);main \(two\)'
}

test_names_need_no_proc_of_locktops_pid_namespace() {
	build_waiter app
	hold_lock
	spawn report unshare --pid --fork "$LOCKTOP" --format json -d 0.1 -v --user-stacks \
		--class file -- ./app wait
	await_stack 'app_waits \(app\);main \(app\)'
}

test_a_user_with_the_capabilities_gets_the_names_of_own_programs() {
	local capabilities=-all,+bpf,+perfmon,+syslog

	build_waiter app
	hold_lock
	cp "$LOCKTOP" locktop
	chmod a+rx .. . app locktop lock
	spawn report setpriv --reuid 65534 --regid 65534 --clear-groups --inh-caps "$capabilities" \
		--ambient-caps "$capabilities" ./locktop --format json -d 0.1 -v --user-stacks \
		--class file -- ./app wait
	await_stack 'app_waits \(app\);main \(app\)'
}

test_a_file_system_can_be_unmounted_once_its_program_has_gone() {
	mkdir disk
	mount -t tmpfs none disk
	defer sh -c "! mountpoint -q '$PWD/disk' || umount --lazy '$PWD/disk'"
	(cd disk && build_waiter app)
	watch_waiters
	hold_lock
	start_waiter waiter disk/app wait
	await_stack 'app_waits \(app\)'
	release_lock
	reap waiter
	await umount disk
}

run_tests "$@"
