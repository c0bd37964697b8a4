#!/bin/bash
# SPDX-License-Identifier: MIT
# A file system that the device mapper froze is not for fsfreeze to thaw.
#
# guest: 6.12
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"

test_a_suspended_device_is_named_as_such_and_gets_no_command() {
	local device

	export DM_DISABLE_UDEV=1
	need_storage ext4
	truncate --size 16M image
	mkfs.ext4 -q image
	device=$(losetup --find --show image)
	defer losetup --detach "$device"
	dmsetup create volume --table "0 $(blockdev --getsz "$device") linear $device 0"
	defer dmsetup remove --noudevsync --deferred volume
	mkdir fs
	mount /dev/mapper/volume fs
	defer umount --lazy "$PWD/fs"
	dmsetup suspend volume
	defer dmsetup resume --noudevsync volume

	spawn writer mkdir fs/new
	await grep -q percpu_rwsem_wait "/proc/${pids[writer]}/wchan"
	assert_status 0 "$LOCKTOP" --format json -l -p "${pids[writer]}" --duration 0.2
	assert_json out 'rows("lock")' "one(.name == \"suspended file system\" and .object == \"$PWD/fs\")"
	refute_match out fsfreeze
}

run_tests "$@"
