#!/bin/bash
# SPDX-License-Identifier: MIT
# What holders are doing, and why. Each result is followed by the worst error of each scene, in points.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/file_locks.sh
. "$ROOT/tests/lib/file_locks.sh"
# shellcheck source=tests/lib/slow_disk.sh
. "$ROOT/tests/lib/slow_disk.sh"
# shellcheck source=tests/lib/holder_states.sh
. "$ROOT/tests/lib/holder_states.sh"

test_quotas_throttle_a_holder() {
	check_quotas
}

# Few scenes play at once, since a tick looks at only some of many waits.
test_changing_states_match_the_holders_own_clocks() {
	need_cpus 2
	make_slow_disk
	make_uncached "$fs/data"
	limit_disk "$throttle" "$disk" 20480
	make_limit roomy 1000000 100000
	trace_holders

	start_limited mutex 0 --lock mutex --run-ms 100
	start_busy rwsem 0 --lock rwsem --run-ms 100
	INSIDE=$throttle start_busy reading 1 --lock flock --run-ms 40 --sleep-ms 70 --read "$fs/data"
	start_busy polled 1 --lock flock --sleep-ms 350 --poll-ms 10
	reap polled
	reap mutex
	reap rwsem
	reap reading
	start_busy woken-mutex 0 --lock mutex --run-ms 60 --linger-ms 90
	start_busy woken-flock 1 --lock flock --sleep-ms 110 --linger-ms 70
	reap woken-mutex
	reap woken-flock
	stop_trace report

	assert_own_clocks mutex running runnable
	assert_own_clocks rwsem running runnable
	assert_own_clocks reading running sleeping io
	assert_own_clocks woken-mutex running waiter_runnable
	assert_own_clocks woken-flock sleeping waiter_runnable
	assert_own_clocks polled sleeping handoff
	assert_cause reading io "{device: \"$disk\"}"
	assert_cause mutex runnable null
}

# contend SCENE KIND: a holder that sleeps, and a waiter.
contend() {
	touch "$1"
	hold "$1.holder" --kind "$2" "$1"
	ask "$1.waiter" --kind "${2/lease/open}" "$1"
}

# assert_steady SCENE TYPE STATE
assert_steady() {
	assert_states "$1" "$(lock_row "$1" "$2")" "{$3: 1}"
}

is_frozen() {
	grep -qsE '^(frozen 1|FROZEN)$' "$1"/{cgroup.events,freezer.state}
}

# freeze JOB HIERARCHY: with the freezer of the cgroup hierarchy that is mounted there.
freeze() {
	local directory=$2/${TEST_STATE##*/}.frozen

	mkdir "$directory"
	defer within 10 rmdir "$directory"
	echo "${pids[$1]}" >"$directory/cgroup.procs"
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
	contend lease lease
	contend stopped posix-lock
	signal stopped.holder STOP
	contend frozen ofd-lock
	freeze frozen.holder "$(cgroup_mount)"

	hold chained.holder chained second
	hold second.holder second
	signal chained.holder USR2
	await sleeps_on_file "${pids[chained.holder]}"
	ask chained.waiter chained
}

# The lock records only its last reader. That is this shell, which has left.
stage_readers() {
	mkdir listed
	start_load listed.holder --lock directory --file "$PWD/listed" --waiters 0 --hold
	: listed/*
	spawn listed.waiter mkdir listed/new
	await is_in listed.waiter mkdir
}

test_lasting_states_are_told_apart() {
	local freezer

	make_slow_disk
	make_uncached "$fs/uncached"
	stop_disk
	stage_stuck_mutexes
	stage_file_locks
	stage_readers
	if freezer=$(findmnt --noheadings --first-only --output TARGET --types cgroup --options freezer); then
		contend frozen-v1 flock
		freeze frozen-v1.holder "$freezer"
	fi
	"$LOCKTOP" --format json --class kernel,file --view lock -E 200 -p $$ --duration 3 >report

	assert_steady asleep rwsem sleeping
	assert_steady asleep mutex lock
	assert_steady uncached mutex io
	assert_cause uncached io "{device: \"$disk\"}" mutex
	assert_steady lease lease sleeping
	assert_steady stopped posix-lock stopped
	assert_steady frozen ofd-lock frozen
	assert_steady chained flock lock
	assert_steady listed rwsem readers
	[[ -z $freezer ]] || assert_steady frozen-v1 flock frozen
}

run_tests "$@"
