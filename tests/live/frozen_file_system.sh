#!/bin/bash
# SPDX-License-Identifier: MIT
# A frozen file system is one lock that names its mount. thawing.sh tests the finding.
#
# guest: 6.1
# guest: 6.12
# guest: 6.12-rt
# guest: 6.18
# guest: 7.x
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/freezing.sh
. "$ROOT/tests/lib/freezing.sh"

readonly OURS='rows("lock"; .object // "" | startswith(env.PWD)) |
	map([.name, .object, .waiting]) | sort'

# How xfs_io comes to wait at each level of a freeze. XFS gives a growing file blocks past its end,
# and needs a transaction to free them when the file is closed.
declare -A preparations=([write]='truncate 0' [fault]=$'truncate 4k\nmmap -w 0 4k'
	[internal]=$'pwrite 0 1m\npwrite 1m 1m')
declare -A last_commands=([write]='pwrite 0 1' [fault]='mwrite 0 1' [internal]=close)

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

test_older_and_newer_waiters_at_all_levels_are_one_row() {
	local waiters=(ext4.{write,fault} xfs.{write,fault,internal}) type job

	for type in ext4 xfs; do
		make_device $type
		mount_at $type
	done
	for job in "${waiters[@]/#/older.}" "${waiters[@]/#/newer.}"; do
		type=${job#*.}
		open_file "$job" "${type%.*}/$job" "${preparations[${job##*.}]}"
	done
	fsfreeze --freeze ext4
	fsfreeze --freeze xfs
	for job in "${waiters[@]/#/older.}"; do
		block_in "$job" "${last_commands[${job##*.}]}"
	done
	start_trace report -l --class kernel -Y pcpu-sem
	for job in "${waiters[@]/#/newer.}"; do
		block_in "$job" "${last_commands[${job##*.}]}"
	done
	stop_trace report
	assert_json report "$OURS" ". == [[\"frozen file system\", \"$PWD/ext4\", 4],
		[\"frozen file system\", \"$PWD/xfs\", 6]]"
}

test_a_freeze_that_waits_for_a_write_is_not_called_frozen() {
	local expected

	make_device ext4
	mount_at fs
	start_trace report -l --class kernel -Y pcpu-sem
	start_slow_freeze
	stop_trace report
	expected="[\"freezing file system\", \"$fs\", 1]"
	# Later kernels do not report a writer's wait for readers.
	[[ ${KERNEL:-} != 6.1 ]] || expected+=", [\"writes that delay a freeze\", \"$fs\", 1]"
	assert_json report "$OURS" ". == [$expected]"
}

run_tests "$@"
