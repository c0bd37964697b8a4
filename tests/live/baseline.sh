#!/bin/bash
# SPDX-License-Identifier: MIT
# --baseline, from the command line to the reports.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

readonly ALL_CLASSES=$ROOT/tests/recordings/version-2-classes.jsonl
readonly VERSION_1=$ROOT/tests/recordings/version-1.jsonl.zst

test_a_recording_does_not_differ_from_itself() {
	assert_status 0 "$LOCKTOP" --replay "$ALL_CLASSES" --baseline "$ALL_CLASSES" \
		--format json --view all --class kernel,file,blocked
	assert_json out '[reports("caller", "task", "lock", "cgroup", "holder")[].rows[].change]' \
		'unique == [0]'
}

test_the_changes_of_a_view_add_up_to_that_of_the_total() {
	local view
	assert_status 0 "$LOCKTOP" --replay "$ALL_CLASSES" --baseline "$VERSION_1" \
		--format json --view all --class all
	for view in caller task lock cgroup holder; do
		assert_json out "reports(\"$view\")[0]" '.baseline.totals.change != 0 and
			.baseline.classes.file.direction == "unknown" and
			((.rows | map(.change) | add) - .baseline.totals.change | fabs) < 1e-6'
	done
}

test_a_live_run_finds_a_restarted_lock_and_warns_of_its_scope() {
	assert_status 0 "$LOCKTOP" --record before --class user -- "$LOCKLOAD" user --seconds 0.5
	assert_status 0 "$LOCKTOP" --baseline before --class user --format json -l --output report \
		-- env "$LOCKLOAD" user --seconds 0.5
	assert_json report 'rows("lock"; .name == "user_global_lock")' 'one(.baseline.wait_total > 0)'
	assert_status 0 "$LOCKTOP" --replay "$ALL_CLASSES" --baseline before --format csv
	assert_match err 'The scopes differ.* and this run covers the whole machine'
}

test_formats_without_a_place_for_the_change_refuse_it() {
	local format
	for format in --format=folded --format=openmetrics '-x,'; do
		assert_status 2 "$LOCKTOP" --replay "$VERSION_1" --baseline "$VERSION_1" "$format"
		assert_match err 'baseline works on the screen and in text, json, csv and html'
	done
	assert_status 2 "$LOCKTOP" --replay "$VERSION_1" --batch --key change
	assert_match err 'change needs --baseline'
}

run_tests "$@"
