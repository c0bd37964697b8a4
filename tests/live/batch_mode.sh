#!/bin/bash
# SPDX-License-Identifier: MIT
# When reports are printed, how a run ends, and its exit status.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

test_iterations_print_that_many_reports_at_the_delay() {
	assert_status 0 "$LOCKTOP" --format json --delay 0.2 --iterations 4
	assert_json out 'map(.seconds)' 'length == 4 and add >= 0.75'
	assert_json out 'map(.end)' '. == unique'
}

test_the_default_delay_is_a_second() {
	assert_status 0 "$LOCKTOP" --format json -n 1
	assert_json out 'map(.seconds)' "one(. >= 0.95 and . < 1.5 * $SLOWDOWN)"
}

test_a_duration_gives_one_report() {
	assert_status 0 "$LOCKTOP" --format json --duration 1.3
	assert_json out 'map(.seconds)' "one(. >= 1.25 and . < 1.9 * $SLOWDOWN)"
}

test_a_duration_with_a_delay_gives_one_report_an_interval() {
	assert_status 0 "$LOCKTOP" --format json --duration 1 -d 0.1
	assert_json out 'map(.seconds)' 'length >= 3 and length <= 11 and add >= 0.95'
}

test_a_command_gives_one_report_unless_a_delay_is_given() {
	assert_status 0 "$LOCKTOP" --format json sleep 1.2
	assert_json out 'map(.seconds)' 'one(. >= 1.2)'
	assert_status 0 "$LOCKTOP" --format json -d 0.1 sleep 0.6
	assert_json out 'map(.seconds)' 'length >= 3 and add >= 0.6'
}

test_output_that_is_no_terminal_implies_batch() {
	assert_status 0 "$LOCKTOP" -d 0.1 -n 1
	assert_match out .
	refute_match out $'\e'
}

test_batch_prints_even_on_a_terminal() {
	term_start 120 200 "$LOCKTOP" --batch -t -S fdget_pos -d 0.1
	start_load load --repeat 100000 --ms 20 --name on-terminal
	await_screen on-terminal
	assert_equal "$(term display-message -p '#{alternate_on}')" 0
	term_keys C-c
	term_reap 0
}

test_a_signal_still_prints_the_report() {
	local name

	for name in INT TERM; do
		spawn report "$LOCKTOP" --format json --duration 1000
		await_job report has_links "${pids[report]}"
		signal report "$name"
		reap report
		assert_json report 'map(.seconds)' 'one(. < 1000)'
	done
}

test_the_exit_status_is_the_commands() {
	assert_status 42 "$LOCKTOP" --format json sh -c 'exit 42'
	assert_json out length '. == 1'
	# shellcheck disable=SC2016
	assert_status 137 "$LOCKTOP" --format json sh -c 'kill -KILL $$'
}

test_a_command_that_outlasts_the_run_is_ended() {
	assert_status 0 "$LOCKTOP" --format json --duration 0.1 sleep 1000
	# shellcheck disable=SC2016
	spawn report "$LOCKTOP" --format json sh -c 'echo $$ >pid; exec sleep 1000'
	await_job report test -s pid
	signal report TERM
	reap report 143
	await not is_running "$(<pid)"
}

test_a_command_that_cannot_run_gives_127() {
	assert_status 127 "$LOCKTOP" no-such-command
	assert_match err no-such-command
	touch not-executable
	assert_status 127 "$LOCKTOP" ./not-executable
	assert_match err not-executable
}

test_options_end_at_the_command() {
	assert_status 0 "$LOCKTOP" -q printf '%s\n' --version -t
	assert_match out '^--version$'
	assert_match out '^-t$'
}

test_a_commands_output_stays_out_of_machine_readable_reports() {
	local format

	for format in --format=json --format=csv '-x,'; do
		assert_status 0 "$LOCKTOP" "$format" echo from-the-command
		refute_match out from-the-command
		assert_match err from-the-command
	done
	assert_status 0 "$LOCKTOP" --format json --output saved echo from-the-command
	assert_match out from-the-command
}

test_a_command_inherits_no_descriptors_or_signal_settings() {
	local show='grep -E "^Sig(Blk|Ign)" /proc/self/status; ls /proc/self/fd'

	assert_status 0 "$LOCKTOP" --output saved bash -c "$show"
	assert_equal "$(<out)" "$(bash -c "$show")"
}

test_a_closed_pipe_ends_the_run() {
	local disposition

	for disposition in default ignore; do
		{ env "--$disposition-signal=PIPE" "$LOCKTOP" --format json -d 0.1 2>err || true; } |
			head -n 1 >out
		assert_json out length '. == 1'
	done
}

test_a_full_disk_is_an_error() {
	local format

	for format in text json csv; do
		assert_status 1 "$LOCKTOP" --format "$format" -d 0.1 --output /dev/full
		assert_match err 'No space left'
	done
	# shellcheck disable=SC2016
	assert_status 1 sh -c 'exec "$0" --duration 0.1 >/dev/full' "$LOCKTOP"
	assert_match err 'No space left'
}

test_an_output_file_that_cannot_be_made_stops_the_run_before_the_command() {
	assert_status 1 "$LOCKTOP" --output missing/report touch ran
	assert_match err missing/report
	not test -e ran
}

run_tests "$@"
