#!/bin/bash
# SPDX-License-Identifier: MIT
# When and where the holder sampler's clock runs, and which waits it reaches.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/file_locks.sh
. "$ROOT/tests/lib/file_locks.sh"

# has_clock JOB
has_clock() {
	[[ $(find "/proc/${pids[$1]}/fd" -lname '*perf_event*') ]]
}

# recorded_samples FILE: the holder samples of a recording, as objects.
recorded_samples() {
	zstdcat "$1" | jq -c --slurp '.[0].fields.holders as $fields | .[].holders[]? |
		[$fields, .] | transpose | map({(.[0]): .[1]}) | add'
}

test_the_clock_runs_only_while_tasks_wait() {
	hold holder lock
	start_watch report --class file -l -d 1 -p $$
	await not has_clock report
	ask waiter lock
	await has_clock report
	await_json report 'any(rows("lock")[]; .holder_states.sleeping > 0)'
}

# A tick looks at only a few of these, which are also older than locktop.
test_a_few_waits_of_many_stand_for_the_rest() {
	spawn pile "$LOCKLOAD" pile --locks 50 --waiters 200
	await_event pile blocked
	"$LOCKTOP" --format json -l -Y mutex -p "${pids[pile]}" --duration 2 --record run >report
	recorded_samples run >samples
	assert_json samples 'map(.lock) | unique | length' '. == 50'
	assert_json samples 'sum(.time)' \
		". / $(query report 'rows("lock") | waited') | . > 0.5 and . < 1.1"
}

test_a_job_is_not_sampled_as_the_holder_in_its_own_wait() {
	spawn holder flock file "$LOCKLOAD" file --poll-ms 0.001 file
	await_event holder polling
	"$LOCKTOP" --class file -p $$ --duration 1 --record run >/dev/null
	recorded_samples run >samples
	assert_json samples 'map(.holder | select(. != 0)) | unique | length' '. == 1'
}

test_text_and_html_have_the_state_beside_the_holder() {
	hold holder lock
	ask waiter lock
	"$LOCKTOP" --class file -p $$ --duration 1 --record run >/dev/null
	assert_status 0 "$LOCKTOP" --replay run --class file -l
	assert_match out "/lock +lockload\[${pids[holder]}\] +asleep\$"
	assert_status 0 "$LOCKTOP" --replay run --class file -l --format html
	assert_match out "^<tbody>.*>lockload\[${pids[holder]}\](</code> )?<[^>]*>asleep<"
}

run_tests "$@"
