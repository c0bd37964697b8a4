#!/bin/bash
# SPDX-License-Identifier: MIT
# The folded format, from which flame graphs are made.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

test_folded_stacks_add_up_to_the_waiting() {
	trace_load "wait --ms 100 --repeat 2" --format folded -Y mutex -L f_pos_lock
	assert_match report ';(__)?fdget_pos;\[mutex\] [0-9]+$'
	awk '{ print $NF }' report >figures
	assert_json figures add "near($(measured load total); 2)"
}

test_a_delay_splits_folded_stacks_and_is_explained_for_a_page() {
	trace_load "wait --ms 500" --format folded -d 0.1 -L f_pos_lock
	(($(grep -c 'fdget_pos;.mutex' report) >= 2)) || fail "there is one report: $(<report)"
	awk '{ print $NF }' report >figures
	assert_json figures add "near($(measured load total); 2)"
	assert_status 0 "$LOCKTOP" --format html -d 0.1 -n 2
	assert_match err 'html writes one report for the whole run'
}

run_tests "$@"
