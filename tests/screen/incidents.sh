#!/bin/bash
# SPDX-License-Identifier: MIT
# Incidents that are staged with real programs, and that the first screen must explain without a key
# press. Each is scoped to the test's own processes.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/slow_disk.sh
. "$ROOT/tests/lib/slow_disk.sh"
# shellcheck source=tests/lib/first_screen.sh
. "$ROOT/tests/lib/first_screen.sh"

# By this age of the oldest wait, the findings on stuck tasks have taken over.
readonly SETTLED='\(>?([3-9]|[1-9][0-9])\.[0-9]+ s\)'

is_locked() {
	! flock --nonblock "$1" true
}

test_a_queue_on_a_flock() {
	local job

	spawn holder flock job.lock sleep 60
	await is_locked job.lock
	spawn job1 flock job.lock true
	spawn job2 flock job.lock true
	watch_jobs
	for job in 3 4 5; do
		spawn job$job flock job.lock true
	done
	await_answer "Now 5 $SETTLED" "flock on $PWD/job.lock" \
		"held by flock\[${pids[holder]}\]" '5 tasks wait for this lock'
}

# Each waiter has inherited the descriptor of the lock that the other waits for.
test_a_deadlock_on_two_flocks() {
	# shellcheck disable=SC2016
	local script='echo $$ >"$0.holder"; until [ -e go ]; do sleep 0.1; done; exec flock "$1" true'

	watch_jobs
	spawn one flock a sh -c "$script" a b
	spawn two flock b sh -c "$script" b a
	await test -s a.holder -a -s b.holder
	touch go
	await_answer "Now 2 $SETTLED" 'Deadlock: 2 tasks' \
		"$PWD/(a, which flock\[$(<a.holder)|b, which flock\[$(<b.holder))\] holds"
}

test_sqlite_with_a_busy_timeout() {
	sqlite3 shop.db 'create table orders(id)'
	watch_jobs
	spawn writer sqlite3 shop.db 'begin exclusive' '.shell touch locked; sleep 60'
	await test -e locked
	spawn client1 sqlite3 shop.db '.timeout 60000' 'insert into orders values(1)'
	spawn client2 sqlite3 shop.db '.timeout 60000' 'select * from orders'
	await_answer "Now 2 $SETTLED" "posix-lock on .*$PWD/shop.db" \
		"held by sqlite3\[${pids[writer]}\]" '2 tasks wait for this lock'
}

test_readers_of_a_throttled_disk() {
	local job

	make_slow_disk
	make_uncached "$fs/data"
	stop_disk
	watch_jobs
	for job in 1 2 3 4; do
		spawn_slowed reader$job md5sum "$fs/data"
	done
	await_answer "Now 4 $SETTLED" "pages of $fs/data \(on $disk\)" \
		'4 tasks are blocked now\. C steps'
	term_keys C
	await_screen "^ $fs/data .* 4  page"
}

test_fio_on_a_throttled_disk() {
	make_slow_disk
	make_uncached "$fs/data"
	stop_disk
	spawn_slowed fio fio --name=reader --filename="$fs/data" \
		--size=1M --rw=randread --bs=256k --direct=1 --numjobs=3 --thread
	watch_jobs
	await_answer "Now 3 $SETTLED" "I/O to $fs/data \(on $disk\)" \
		'3 tasks are blocked now\. C steps'
}

test_a_frozen_file_system() {
	make_slow_disk
	fsfreeze --freeze "$fs"
	defer fsfreeze --unfreeze "$fs"
	spawn older touch "$fs/a"
	watch_jobs
	spawn newer mkdir "$fs/b"
	await_answer "Now 2 $SETTLED" "$fs is frozen: 2 tasks wait" "fsfreeze --unfreeze $fs"
}

run_tests "$@"
