# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# A disk of a test's own, on which the I/O of chosen commands can be held up for any time.

# make_slow_disk: mounts ext4 at $fs, on the loop device that $disk names.
make_slow_disk() {
	local device top

	need_storage ext4
	truncate --size 64M image
	mkfs.ext4 -q -b 4096 image
	device=$(losetup --find --show image)
	defer losetup --detach "$device"
	disk=${device#/dev/} fs=$PWD/fs
	mkdir "$fs"
	mount --make-private "$device" "$fs"
	defer umount --lazy "$fs"

	if ! top=$(findmnt --noheadings --first-only --output TARGET --types cgroup --options blkio); then
		top=$(cgroup_mount)
		grep -qw io "$top/cgroup.subtree_control" || echo +io >"$top/cgroup.subtree_control" ||
			skip "it needs the io controller"
	fi
	throttle=$top/${TEST_STATE##*/}.io
	mkdir "$throttle"
	defer within 10 rmdir "$throttle"
	defer limit_disk "$throttle" "$disk" 0
}

# limit_disk DIRECTORY DISK BYTES: a limit for each second, or none for 0.
limit_disk() {
	local number limit=$3

	number=$(<"/sys/block/$2/dev")
	if [[ -e $1/io.max ]]; then
		((limit)) || limit=max
		echo "$number rbps=$limit wbps=$limit" >"$1/io.max"
	else
		echo "$number $limit" | tee "$1"/blkio.throttle.{read,write}_bps_device >/dev/null
	fi
}

stop_disk() {
	limit_disk "$throttle" "$disk" 2
}

resume_disk() {
	limit_disk "$throttle" "$disk" 0
}

# make_uncached FILE
make_uncached() {
	dd if=/dev/zero of="$1" bs=1M count=1 conv=fsync status=none
	dd if="$1" iflag=nocache count=0 status=none
}

# spawn_slowed JOB COMMAND...: only these jobs are held up.
spawn_slowed() {
	spawn "$1" "$ROOT/tests/lib/in-cgroup" "$throttle" "${@:2}"
}

# is_in JOB REGEX: the job sleeps uninterruptibly, with such a function on its stack.
# shellcheck disable=SC2154 # programs.sh has the pids.
is_in() {
	grep -q '^State:.D' "/proc/${pids[$1]}/status" && grep -qE "$2" "/proc/${pids[$1]}/stack"
}
