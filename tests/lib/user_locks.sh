# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Jobs of `lockload user`. The checks at the end run both on the host and in the guests.

# The harness defines pids.
# shellcheck disable=SC2154

# trace_user_locks JOB OPTION...: sees the processes that the test starts from now on.
trace_user_locks() {
	start_trace "$1" --class user --view caller,task,lock,holder -p $$ "${@:2}"
}

# take_turns JOB OPTION...: the job stays, so that a slow host still finds its program to read.
take_turns() {
	spawn "$1" nice -n -20 "$LOCKLOAD" user --stay "${@:2}"
}

# finish_turns REPORT JOB...
finish_turns() {
	local job

	for job in "${@:2}"; do
		await_event "$job" "done"
	done
	stop_trace "$1"
	for job in "${@:2}"; do
		release "$job"
	done
}

# assert_user_time REPORT JOB: its threads waited for as long as their own clocks say.
assert_user_time() {
	assert_json "$1" "{job: \"$2\", waited: rows(\"task\"; .tid |
		IN($(query "$2" 'map(select(.event == "taker").tid) | join(", ")'))) | waited}" \
		".waited | near($(measured "$2" total); 5)"
}

# check_user_times KIND...
check_user_times() {
	local kind

	trace_user_locks report
	for kind; do
		take_turns "$kind" --lock "$kind" --ms $((5 * SLOWDOWN)) --seconds $((SLOWDOWN > 1 ? 3 : 1))
	done
	finish_turns report "$@"
	for kind; do
		assert_user_time report "$kind"
	done
	assert_json report 'rows("caller")' \
		'(map(select(.caller // "" | startswith("user_lock_take+"))) | waited) > 0.9 * waited'
	assert_json report . 'sum(.lost.waits) == 0'
}

# The hog sleeps with the lock, so that the quick holders need not wait for a CPU with it.
check_hog() {
	trace_user_locks report -v
	take_turns load --threads 5 --hog-ms $((50 * SLOWDOWN)) --ms 0 --seconds $((SLOWDOWN > 1 ? 4 : 1))
	finish_turns report load
	assert_json report '{all: rows("holder") | waited, hog: rows("holder"; .comm == "hog") | waited}' \
		'.all > 0 and .hog >= 0.85 * .all'
	assert_json report 'rows("holder"; .comm == "hog")[0].holder_stacks | map(.frames[:2])' \
		'any((.[0] | startswith("user_lock_release+")) and (.[1] | startswith("user_hog_turn+")))'
}

# Two programs map the lock's file, each at an address of its own.
check_shared_lock() {
	local job

	trace_user_locks report
	for job in one other; do
		take_turns "$job" --place shared --file lock --threads 2 --gated \
			--ms $((5 * SLOWDOWN)) --seconds $((SLOWDOWN > 1 ? 3 : 1))
		await_event "$job" ready
	done
	signal one USR2
	signal other USR2
	finish_turns report one other
	assert_user_time report one
	assert_user_time report other
	assert_json report 'rows("lock")' 'one(.object | endswith("/lock"))'
}
