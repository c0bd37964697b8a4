#!/bin/bash
# SPDX-License-Identifier: MIT
# The headline names the lock, says why its holder is slow, and gives the advice that fits.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/first_screen.sh
. "$ROOT/tests/lib/first_screen.sh"
# shellcheck source=tests/lib/freezing.sh
. "$ROOT/tests/lib/freezing.sh"
# shellcheck source=tests/lib/holder_states.sh
. "$ROOT/tests/lib/holder_states.sh"
# shellcheck source=tests/lib/slow_disk.sh
. "$ROOT/tests/lib/slow_disk.sh"

readonly SHARE='( [0-9]+% of the time)?' SPREAD='spread writes over more files'

# await_advice FINDING ADVICE: the advice may not fit on the small terminal. No insight has any for
# many writers unless ADVICE is that.
await_advice() {
	await_answer "$1"
	within 15 says "$@" || fail "the screen never said '$2':"$'\n'"$(term_text)"
	[[ $2 != *"$SPREAD"* ]] || return 0
	term_keys i
	await_screen '^ Insights'
	not says "$SPREAD" || fail "the advice is for many writers:"$'\n'"$(term_text)"
}

# set_weight DIRECTORY PERCENT: of the default. Sets $weight and $weight_file to what it wrote where.
set_weight() {
	weight_file=cpu.weight weight=$2
	[[ -e $1/$weight_file ]] || weight_file=cpu.shares weight=$(($2 * 1024 / 100))
	echo "$weight" >"$1/$weight_file"
}

# spawn_in DIRECTORY JOB COMMAND...
spawn_in() {
	spawn "$2" "$ROOT/tests/lib/in-cgroup" "$1" "${@:3}"
}

# The holder has one CPU, so it cannot reach a limit of two.
test_a_starved_holder_is_told_its_weight_and_not_its_quota() {
	make_limit starved 200000 100000
	start_limited log 0 --lock rwsem --run-ms 100 --ms 600000
	await_event log ready
	set_weight "$limit" 2
	spawn_in "${limit%/*}" hog taskset --cpu-list "$(allowed_cpu 0)" sh -c 'while :; do :; done'
	watch_jobs
	await_advice "i_rwsem of [^,]*log, [a-z ]*held by log\[[0-9]+\], which is runnable without a \
CPU$SHARE: [^ ]*starved/limit has a low CPU weight of $weight\." \
		"more CPU: raise $weight_file of cgroup [^ ]*starved/limit,"
}

# On a busy machine the holder also lacks a CPU while it has quota left.
test_a_throttled_holder_is_told_its_limit() {
	make_limit batch 5000 50000
	watch_jobs
	start_limited job 0 --lock flock --run-ms 600000
	await_advice "flock on [^,]*job, held by [a-z]+\[[0-9]+\], which is (throttled by its cgroup|\
runnable without a CPU)$SHARE: [^ ]*batch/limit is limited to 10% of a CPU\." \
		'more CPU: raise cpu\.(max|cfs_quota_us) '
}

test_the_stopped_job_of_a_flock_command_is_the_one_to_resume() {
	# shellcheck disable=SC2016
	spawn holder flock lock sh -c 'sh -c "echo \$\$ >job; kill -STOP \$\$"; exit'
	await test -s job
	spawn waiter flock lock true
	watch_jobs
	await_advice "held by sh\[$(<job)\], which is stopped" "kill -CONT $(<job)"
}

# A direct write that extends its file has the file's lock until it is on the disk.
test_a_holder_on_a_throttled_disk_is_told_the_device() {
	local append=(dd if=/dev/zero bs=256k count=1 conv=notrunc)

	make_slow_disk
	make_uncached "$fs/log"
	stop_disk
	spawn_slowed holder "${append[@]}" of="$fs/log" oflag=append,direct
	await is_in holder iomap_dio_rw
	spawn waiter "${append[@]}" of="$fs/log" oflag=append
	watch_jobs
	await_advice "i_rwsem of $fs/log, held by dd\[${pids[holder]}\][^.]*, which .*I/O.*on $disk" \
		"See whether $disk is slow"
}

# The writers' weight keeps other work on the machine from starving them.
test_many_running_writers_are_told_to_spread_their_writes() {
	local file

	need_cpus 2
	file=$(mktemp -p /dev/shm locktop-test.XXXXXX)
	defer rm "$file"
	make_limit writers 200000 100000
	set_weight "${limit%/*}" 10000
	watch_jobs
	spawn_in "${limit%/*}" fio fio --name=writer --filename="$file" --size=32M --rw=write --bs=8M \
		--numjobs=8 --thread --time_based --runtime=60
	await_advice "i_rwsem of $file\. Its holders are running" "$SPREAD"
}

test_a_monitor_is_a_guess_and_is_told_to_read_less_often() {
	watch_jobs
	spawn load "$LOCKLOAD" blame --scene monitor --ms 600000
	await_advice 'mmap_lock of [^,]*, [a-z ]*held by monitor\[[0-9]+\] \(a guess\)' \
		'Have monitor\[[0-9]+\] \(a guess\) read /proc/PID/(smaps or )?smaps_rollup less often'
}

test_a_pipe_is_named_and_a_sleeping_holder_gets_no_advice() {
	start_load load --lock pipe --hold
	watch_jobs
	await_answer 'pipe_inode_info\.mutex of pipefs:\[[0-9]+\], held by [a-z]+\[[0-9]+\]'
	term_keys i
	await_screen '^ Insights'
	not says 'Give|See whether|less often|usually helps' || fail "it advises:"$'\n'"$(term_text)"
}

test_a_superblock_is_named_with_its_mount() {
	make_nested_ext4
	echo data >"$fs/file"
	fsfreeze --freeze "$outer"
	spawn syncer sync --file-system "$fs"
	await is_in syncer sync_filesystem
	watch_jobs
	spawn remount mount -o remount,noatime "$fs"
	await_answer "super_block\.s_umount of $fs \(on ${device#/dev/}\)"
}

run_tests "$@"
