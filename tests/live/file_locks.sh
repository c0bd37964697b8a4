#!/bin/bash
# SPDX-License-Identifier: MIT
# Waits for flock, POSIX and OFD locks and leases.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/file_locks.sh
. "$ROOT/tests/lib/file_locks.sh"

test_each_kind_has_its_time_file_range_and_holder() {
	check_each_kind 2
}

test_older_waits_are_found() {
	check_older_waits
}

test_flock_commands_deadlock() {
	watch_files report
	deadlock_flock_commands
	await_chain report true "$(<one.pid)" "$(<other.pid)"
	kill -KILL "$(<one.pid)"
	await_json report 'last_rows("task"; true) == []'
	stop_watch report
	assert_json report . 'sum(.lost.waits) == 0 and (rows("task") | ended == 2)'
	# The job that has its lock's file is a holder too, if a tick finds it running.
	assert_json report "rows(\"holder\") | map(.tid) - [$(<one.pid)] | unique" \
		". == ([${pids[one]}, ${pids[other]}] | sort)"
}

test_a_queue_is_one_lock_whose_holder_changes() {
	hold other b
	hold first a
	ask second --hold a b
	watch_files report
	ask third a
	ask fourth --read a
	await_json report 'last_rows("lock"; true) | one(.waiting == 3)'
	release first
	await_event second "done"
	signal second USR2
	await_chain report false "${pids[third]}" "${pids[second]}"
	await_json report "rows(\"holder\"; .tid == ${pids[second]}) != []"
	stop_watch report
	assert_blamed report "${pids[first]}" "${pids[second]}" "${pids[other]}"
}

test_a_wait_behind_shared_holders_is_one_wait() {
	local kind holders=()

	watch_files report
	for kind in "${KINDS[@]}"; do
		hold "$kind.first" --kind "$kind" --read "$kind"
		hold "$kind.second" --kind "$kind" --read "$kind"
		ask "$kind.waiter" --kind "${kind/lease/open}" "$kind"
		holders+=("${pids[$kind.first]}" "${pids[$kind.second]}")
	done
	sleep 0.25
	for kind in "${KINDS[@]}"; do
		release "$kind.first"
	done
	sleep 0.25
	for kind in "${KINDS[@]}"; do
		release "$kind.second"
		reap "$kind.waiter"
	done
	stop_watch report
	assert_timed report 2 {flock,posix-lock,ofd-lock,lease}.waiter
	assert_blamed report "${holders[@]}"
}

test_the_holder_is_the_one_whose_range_is_in_the_way() {
	hold low --kind posix-lock --length 10 file
	hold reader --kind posix-lock --read --start 10 --length 10 file
	hold high --kind ofd-lock --start 20 file
	watch_files report
	ask waiter --kind posix-lock --read --start 10 file
	await_json report 'last_rows("lock"; .name == "bytes 10-EOF") != []'
	assert_blamed report "${pids[high]}"
}

test_a_child_holds_the_lock_of_a_taker_that_exited() {
	local kind

	watch_files report
	for kind in flock ofd-lock; do
		hold "$kind.taker" --kind "$kind" --orphan "$kind"
		reap "$kind.taker"
		ask "$kind.waiter" --kind "$kind" "$kind"
	done
	await_json report 'last_rows("holder"; .tid != null) | length == 2'
	stop_watch report
	assert_blamed report "$(own_figure flock.taker tid)" "$(own_figure ofd-lock.taker tid)"
}

test_a_shell_holds_the_lock_on_its_descriptor() {
	watch_files report
	exec 9>file
	flock 9
	assert_status 1 flock -w 0.02 file true
	stop_watch report
	assert_blamed report $$
}

# A reused process id looks the same: it is alive, but lacks the file.
test_a_taker_that_closed_the_file_is_not_blamed() {
	local heir

	# shellcheck disable=SC2016
	spawn taker perl -e 'open my $file, ">", "file"; flock $file, 2;
		if (my $child = fork) { close $file; $| = 1; print "$child\n" } sleep 60'
	await test -s taker
	heir=$(<taker)
	watch_files report
	ask waiter file
	await_json report 'last_rows("holder"; true) != []'
	assert_blamed report "$heir"
}

test_a_holder_in_a_container_has_our_pid_and_its_own_cgroup() {
	local cgroup

	cgroup=$(make_cgroup)
	watch_files report
	spawn holder "$ROOT/tests/lib/in-cgroup" "$(cgroup_directory "$cgroup")" \
		unshare --pid --kill-child "$LOCKLOAD" file --hold --kind posix-lock file
	await_event holder "done"
	ask waiter --kind posix-lock file
	await_json report "last_rows(\"holder\"; true) |
		one(.pid == $(pgrep -P "${pids[holder]}") and .cgroup == \"$cgroup\")"
}

test_a_command_that_waits_for_its_parents_lock_is_deadlocked() {
	watch_files report
	nested_flock job a a
	: >job.go
	await_chain report true "$(<job.pid)"
}

test_a_holder_that_does_not_wait_for_its_child_is_not_deadlocked() {
	watch_files report
	spawn holder flock --no-fork file sh -c 'flock file true & exec sleep 60'
	await_json report 'last_rows("task"; .wait_max > 300e6) != []'
	assert_json report '.[].chains' '. == []'
}

test_a_thread_that_waits_for_itself_may_be_freed_by_another() {
	watch_files report
	hold job --thread file file
	signal job USR2
	await_json report 'last_rows("task"; .wait_max > 300e6) != []'
	assert_json report '.[].chains' 'all(.deadlock | not)'
}

test_a_deadlock_that_the_kernel_refuses_leaves_one_wait() {
	watch_files report
	hold one --kind posix-lock a b
	hold other --kind posix-lock b a
	signal one USR2
	await sleeps_on_file "${pids[one]}"
	signal other USR2
	await grep -q EDEADLK other
	await_lines report 10
	assert_json report 'rows("task") | map(.tid) | unique' ". == [${pids[one]}]"
	assert_json report '.[].chains' '. == []'
}

test_interrupted_and_killed_waits_end_at_once() {
	local kind

	watch_files report
	hold_each_kind
	ask_for_each_kind
	ask killed flock
	assert_status 1 flock -w 0.5 flock true
	signal killed KILL
	for kind in "${KINDS[@]}"; do
		signal "$kind.waiter" ALRM
		reap "$kind.waiter"
		assert_match "$kind.waiter" EINTR
	done
	await_json report 'last_rows("task"; true) == []'
	stop_watch report
	assert_timed report 2 {flock,posix-lock,ofd-lock,lease}.waiter
	assert_json report 'rows("task"; .comm == "flock")' 'ended == 1 and waited > 250e6'
	assert_json report 'rows("task")' 'ended == 6'
}

# A restart that is delayed for 10 ms makes a new wait, and a busy machine does delay a few.
test_a_restarted_request_goes_on_waiting() {
	watch_files report
	hold holder file
	ask waiter file
	for _ in {1..20}; do
		signal waiter USR1
		sleep 0.025
	done
	release holder
	reap waiter
	stop_watch report
	assert_json report 'rows("task")' \
		"ended < 10 and (waited | near($(measured waiter total); 10))"
	assert_json report '.[].lost.waits' '. == 0'
}

test_a_poller_that_gives_up_or_exits_ends_at_its_last_try() {
	watch_files report
	hold holder --kind posix-lock file
	ask stays --kind posix-lock --poll-ms 50 --tries 11 --hold file
	ask exits --kind posix-lock --poll-ms 50 --tries 11 file
	await_json report 'any(reports("lock")[].rows[]; .polled and .waiting == 2)'
	await_event stays "done"
	reap exits
	await_json report 'last_rows("task"; true) == []'
	stop_watch report
	assert_timed report 10 stays exits
	assert_json report "rows(\"task\"; .pid == ${pids[exits]} and .wait_total == 0)" 'length < 10'
}

test_lone_refused_tries_are_no_waits() {
	watch_files report
	hold holder file
	assert_status 1 flock --nonblock file true
	assert_status 1 flock --nonblock file true
	# One thread is refused twice, but gets the lock in between.
	perl -MFcntl=:flock -e 'for (1, 2) { open my $held, ">", "own"; open my $asked, ">", "own";
		flock $held, LOCK_SH; die if flock $asked, LOCK_EX | LOCK_NB;
		close $held; flock $asked, LOCK_EX | LOCK_NB or die }'
	stop_watch report
	assert_json report 'rows("task")' '. == []'
}

# start_sqlite JOB SQL: a connection to the file `db` that stays open until descriptor 8 is closed.
start_sqlite() {
	mkfifo "$1.in"
	# shellcheck disable=SC2016
	spawn "$1" sh -c 'exec sqlite3 db <"$0.in"' "$1"
	exec 8>"$1.in"
	echo "$2 select 'begun';" >&8
	await_job "$1" grep -q begun "$1"
}

# check_sqlite JOURNAL_MODE FILE
check_sqlite() {
	watch_files report
	start_sqlite writer "pragma journal_mode = $1; create table t (n); begin immediate;"
	printf '%s\n' '.timeout 20000' '.timer on' 'begin immediate;' >script
	spawn waiter sqlite3 db '.read script' 8>&-
	await_json report 'last_rows("task"; .waiting == 1 and .wait_max > 1e9) != []'
	echo 'commit;' >&8
	reap waiter
	stop_watch report
	assert_json report 'rows("task")' \
		"waited | near($(awk '/^Run Time/ { print $4 }' waiter) * 1e9; 10)"
	assert_json report 'rows("lock")[]' ".polled and .object == \"$PWD/$2\""
	assert_blamed report "${pids[writer]}"
}

test_sqlite_waits_for_a_writer() {
	check_sqlite delete db
}

test_sqlite_waits_for_the_writer_of_its_log() {
	check_sqlite wal db-shm
}

# At each close, SQLite tries whether it is the last user.
test_sqlite_does_not_wait_when_it_opens_and_closes() {
	start_sqlite idle 'pragma journal_mode = wal; create table t (n);'
	watch_files report
	for _ in {1..5}; do
		printf '%s\n' '.open db' 'insert into t values (1);'
	done | sqlite3
	stop_watch report
	assert_json report 'rows("task")' '. == []'
}

test_scope_and_types_apply() {
	hold_each_kind
	ask older flock
	start_watch typed -t -Y lease,ofd-lock:R -p $$
	start_watch scoped -t --class file -p "${pids[older]}"
	ask_for_each_kind
	await_json typed 'last_rows("task"; true) | length == 2'
	await_lines scoped 2
	assert_json typed 'rows("task") | map(.pid) | unique' \
		". == ([${pids[ofd-lock.waiter]}, ${pids[lease.waiter]}] | sort)"
	assert_json scoped 'rows("task")[].pid' ". == ${pids[older]}"
}

# loaded_programs PID
loaded_programs() {
	descriptor_info "$1" | awk '/^prog_id/ { print $2 }' | sort -u |
		xargs -n 1 bpftool prog show id
}

test_the_class_kernel_loads_no_program_for_files() {
	start_watch both --class kernel,file
	start_watch kernel --class kernel
	loaded_programs "${pids[both]}" >both.programs
	loaded_programs "${pids[kernel]}" >kernel.programs
	assert_match both.programs 'name on_flock'
	refute_match kernel.programs 'name [a-z_]*(flock|posix|lease|file)'
}

run_tests "$@"
