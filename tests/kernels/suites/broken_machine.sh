#!/bin/bash
# SPDX-License-Identifier: MIT
# A machine that lacks something, or is stuck on a lock that locktop's own reading would take.
#
# guest: 6.12

# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"
# shellcheck source=tests/kernels/scenes.sh
. "$ROOT/tests/kernels/scenes.sh"

# with_mount SOURCE TARGET COMMAND...
with_mount() {
	# shellcheck disable=SC2016
	unshare --mount sh -c 'mount --bind "$1" "$2" && shift 2 && exec "$@"' sh "$@"
}

# assert_explained REGEX LAUNCHER...: a start fails with a short message, and --check agrees.
assert_explained() {
	assert_status 1 "${@:2}" "$LOCKTOP" -b --duration 0.1
	assert_match err "$1"
	refute_match err 'libbpf:|PROG LOAD LOG'
	refute_match out .
	(($(wc -l <err) <= 5)) || fail "the message is not short"

	assert_status 1 "${@:2}" "$LOCKTOP" --check
	assert_match out "$1"
}

test_a_kernel_without_btf_is_explained() {
	mkdir empty
	assert_explained CONFIG_DEBUG_INFO_BTF with_mount empty /sys/kernel/btf
}

test_a_kernel_without_the_tracepoints_is_explained() {
	LC_ALL=C sed 's/contention_\(begin\|end\)/contentiom_\1/g' /sys/kernel/btf/vmlinux >btf
	assert_explained '5\.19' with_mount btf /sys/kernel/btf/vmlinux
}

screen_differs_from() {
	[[ $(term_text) != "$1" ]]
}

# assert_usable JOB OPTION...: the job is blocked, and locktop says so, refreshes and quits.
assert_usable() {
	local victim=${pids[$1]}

	await is_uninterruptible "$victim"
	assert_status 0 timeout -s KILL $((15 * SLOWDOWN)) \
		"$LOCKTOP" --format json --view all -d 0.2 -n 3 "${@:2}"
	assert_json out "rows(\"task\"; .tid == $victim and .waiting == 1)" 'length == 3'

	term_start 100 30 "$LOCKTOP" "${@:2}"
	await_screen Callers
	term_keys 2
	await_screen "$victim"
	await screen_differs_from "$(term_text)"
	term_keys q
	term_reap 0
	is_uninterruptible "$victim" || fail "the machine did not stay stuck"
}

kernfs_rwsem_offset() {
	{ bpftool btf dump file /sys/kernel/btf/vmlinux || true; } |
		awk -F = '/^\t.kernfs_rwsem. / { print $NF / 8; exit }'
}

test_it_works_while_cgroupfs_is_stuck() {
	load_module
	echo "0x$(symbol_address cgroup_mutex)" >/sys/module/scenes/parameters/cgroup_mutex_address
	kernfs_rwsem_offset >/sys/module/scenes/parameters/kernfs_rwsem_offset
	hold_scene cgroupfs
	await has_reached cgroupfs.0 holding
	spawn victim ls /sys/fs/cgroup
	await grep -q kernfs "/proc/${pids[victim]}/stack"
	assert_usable victim
}

test_it_works_while_an_mmap_lock_is_stuck() {
	local holder

	hold_scene mmap_lock
	holder=${parts[mmap_lock.0]}
	await has_reached mmap_lock.0 holding
	spawn victim cat "/proc/$holder/cmdline"
	await grep -q cmdline_read "/proc/${pids[victim]}/stack"
	assert_usable victim -p "$holder,${pids[victim]}"
}

# The kernel changes these two by itself.
settings() {
	find /proc/sys/{kernel,net/core} -type f -perm -u=rw \
		! -name ns_last_pid ! -name perf_event_max_sample_rate -exec grep -a '' {} +
	cat /proc/self/mountinfo
}

test_no_sysctl_or_mount_is_changed() {
	settings >before
	assert_match before kptr_restrict
	start_trace report --view all -v
	settings >during
	stop_trace report
	settings >after
	diff before during
	diff before after
}

test_a_task_that_takes_its_own_lock_is_a_deadlock() {
	hold_scene relock
	await_blocked relock.0
	"$LOCKTOP" --format json --duration 1 >report
	kill -KILL "${parts[relock.0]}"
	assert_json report '.[0].chains' \
		'one(.deadlock and (.waits | one(.comm == "relock.0" and .holder.comm == "relock.0")))'
}

run_tests "$@"
