#!/bin/bash
# SPDX-License-Identifier: MIT
# Full tables, short intervals and a stopped locktop lose no wait and no time.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# A waiter's clock includes its system call, so over short waits it can only be an upper bound.
test_tiny_tables_keep_the_totals_and_say_what_detail_was_lost() {
	local cgroup view

	cgroup=$(make_cgroup)
	start_trace report --view all -Y mutex -M 64 -G "$cgroup"
	CGROUP=$cgroup flood "${pids[report]}" undrained --threads 2000 --repeat 5000
	CGROUP=$cgroup run_load load --threads 2000 --repeat 50000 --distinct --ms 0
	stop_trace report
	assert_equal "$(measured undrained count) $(measured load count)" "5000 50000"
	for view in caller task lock cgroup; do
		assert_json report "rows(\"$view\") | {ended: ended, waited: waited}" \
			".ended == 55000 and .waited > 0 and
			.waited <= $(measured undrained total) + $(measured load total)"
	done
	assert_json report '.[] | del(.rows)' \
		'.lost.waits == 0 and .lost.detail > 0 and any(.notes[]; test("-M|--map-nr-entries"))'
	assert_json report 'reports("lock")[] | .rows |= map(select(.kind == "other"))' \
		'(.rows | sum(.contended)) == .lost.detail'
}
deadlines[test_tiny_tables_keep_the_totals_and_say_what_detail_was_lost]=180

# assert_subjects_known JOB: under 1% of the waiting lacks a caller, lock name, command or cgroup.
assert_subjects_known() {
	local view

	for view in caller:caller lock:name task:comm cgroup:cgroup; do
		assert_json "$1" "rows(\"${view%:*}\") | {all: waited,
			other: (map(select(.${view#*:} == \"(other)\")) | waited)}" '.other < .all / 100'
	done
}

test_tiny_tables_keep_callers_lock_names_commands_and_cgroups() {
	local cgroup

	cgroup=$(make_cgroup)
	start_trace report --view all -Y mutex -M 256 -G "$cgroup"
	CGROUP=$cgroup flood "${pids[report]}" load --threads 100 --repeat 5000
	stop_trace report
	assert_subjects_known report
	assert_json report 'rows("lock"; .kind == "other" and .name == "file.f_pos_lock")' \
		'ended > 1000 and all(.address == null and .object == null)'
	assert_json report 'rows("task"; .kind == "other" and .comm == "waiter")' \
		'ended > 1000 and all(.tid == null)'
}

test_churn_fills_the_history_but_not_the_recording() {
	local cgroup job loads=()

	cgroup=$(make_cgroup)
	start_trace report --view all -M 8192 -G "$cgroup" --record recording
	for job in a b c d; do
		in_cgroup "$cgroup" "$LOCKLOAD" churn --waits 45000 >$job &
		loads+=($!)
	done
	wait "${loads[@]}"
	stop_trace report
	"$LOCKTOP" --replay recording --format json --view all >replay
	for job in report replay; do
		assert_subjects_known $job
		assert_json $job '.[] | del(.rows)' \
			'.lost.detail > 0 and any(.notes[]; test("history")) and all(.notes[]; test("-M") | not)'
	done
	"$LOCKTOP" --replay recording --format json -d 1 -E 1 >intervals
	assert_json intervals 'sum(.lost.detail)' '. == 0'
}
deadlines[test_churn_fills_the_history_but_not_the_recording]=180

test_tiny_tables_keep_the_time_of_many_sleepers() {
	trace_load "wait --waiters 500 --ms 500" --format json -t -Y mutex -M 64
	assert_json report '.[] | del(.rows)' ".lost.waits == 0 and .totals.contended == 500 and
		(.totals.wait_total | near($(measured load total); 1))"
}

test_text_says_what_detail_was_lost() {
	start_trace report --format text -l -Y mutex -M 64
	flood "${pids[report]}" load --repeat 2000
	stop_trace report
	assert_match report '\(other\)'
	cat report report.err >both
	assert_match both '-M|--map-nr-entries'
}

test_collection_recovers_from_full_tables() {
	local cgroup

	cgroup=$(make_cgroup)
	start_watch report -t --view caller -Y mutex -M 64 -G "$cgroup"
	CGROUP=$cgroup flood "${pids[report]}" undrained --threads 200 --repeat 3000
	await_lines report 6
	CGROUP=$cgroup run_load load --lock mutex --repeat 2 --ms 300
	await_lines report 6
	stop_watch report
	assert_json report 'map(.lost.detail) | add' '. > 0'
	assert_json report "rows(\"task\"; .tid == $(waiter load))" 'ended == 2'
	assert_json report 'rows("caller"; .wait_max >= 300e6)[].caller' is_seek
}

test_short_intervals_add_up_to_the_whole_run() {
	local cgroup whole

	cgroup=$(make_cgroup)
	start_trace whole -t -Y mutex -G "$cgroup"
	start_trace report --view all -Y mutex -G "$cgroup" -d 0.1
	CGROUP=$cgroup run_load load --waiters 25 --repeat 400 --ms 10
	stop_trace report
	stop_trace whole

	whole=$(query whole '.[0].totals.wait_total')
	assert_json whole '.[].totals' \
		".contended == 10000 and (.wait_total | near($(measured load total); 2))"
	assert_json report 'group_by(.view)[] | {view: .[0].view, lost: sum(.lost.waits),
		spanning: sum(.totals.waiting), ended: ([.[].rows[]] | ended), waited: ([.[].rows[]] | waited)}' \
		".lost == 0 and .spanning > 0 and .ended == 10000 and (.waited | near($whole; 0.2))"
}

test_a_minute_under_sigstop_loses_no_time() {
	local cgroup

	cgroup=$(make_cgroup)
	start_watch report -t -Y mutex -G "$cgroup"
	CGROUP=$cgroup start_load spanning --hold
	await_json report 'rows("task") != []'

	signal report STOP
	CGROUP=$cgroup run_load inside --repeat 120 --ms 500
	signal report CONT
	await_lines report 2
	release spanning
	await_lines report 3
	stop_watch report

	assert_json report "rows(\"task\"; .tid == $(waiter inside))" \
		"ended == 120 and (waited | near($(measured inside total); 0.1))"
	assert_json report "rows(\"task\"; .tid == $(waiter spanning))" \
		"ended == 1 and (waited | near($(measured spanning total); 0.1))"
	assert_json report '{seconds: sum(.seconds), lost: sum(.lost.waits)}' \
		'.seconds > 60 and .lost == 0'
}
deadlines[test_a_minute_under_sigstop_loses_no_time]=120

run_tests "$@"
