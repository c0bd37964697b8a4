#!/bin/bash
# SPDX-License-Identifier: MIT
# A frozen file system is one lock, with a finding that says how to thaw it.
#
# guest: 6.1
# guest: 6.12
# guest: 6.12-rt
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

readonly FROZEN='last_rows("lock"; .type == "pcpu-sem")'
readonly FINDINGS='reports("lock")[-1].insights'
readonly THAW="$FINDINGS | map(select(.rule == \"frozen_file_system\").facts.command)"

# How xfs_io comes to wait at each level of a freeze. XFS gives a growing file blocks past its end,
# and needs a transaction to free them when the file is closed.
declare -A preparations=([write]='truncate 0' [fault]=$'truncate 4k\nmmap -w 0 4k'
	[internal]=$'pwrite 0 1m\npwrite 1m 1m')
declare -A last_commands=([write]='pwrite 0 1' [fault]='mwrite 0 1' [internal]=close)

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
	need_storage "$1"
	truncate --size 32M image
	# XFS frowns on a size that is quick to format.
	if [[ $1 == xfs ]]; then
		mkfs.xfs -q --unsupported image
	else
		mkfs.ext4 -q image
	fi
	device=$(losetup --find --show image)
	defer discard_device "$device"
}

# mount_at DIRECTORY: mounts $device, and sets $fs.
mount_at() {
	fs=$PWD/$1
	mkdir "$fs"
	mount --make-private "$device" "$fs"
}

is_blocked() {
	grep -qs percpu_rwsem_wait "/proc/${pids[$1]}/wchan"
}

# block JOB COMMAND...: returns once the command waits for the thaw.
block() {
	spawn "$@"
	await is_blocked "$1"
}

# open_file JOB FILE COMMANDS: has xfs_io run those lines on the file, and await a last one.
open_file() {
	mkfifo "$1.commands"
	# shellcheck disable=SC2016
	spawn "$1" sh -c 'exec stdbuf -oL xfs_io -f "$1" <>"$0.commands"' "$1" "$2"
	printf '%s\n' "$3" stat >"$1.commands"
	await_job "$1" grep -q fd.path "$1"
}

# block_in JOB COMMAND
block_in() {
	printf '%s\n' "$2" quit >"$1.commands"
	await is_blocked "$1"
}

watch_test() {
	start_watch report -l -p $$ -d 0.3 "$@"
}

# check_levels ext4|xfs LEVEL...: at each level, one task is older than locktop and one is not.
check_levels() {
	local tasks=$((2 * ($# - 1))) age level

	make_device "$1"
	mount_at "it's here"
	for age in older newer; do
		for level in "${@:2}"; do
			open_file "$age-$level" "$fs/$age-$level" "${preparations[$level]}"
		done
	done
	fsfreeze --freeze "$fs"
	for age in older newer; do
		[[ $age == older ]] || watch_test -o --class kernel --record run
		for level in "${@:2}"; do
			block_in "$age-$level" "${last_commands[$level]}"
		done
	done

	await_json report "${FINDINGS}[0] | .rule == \"frozen_file_system\" and .facts.tasks == $tasks"
	head -n "$(wc -l <report)" report >frozen
	assert_json frozen "$FROZEN" \
		"one(.name == \"frozen file system\" and .object == \"$fs\" and .waiting == $tasks)"
	assert_json frozen "$FINDINGS" 'all(.rule != "stuck_task") and .[0].facts.age >= 1e9'
	assert_json frozen '.[-1].blocked' '. == []'
	await recorded run "$(query frozen 'reports("lock") | length')"
	"$LOCKTOP" --replay run --format json -l >replay 2>replay.err
	assert_equal "$(query replay "$THAW")" "$(query frozen "$THAW")"

	eval "$(query frozen "${THAW}[0]")"
	for level in "${@:2}"; do
		reap "older-$level"
		reap "newer-$level"
	done
	await_json report "rows(\"lock\"; .type == \"pcpu-sem\") | ended == $tasks"
	stop_watch report
	"$LOCKTOP" --replay run --format json -lo -Y pcpu-sem >replay
	assert_json replay "$FROZEN" "one(.name == \"frozen file system\" and .contended == $tasks)"
	assert_json replay "$THAW" '. == []'
	assert_json replay 'rows("holder")' 'one(.tid == null and (.holder_stacks // []) == [])'
}

test_all_waiters_on_ext4_are_one_row_and_the_thawer_is_not_blamed() {
	check_levels ext4 write fault
}

test_all_waiters_on_xfs_are_one_row_and_the_thawer_is_not_blamed() {
	check_levels xfs write fault internal
}

# await_mount OBJECT PATH: the row has that object, and the command has that path.
await_mount() {
	await_json report "($FROZEN | one(.object == \"$1\")) and
		($THAW) == [\"fsfreeze --unfreeze $2\"]"
}

test_the_command_uses_a_mount_that_leads_to_the_file_system() {
	local inside

	make_device ext4
	mount_at whole
	mkdir whole/part part
	touch whole/file file
	mount --bind whole/part part
	mount --bind whole/file file
	fsfreeze --freeze whole
	block writer mkdir part/new
	watch_test
	await_mount "$fs" "$fs"
	umount whole
	await_mount "$PWD/part" "$PWD/part"

	spawn container unshare --mount sleep infinity
	inside=${pids[container]}
	await grep -qx sleep "/proc/$inside/comm"
	umount --lazy part
	await_mount "sleep[$inside]:$PWD/part" "/proc/$inside/root$PWD/part"
	eval "$(query report "${THAW}[0]")"
	reap writer
}

test_a_freeze_that_waits_for_a_write_is_not_called_frozen() {
	make_device ext4
	mount_at fs
	start_load load --lock rwsem --file fs/file --hold
	watch_test
	spawn freezer fsfreeze --freeze fs
	defer await not is_running "${pids[freezer]}"
	block writer sh -c 'while :; do : >fs/new; done'
	await_json report "$FROZEN | any(.name == \"freezing file system\" and .object == \"$fs\") and
		all(.wait_max > 1e9)"
	assert_json report "$THAW" '. == []'
	# Later kernels do not report a writer's wait for readers.
	[[ ${KERNEL:-} != 6.1 ]] || assert_json report "$FROZEN" \
		"any(.name == \"writes that delay a freeze\" and .object == \"$fs\" and .waiting == 1)"

	release load
	reap freezer
	await_mount "$fs" "$fs"
}

run_tests "$@"
