#!/bin/bash
# SPDX-License-Identifier: MIT
# Optional features, which all tested kernels support, each through different internals.
#
# guest: 6.1
# guest: 6.12
# guest: 6.12-rt
# guest: 7.x
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"
# shellcheck source=tests/kernels/scenes.sh
. "$ROOT/tests/kernels/scenes.sh"

test_file_and_memory_locks_have_names_and_objects() {
	local holder inner=
	[[ $KERNEL != *-rt ]] || inner=.rwbase.rtmutex
	start_trace report -l -d 1
	start_load inode --lock rwsem --file /dev/shm/wal.log --hold
	start_load position --lock mutex --file /dev/shm/access.log --hold
	hold_scene mmap_lock
	holder=${parts[mmap_lock.0]}
	await has_reached mmap_lock.0 holding
	spawn victim cat "/proc/$holder/cmdline"
	await is_uninterruptible "${pids[victim]}"
	await_lines report 2
	assert_json report 'last_rows("lock"; .waiting == 1) | map([.name, .object]) | sort' ". == [
		[\"file.f_pos_lock\", \"/dev/shm/access.log\"],
		[\"inode.i_rwsem$inner\", \"/dev/shm/wal.log\"],
		[\"mm_struct.mmap_lock\", \"mmap_lock.0[$holder]\"]]"
}

test_check_finds_every_feature() {
	local feature
	assert_status 0 "$LOCKTOP" --check --frequency 99
	for feature in symbols cgroups 'new cgroups' modules 'lock names' 'blocked tasks' \
		'holder states'; do
		assert_match out "^$feature +ok "
	done
	refute_match out refused
}

# The verifier's work decides how long a start takes, and it gives up at a million steps.
test_every_program_is_quick_to_verify() {
	start_trace report -o -C 0 -Y spinlock,mutex,rt-mutex,rwsem --max-stack 96 --user-stacks \
		--frequency 99
	descriptor_info "${pids[report]}" | awk '$1 == "verified_insns:" { print $2 }' >steps
	assert_json steps max '. > 1000 and . < 50000'
	start_trace capped -C 0 --max-stack 96 --user-stacks --max-overhead 1
	descriptor_info "${pids[capped]}" | awk '$1 == "verified_insns:" { print $2 }' >steps
	assert_json steps max '. > 1000 and . < 50000'
}

run_tests "$@"
