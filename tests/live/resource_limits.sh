#!/bin/bash
# SPDX-License-Identifier: MIT
# Under a resource limit, locktop either does all of its work or names that limit.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

readonly FIXTURE=$ROOT/tests/recordings/version-1.jsonl.zst
readonly NOT_LOADED=127 # from the dynamic linker
readonly CHECK=(--check -o --user-stacks --frequency 11)

# sweep FLAG FIRST STEP OPTION...: raises that ulimit until locktop succeeds. Each failure must name
# the limit, and the success must print what a run without the limit does.
sweep() {
	local flag=$1 limit status refusals=0

	rm -f copy
	"$LOCKTOP" "${@:4}" >expected
	for ((limit = $2; ; limit += $3)); do
		rm -f copy
		status=0
		(ulimit "$flag" "$limit" && exec "$LOCKTOP" "${@:4}") >out 2>err || status=$?
		((status != NOT_LOADED)) || continue
		if ((status == 0)); then
			grep -q ulimit out || break
			# --check names the limit among its findings if only an optional feature lacks room.
			tr -s ' \n' ' ' <out >err
		else
			assert_equal "$status at $limit" "1 at $limit"
		fi
		assert_match err " $limit( KiB)? \(ulimit $flag\)"
		refute_match out 'FAILED'
		refusals=$((refusals + 1))
	done
	diff expected out
	((refusals > 0)) || fail "the limit never mattered"
}

test_too_few_descriptors_are_named() {
	sweep -n 4 1 "${CHECK[@]}"
	sweep -n 4 1 --replay "$FIXTURE" --record copy
}
deadlines[test_too_few_descriptors_are_named]=180

test_too_little_address_space_is_named() {
	sweep -v 8000 2000 "${CHECK[@]}"
}

test_a_lack_of_memory_is_not_blamed_on_the_recording() {
	sweep -v 8000 200 --replay "$FIXTURE" --format json --view all -v
	sweep -d 2000 500 --replay "$FIXTURE" --format html --record copy
}

test_the_limit_on_file_size_is_named() {
	local option

	for option in --output --record; do
		assert_status 1 prlimit --fsize=512 "$LOCKTOP" --replay "$FIXTURE" -q -E 1 \
			--output /dev/null --format html "$option" "file$option"
		assert_match err '512 bytes \(ulimit -f\)'
	done
}

test_the_limit_on_tasks_is_named() {
	assert_status 1 setpriv --reuid 65534 prlimit --nproc=1 /proc/self/fd/3 --replay - \
		3<"$LOCKTOP" <"$FIXTURE"
	assert_match err ' 1 \(ulimit -u\)'
}

# pthread_create() gives one error for all of these.
test_a_thread_that_cannot_start_names_every_possible_limit() {
	assert_status 1 setpriv --reuid 65534 prlimit --nproc=1 --as=$((1 << 32)) --data=$((1 << 31)) \
		/proc/self/fd/3 --replay - 3<"$LOCKTOP" <"$FIXTURE"
	assert_match err '\(ulimit -u\).*\(ulimit -v\).*\(ulimit -d\).*pids.max has been reached$'
}

test_the_limit_on_locked_memory_is_named() {
	local copy allowance

	allowance=$(</proc/sys/kernel/perf_event_mlock_kb)
	(($(</proc/sys/kernel/perf_event_paranoid) >= 0 && allowance < 1024)) ||
		skip "perf events may lock much memory"
	# Each copy takes over 128 KiB a CPU from its real user's locked memory limit.
	for ((copy = 0; copy <= allowance / 128; copy++)); do
		spawn "copy$copy" prlimit --memlock=0 setpriv --ruid 65533 --bounding-set -ipc_lock \
			"$LOCKTOP" -d 0.1 --frequency 11 -p $$
		await_job "copy$copy" test -s "copy$copy"
	done
	await grep -q 'no hotspots.*ulimit -l' copy*.err
}

test_the_soft_descriptor_limit_is_raised_but_not_for_the_command() {
	assert_status 0 prlimit --nofile=12: "$LOCKTOP" --output report -- sh -c 'ulimit -Sn'
	assert_equal "$(<out)" 12
}

run_tests "$@"
