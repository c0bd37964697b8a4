# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Holders of file locks and their waiters, as jobs of `lockload file`. The checks at the end run
# both on the host and in the guests.

# The harness defines pids.
# shellcheck disable=SC2154

# hold JOB OPTION... FILE...: returns once the job has its first lock.
hold() {
	spawn "$1" "$LOCKLOAD" file --hold "${@:2}"
	await_event "$1" "done"
}

sleeps_on_file() {
	grep -qE 'locks_lock|setlk|lock_file_wait|break_lease' "/proc/$1/wchan"
}

# ask JOB OPTION... FILE: returns once the job is blocked, or has been refused twice.
ask() {
	spawn "$1" "$LOCKLOAD" file "${@:2}"
	if [[ " $* " == *" --poll-ms "* ]]; then
		await_event "$1" polling
	else
		await_job "$1" sleeps_on_file "${pids[$1]}"
	fi
}

# own_figure JOB FIELD: the tid or the total of the job's last request. This is quicker than jq.
own_figure() {
	[[ $(<"$1") =~ .*\"$2\":([0-9]+) ]] && echo "${BASH_REMATCH[1]}"
}

enter_own_cgroup() {
	CGROUP=$(make_cgroup)
	move_to_cgroup "$CGROUP" $$
}

# trace_files JOB: sees the file locks of the processes that were started after enter_own_cgroup.
trace_files() {
	start_trace "$1" --class file --view caller,task,lock,holder -G "$CGROUP"
}

# watch_files JOB: sees the file locks of the test's own processes.
watch_files() {
	start_watch "$1" --class file --view task,lock,holder -p $$
}

# assert_timed REPORT PERCENT JOB...: each job's one wait is over, and as long as the job found it.
assert_timed() {
	local job expected=

	for job in "${@:3}"; do
		expected+="${expected:+, }{pid: ${pids[$job]}, total: $(own_figure "$job" total)}"
	done
	assert_json "$1" "($expected) as \$job | \$job + {lost: sum(.lost.waits)} +
		(rows(\"task\"; .pid == \$job.pid) | {ended: ended, waited: waited})" \
		".lost == 0 and .ended == 1 and (.total as \$total | .waited | near(\$total; $2))"
}

# assert_blamed REPORT TID...: the holders are these threads, and no others.
assert_blamed() {
	local IFS=,

	assert_json "$1" 'rows("holder") | map(.tid) | unique' ". == ([${*:2}] | sort)"
}

# await_chain REPORT DEADLOCK TID...: the latest report has a chain of just these waiters.
await_chain() {
	local IFS=,

	await_json "$1" "any(last.chains[]; .deadlock == $2 and
		(.waits | map(.tid) | sort) == ([${*:3}] | sort))"
}

# A holder of each kind on a file of that name. The holders are threads.
hold_each_kind() {
	hold flock.holder --thread flock
	hold posix-lock.holder --thread --kind posix-lock --start 100 --length 100 posix-lock
	hold ofd-lock.holder --thread --kind ofd-lock --start 7 ofd-lock
	hold lease.holder --thread --kind lease lease
}

ask_for_each_kind() {
	ask flock.waiter --read flock
	ask posix-lock.waiter --kind posix-lock --start 150 --length 10 posix-lock
	ask ofd-lock.waiter --kind ofd-lock --read --start 9 --length 1 ofd-lock
	ask lease.waiter --kind open lease
}

readonly KINDS=(flock posix-lock ofd-lock lease)

# assert_each_kind REPORT: the rows of the waiters above have their files, ranges and callers.
assert_each_kind() {
	assert_json "$1" '{locks: rows("lock") | map([.type, .name, .object]), callers: rows("caller")}' \
		"([[\"flock\", null], [\"lease\", null], [\"ofd-lock\", \"byte 9\"],
		[\"posix-lock\", \"bytes 150-159\"]] | map(. + [\"$PWD/\" + .[0]])) - .locks == [] and
		[\"flock:R\", \"lease:W\", \"ofd-lock:R\", \"posix-lock:W\"] - (.callers | map(.type)) == []
		and all(.callers[].caller; test(\"sys_flock|fcntl|open\"))"
}

# check_each_kind PERCENT
check_each_kind() {
	local kind threads=()

	enter_own_cgroup
	trace_files report
	hold_each_kind
	hold polled.holder polled
	ask_for_each_kind
	ask polled.waiter --poll-ms 20 polled
	sleep 0.5
	for kind in "${KINDS[@]}" polled; do
		release "$kind.holder"
		reap "$kind.waiter"
		threads+=("$(own_figure "$kind.holder" tid)")
	done
	stop_trace report
	assert_timed report "$1" {flock,posix-lock,ofd-lock,lease}.waiter
	assert_timed report 10 polled.waiter
	assert_blamed report "${threads[@]}"
	assert_each_kind report
}

# nested_flock JOB OUTER INNER [OPTION]: flock(1) holds the one file while a child, once the FIFO
# `JOB.go` is opened, waits for the other. That child's id goes to `JOB.pid`.
nested_flock() {
	mkfifo "$1.go"
	# shellcheck disable=SC2016
	spawn "$1" flock "${@:4}" "$2" sh -c \
		'echo $$ >"$0.pid" && : <"$0.go" && exec flock "$1" true' "$1" "$3"
	await test -s "$1.pid"
}

# Two flock commands take the files a and b in opposite orders. One child lacks the descriptor.
deadlock_flock_commands() {
	nested_flock one a b
	nested_flock other b a --close
	: >one.go
	: >other.go
	await sleeps_on_file "$(<one.pid)"
	await sleeps_on_file "$(<other.pid)"
}

# Of holders that are older than locktop only the processes are known, so their threads are guesses.
check_older_waits() {
	local kind holders=()

	enter_own_cgroup
	hold_each_kind
	ask_for_each_kind
	deadlock_flock_commands
	trace_files report
	sleep 0.1
	for kind in "${KINDS[@]}"; do
		release "$kind.holder"
		reap "$kind.waiter"
		holders+=("${pids[$kind.holder]}")
	done
	stop_trace report
	assert_json report . '(rows("task") | ended == 4 and length == 6 and all(.at_least)) and
		all(rows("holder")[]; (.uncertain // false) == (.comm == "lockload")) and
		(last.chains | one(.deadlock and (.waits | length) == 2))'
	assert_blamed report "${holders[@]}" "${pids[one]}" "${pids[other]}"
	assert_each_kind report
}
