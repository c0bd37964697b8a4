#!/bin/bash
# SPDX-License-Identifier: MIT
# Choosing processes by name with -p.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

test_a_name_selects_its_processes_live_and_in_a_replay() {
	local name=a-name-longer-than-a-comm-$$
	cp "$LOCKLOAD" "$name"
	LOCKLOAD=$PWD/$name start_load wanted --hold
	start_load other --hold
	"$LOCKTOP" -p "$name" -t -Y mutex --duration 0.2 --format json >report
	assert_json report 'rows("task") | map(.pid) | unique' ". == [${pids[wanted]}]"
	assert_json report '.[0].scope' "startswith(\"process $name;\")"

	assert_status 2 "$LOCKTOP" -p "$name,${name}x"
	assert_match err "no process named '${name}x'"
	assert_status 0 "$LOCKTOP" --replay "$ROOT/tests/recordings/version-1.jsonl.zst" \
		-p postgres,absent -t --format json
	assert_json out 'rows("task") | map(.comm) | unique' '. == ["postgres"]'
	assert_match err '-p absent matched no wait'
}

test_a_process_with_a_stuck_mmap_lock_is_found_by_its_comm() {
	[[ -c /dev/fuse ]] || skip "it needs /dev/fuse"
	cp "$LOCKLOAD" "stuck-$$"
	LOCKLOAD=$PWD/stuck-$$ start_load load --lock mmap --hold
	assert_status 0 "$LOCKTOP" --format json -t -p "stuck-$$" --duration 0.2
	assert_json out 'rows("task")' 'one(.waiting == 1)'
	assert_match err 'could not read the command line'
}

run_tests "$@"
