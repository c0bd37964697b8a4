# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Watches one of the programs in tests/programs, which contend for their locks until the test ends.

# The harness defines pids, and the tests use PROGRAMS.
# shellcheck disable=SC2154,SC2034
readonly PROGRAMS=$ROOT/tests/programs

# watch_locks PID
watch_locks() {
	start_watch report --class user --view lock,caller -p "$1"
}

# watch_program COMMAND...
watch_program() {
	spawn program "$@"
	watch_locks "${pids[program]}"
}

# watch_stripped FILE ARGUMENT...: runs a copy named `stripped`.
watch_stripped() {
	strip -o stripped "$1"
	watch_program ./stripped "${@:2}"
}

# stripped_name FILE SYMBOL [OFFSET]: what a lock at that symbol is called in the stripped copy.
stripped_name() {
	local address

	address=$(nm --demangle "$1" | awk -v name="$2" '$3 == name { print $1 }')
	printf 'stripped+%#x\n' $((0x$address + ${3:-0}))
}

json_list() {
	jq --null-input --compact-output '$ARGS.positional' --args "$@"
}

# await_locks TYPE NAME...
await_locks() {
	await_json report "$(json_list "${@:2}") - (rows(\"lock\"; .type == \"$1\") | map(.name)) |
		if . == [] then true else {missing: .} end"
}

# await_callers REGEX...
await_callers() {
	await_json report "(rows(\"caller\") | map(.caller // empty)) as \$callers |
		all($(json_list "$@")[]; . as \$pattern | any(\$callers[]; test(\$pattern)))"
}

# assert_only_locks NAME...: after a few more rounds, no other lock keeps having waits, as an idle
# thread would. A lock's first reports may come before its name. `null` is a heap lock.
assert_only_locks() {
	await_lines report 8
	stop_watch report
	assert_json report 'rows("lock") | group_by(.address)[] | select(length > 3) | last |
		.name | tostring' "IN($(json_list "$@")[])"
}

# assert_unseen TEXT: the verdict on the program says that these locks cannot be seen.
assert_unseen() {
	"$LOCKTOP" --class locks -p "${pids[program]}" --duration 0.5 | tr -s '\n ' ' ' >verdict
	assert_match verdict "$1"
}
