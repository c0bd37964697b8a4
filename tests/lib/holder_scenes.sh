# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Holders in every state. Each group of scenes notes what it expects, for assert_expected. Those
# with changing or lasting states need make_slow_disk first.

# The files below define pids, limit, throttle, disk and fs.
# shellcheck disable=SC2154

# shellcheck source=tests/lib/file_locks.sh
. "$ROOT/tests/lib/file_locks.sh"
# shellcheck source=tests/lib/holder_states.sh
. "$ROOT/tests/lib/holder_states.sh"
# shellcheck source=tests/lib/slow_disk.sh
. "$ROOT/tests/lib/slow_disk.sh"

# The holder shares a small quota with two others, below a limit that is never reached.
stage_crowd() {
	local job

	make_limit crowded 10000 100000
	set_quota "${limit%/*}" 1000000 100000
	for job in crowded rival second-rival; do
		spawn $job.holder taskset --cpu-list "$(allowed_cpu 0)" flock --no-fork $job \
			sh -c 'echo locked; while :; do :; done'
		await test -s $job.holder
		echo "${pids[$job.holder]}" >"$limit/inner/cgroup.procs"
	done
	spawn crowded.waiter flock crowded true
}

# From Linux 6.18 on, a task is throttled only on its way to user space, so never with a mutex held.
play_quotas() {
	local mutex_states=(running)

	printf '%s\n' 6.18 "$(uname -r)" | sort --version-sort --check=quiet || mutex_states+=(throttled)
	need_cpus 2
	stage_crowd
	make_limit flock 5000 50000
	start_limited limited-flock 0 --lock flock --run-ms 50
	make_limit mutex 60000 100000
	start_limited limited-mutex 1 --lock mutex --run-ms 150
	reap limited-flock
	reap limited-mutex
	kill -KILL "${pids[crowded.holder]}" "${pids[rival.holder]}" "${pids[second-rival.holder]}"
	reap crowded.waiter

	expect_own_clocks limited-flock running throttled
	expect_own_clocks limited-mutex "${mutex_states[@]}"
	expect_cause limited-flock throttled "$(limit_cause flock 5000 50000)"
	expect_cause crowded throttled "$(limit_cause crowded 10000 100000)"
	expect_cause crowded runnable "$(limit_cause crowded 10000 100000)"
}

# Few scenes play at once, since a tick looks at only some of many waits. A holder that lingers
# takes the CPU from its neighbour for many ticks on end. Time slices are shorter than a tick, and
# would leave 2.5 points of chance in each result.
play_changing_states() {
	local job

	need_cpus 2
	make_uncached "$fs/data"
	limit_disk "$throttle" "$disk" 20480
	make_limit roomy 1000000 100000

	start_limited mutex 0 --lock mutex --run-ms 100
	start_busy woken-flock 0 --lock flock --sleep-ms 110 --linger-ms 70
	INSIDE=$throttle start_busy reading 1 --lock flock --run-ms 40 --sleep-ms 70 --read "$fs/data"
	start_busy polled 1 --lock flock --sleep-ms 350 --poll-ms 10
	for job in mutex woken-flock reading polled; do
		reap $job
	done
	start_busy woken-mutex 0 --lock mutex --run-ms 60 --linger-ms 90
	start_busy rwsem 1 --lock rwsem --run-ms 100
	start_busy lingering 1 --lock flock --sleep-ms 90 --linger-ms 60
	for job in woken-mutex rwsem lingering; do
		reap $job
	done

	expect_own_clocks mutex running runnable
	expect_own_clocks rwsem running runnable
	expect_own_clocks reading running sleeping io
	expect_own_clocks woken-mutex running waiter_runnable
	expect_own_clocks woken-flock sleeping waiter_runnable
	expect_own_clocks polled sleeping handoff
	expect_cause reading io "{device: \"$disk\"}"
	expect_cause mutex runnable null
}

# contend SCENE KIND [COMMAND...]: the command is applied to the holder before its waiter comes.
contend() {
	touch "$1"
	hold "$1.holder" --kind "$2" "$1"
	(($# == 2)) || "${@:3}" "${pids[$1.holder]}"
	ask "$1.waiter" --kind "${2/lease/open}" "$1"
}

is_frozen() {
	grep -qsE '^(frozen 1|FROZEN)$' "$1"/{cgroup.events,freezer.state}
}

# freeze HIERARCHY PID: with the freezer of the cgroup hierarchy that is mounted there.
freeze() {
	local directory=$1/${TEST_STATE##*/}.frozen

	mkdir "$directory"
	defer within 10 rmdir "$directory"
	echo "$2" >"$directory/cgroup.procs"
	if [[ -e $directory/freezer.state ]]; then
		defer write_line THAWED "$directory/freezer.state"
		echo FROZEN >"$directory/freezer.state"
	else
		echo 1 >"$directory/cgroup.freeze"
	fi
	await is_frozen "$directory"
}

# Those who share a descriptor wait for its f_pos_lock, whose holder is stuck on something else.
stage_stuck_mutexes() {
	start_load asleep.load --lock rwsem --file "$PWD/asleep" --hold
	exec 3>>asleep 4<"$fs/uncached"
	echo >&3 &
	pids[nested.holder]=$!
	await is_in nested.holder vfs_write
	echo >&3 &
	pids[nested.waiter]=$!
	await is_in nested.waiter fdget_pos
	spawn_slowed uncached.holder sh -c 'read -r _ <&4'
	await is_in uncached.holder filemap_read
	spawn uncached.waiter sh -c 'read -r _ <&4'
	await is_in uncached.waiter fdget_pos
	exec 3>&- 4<&-
}

stage_file_locks() {
	contend stopped posix-lock kill -STOP
	contend frozen ofd-lock freeze "$(cgroup_mount)"

	hold chained.holder chained second
	hold second.holder second
	signal chained.holder USR2
	await sleeps_on_file "${pids[chained.holder]}"
	ask chained.waiter chained
}

# The lock records only its last reader. That one has left, and sleeps. An overlay file system
# would list a directory with the lock held for writing.
stage_readers() {
	mkdir listed
	mount -t tmpfs tmpfs listed
	defer umount --lazy "$PWD/listed"
	start_load listed.holder --lock directory --file "$PWD/listed" --waiters 0 --hold
	spawn listed.reader bash -c ': listed/*; exec sleep 600'
	await grep -q '(sleep) S' "/proc/${pids[listed.reader]}/stat"
	spawn listed.waiter mkdir listed/new
	await is_in listed.waiter mkdir
}

stage_lasting_states() {
	local freezer

	make_uncached "$fs/uncached"
	stop_disk
	stage_stuck_mutexes
	stage_file_locks
	stage_readers
	if freezer=$(findmnt --noheadings --first-only --output TARGET --types cgroup --options freezer); then
		contend frozen-v1 flock freeze "$freezer"
	fi
	# The kernel breaks a lease after 45 seconds.
	contend lease lease

	expect_states asleep '{sleeping: 1}' rwsem
	expect_states asleep '{lock: 1}' mutex
	expect_states uncached '{io: 1}' mutex
	expect_cause uncached io "{device: \"$disk\"}" mutex
	expect_states lease '{sleeping: 1}' lease
	expect_states stopped '{stopped: 1}' posix-lock
	expect_states frozen '{frozen: 1}' ofd-lock
	expect_states chained '{lock: 1}' flock
	expect_states listed '{readers: 1}' rwsem
	[[ -z $freezer ]] || expect_states frozen-v1 '{frozen: 1}' flock
}
