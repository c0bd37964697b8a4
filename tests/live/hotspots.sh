#!/bin/bash
# SPDX-License-Identifier: MIT
# The CPU profile that --frequency adds to reports.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# profile_storm OPTION...: the profile covers the whole machine, and threads contend only while they
# run at once, so the storm takes precedence over other work.
profile_storm() {
	with_precedence "$LOCKTOP" --format json -a --frequency 499 -- \
		"$LOCKLOAD" storm --quiet "$@" >report 2>report.err
}

test_hotspots_find_the_spinning_and_add_up() {
	need_cpus 2
	profile_storm --lock long-spinlock --seconds 2
	assert_json report '.[0].hotspots' '.frequency == 499 and
		.in_lock > 0.02 * .busy and .in_lock < .busy and
		.busy > 2e9 and .busy <= 1.05 * .capacity and
		any(.functions[]; .in_lock and (.function | test("spin_lock"))) and
		any(.stacks[].frames[]; . == "posix_test_lock")'
}

test_work_with_interrupts_off_is_not_taken_for_lock_code() {
	profile_storm --lock two-callers --seconds 1
	assert_json report '.[0].hotspots' 'any(.stacks[].frames[]; . == "eventfd_write") and
		all(.functions[]; .function != "_raw_spin_unlock_irq" or (.in_lock | not))'
}

test_only_html_samples_unasked_and_zero_turns_that_off() {
	assert_status 0 "$LOCKTOP" --format json --duration 0.1
	assert_json out '.[0]' 'has("hotspots") | not'
	trace_load "storm --seconds 0.5" -a --format html
	assert_match report 'Hotspots'
	assert_match report '11 Hz'
	trace_load "storm --seconds 0.5" -a --format html --frequency 0
	refute_match report Hotspots
}

run_tests "$@"
