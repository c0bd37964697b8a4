#!/bin/bash
# SPDX-License-Identifier: MIT
# The harness itself: a test that goes wrong in any way is reported, and leaves nothing behind.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# run_inner STATUS BODY: runs a script with one test, and counts its results.
run_inner() {
	printf '%s\n' '#!/bin/bash' ". ${ROOT@Q}/tests/lib/harness.sh" 'deadlines[test_it]=1' \
		"test_it() { $2; }" 'run_tests "$@"' >inner.sh
	chmod +x inner.sh
	assert_status "$1" ./inner.sh
	count_results <out >counted || true
}

test_every_kind_of_failure_is_reported() {
	local body

	echo '{"n":1}' >data
	# shellcheck disable=SC2016
	for body in 'false; true' 'false | true' 'value=$(false; true); true' 'exit 77' 'defer false' \
		"assert_json $PWD/data '.[].n' '. == 2'" "assert_json $PWD/data empty true" \
		"assert_json $PWD/data '.[].n' empty" "assert_json $PWD/data '.[].n' 'not jq'" \
		'refute_match absent text' 'spawn job false; reap job'; do
		run_inner "$TESTS_FAILED" "$body"
		assert_match counted '^0 passed, 1 failed$'
	done
	run_inner 0 "assert_json $PWD/data '.[].n' '. == 1'"
	assert_match counted '^1 passed, 0 failed$'
}

test_a_skip_fails_only_in_ci() {
	CI='' run_inner 0 'skip the reason'
	assert_match counted '^0 passed, 0 failed, 1 skipped$'
	CI=true run_inner "$TESTS_FAILED" 'skip the reason'
	assert_match counted '^FAIL .*the reason'
}

test_a_test_past_its_deadline_is_cleaned_up() {
	run_inner "$TESTS_FAILED" "cgroup=\$(make_cgroup); CGROUP=\$cgroup start_load load --hold
		echo \"\${pids[load]} \$cgroup\" >$PWD/made; reap load"
	assert_match counted 'past its deadline'
	read -r pid cgroup <made
	not is_running "$pid"
	not test -d "$(cgroup_directory "$cgroup")"
}

run_tests "$@"
