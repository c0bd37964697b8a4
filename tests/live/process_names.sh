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

run_tests "$@"
