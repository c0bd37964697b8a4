#!/bin/bash
# SPDX-License-Identifier: MIT
# A wait belongs to the cgroup where it began, shown by its path.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

test_a_wait_stays_with_the_cgroup_where_it_began() {
	local top first second

	top=$(make_cgroup) first=$(make_cgroup first) second=$(make_cgroup second)
	start_trace report --lock-cgroup -Y mutex -G "$top"
	CGROUP=$first start_load load --hold
	move_to_cgroup "$second" "${pids[load]}"
	release load
	stop_trace report
	assert_json report 'rows("cgroup")' "one(.cgroup == \"$first\" and .contended == 1)"
}

test_a_cgroup_made_after_the_start_has_its_path() {
	local late

	start_trace report --lock-cgroup -Y mutex
	late=$(make_cgroup made/later)
	CGROUP=$late run_load load --ms 10
	stop_trace report
	assert_json report "rows(\"cgroup\"; .cgroup_id == $(cgroup_id "$late"))" \
		"one(.cgroup == \"$late\" and .contended == 1)"
}

test_threads_of_one_process_count_in_their_own_cgroups() {
	local top waiters holder

	top=$(make_cgroup)
	waiters=$(make_threaded_cgroup waiters) holder=$(make_threaded_cgroup holder)
	start_trace report --lock-cgroup -Y mutex -G "$top"
	CGROUP=$top run_load load --ms 50 --waiter-cgroup "$(cgroup_directory "$waiters")" \
		--holder-cgroup "$(cgroup_directory "$holder")"
	stop_trace report
	assert_json report 'rows("cgroup"; .wait_max >= 50e6)' "one(.cgroup == \"$waiters\")"
}

test_the_filter_includes_descendants_old_and_new_and_nothing_else() {
	local parent old new sibling

	parent=$(make_cgroup app) old=$(make_cgroup app/old) sibling=$(make_cgroup app-sibling)
	start_trace report --lock-cgroup -Y mutex --cgroup-filter "$parent"
	new=$(make_cgroup app/new/deep)
	CGROUP=$parent run_load load --ms 1 --repeat 1
	CGROUP=$old run_load load --ms 1 --repeat 2
	CGROUP=$new run_load load --ms 1 --repeat 3
	CGROUP=$sibling run_load load --ms 1 --repeat 4
	stop_trace report
	assert_json report 'rows("cgroup") | map([.contended, .cgroup]) | sort' \
		". == [[1, \"$parent\"], [2, \"$old\"], [3, \"$new\"]]"
}

test_the_filter_takes_a_list_of_paths_in_any_spelling() {
	local a b c d cgroup

	a=$(make_cgroup a) b=$(make_cgroup b) c=$(make_cgroup c) d=$(make_cgroup d)
	start_trace report --lock-cgroup -Y mutex -G "${a#/},$b/,$(cgroup_directory "$c")"
	for cgroup in "$a" "$b" "$c" "$d"; do
		CGROUP=$cgroup run_load load --ms 1
	done
	stop_trace report
	assert_json report 'rows("cgroup") | map(.cgroup) | sort' ". == [\"$a\", \"$b\", \"$c\"]"
}

test_no_cgroup_mount_costs_only_the_paths() {
	# shellcheck disable=SC2016
	unshare --mount sh -ec 'umount --all --types cgroup,cgroup2 --lazy; exec "$@"' sh \
		"$LOCKTOP" --format json --view all -Y mutex -- "$LOCKLOAD" wait --quiet --ms 10 >report
	assert_json report 'rows("caller"; .caller | is_seek)' 'one(.contended == 1)'
	assert_json report 'rows("cgroup")' 'ended >= 1'
}

run_tests "$@"
