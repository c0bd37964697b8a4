# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# File systems of a test's own that it may freeze. They are thawed however the test ends.
# shellcheck disable=SC2154 # programs.sh has the pids.

# A frozen file system outlives its last mount, so this mounts it once more to be sure of the thaw.
discard_device() {
	local spare=$TEST_STATE/spare

	mkdir -p "$spare"
	mount "$1" "$spare"
	fsfreeze --unfreeze "$spare" || true
	umount --all-targets --lazy "$1"
	losetup --detach "$1"
}

# make_device ext4|xfs: sets $device to a loop device with an empty file system.
make_device() {
	local image=$1.image

	need_storage "$1"
	truncate --size 32M "$image"
	# XFS frowns on a size that is quick to format.
	if [[ $1 == xfs ]]; then
		mkfs.xfs -q --unsupported "$image"
	else
		mkfs.ext4 -q "$image"
	fi
	device=$(losetup --find --show "$image")
	defer discard_device "$device"
}

# mount_at DIRECTORY: mounts $device, and sets $fs.
mount_at() {
	fs=$PWD/$1
	mkdir "$fs"
	mount --make-private "$device" "$fs"
}

# Mounts ext4 at $fs. Its disk is a file in $outer, and does no writes while that is frozen.
make_nested_ext4() {
	make_device ext4
	mount_at outer
	outer=$fs
	truncate --size 16M outer/image
	mkfs.ext4 -q outer/image
	device=$(losetup --find --show outer/image)
	defer discard_device "$device"
	mount_at inner
	defer thaw_if_frozen "$outer"
}

thaw_if_frozen() {
	fsfreeze --unfreeze "$1" || true
}

is_blocked() {
	grep -qs percpu_rwsem_wait "/proc/${pids[$1]}/wchan"
}

# block JOB COMMAND...: returns once the command waits for the thaw.
block() {
	spawn "$@"
	await is_blocked "$1"
}

# start_slow_freeze: the job `freezer` waits for a write of the job `load` to $fs, and the job
# `writer` waits behind the freezer.
start_slow_freeze() {
	start_load load --lock rwsem --file "$fs/file" --hold
	spawn freezer fsfreeze --freeze "$fs"
	defer await not is_running "${pids[freezer]}"
	# shellcheck disable=SC2016
	block writer sh -c 'while :; do : >"$0/new"; done' "$fs"
}
