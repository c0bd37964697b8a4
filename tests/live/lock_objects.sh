#!/bin/bash
# SPDX-License-Identifier: MIT
# A lock's object is never that of an earlier lock, and -L can select locks by it.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

test_a_lock_filter_takes_a_name_a_member_or_a_path() {
	local name
	start_load position --lock mutex --file "$PWD/log" --hold
	start_load other --lock directory --hold
	for name in file.f_pos_lock f_pos_lock "$PWD/log"; do
		assert_status 0 "$LOCKTOP" --format json -t --duration 0.2 -L "$name" \
			-p "${pids[position]},${pids[other]}"
		assert_json out 'rows("task")' "one(.tid == $(waiter position))"
	done
}

test_a_reused_address_never_keeps_the_old_path() {
	# shellcheck disable=SC2016
	trace_script 'exec taskset -c 0 "$0" wait --file "$PWD/log" --distinct --repeat 41 --ms 5 \
		--outlier-ms 400' --format json -l -L f_pos_lock
	assert_json report 'rows("lock")' 'length == 41 and all(.contended == 1) and
		(map(.address) | unique | length) < 41 and
		(map(.object | values) | length == (unique | length))'
	assert_json report 'rows("lock")[0].object' ". == \"$PWD/log20\""
}

test_a_deleted_file_does_not_pass_for_its_successor() {
	start_load load --file "$PWD/log" --hold
	rm log
	touch log
	assert_status 0 "$LOCKTOP" --format json -l --duration 0.2 -p "${pids[load]}"
	assert_json out 'rows("lock"; .waiting == 1)' "one(.object == \"$PWD/log (deleted)\")"
}

test_a_process_lock_names_its_process() {
	need_cpus 2
	trace_load "storm --lock spinlock --seconds 0.5" --format json -l
	assert_json report 'rows("lock")[0]' ".name == \"files_struct.file_lock\" and
		.object == \"lockload[$(measured load pid)]\""
}

run_tests "$@"
