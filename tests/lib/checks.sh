# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Assertions, and waiting for a condition. A failed check ends the test.

# fail MESSAGE
fail() {
	local frame

	for ((frame = 1; frame < ${#FUNCNAME[@]}; frame++)); do
		if [[ ${BASH_SOURCE[frame]} != */tests/lib/* && ${FUNCNAME[frame]} != main ]]; then
			echo "${BASH_SOURCE[frame]#"$ROOT/"}:${BASH_LINENO[frame - 1]}:" \
				"in ${FUNCNAME[frame]}"
		fi
	done >&2
	printf '%s\n' "$*" >&2
	exit 1
}

# within SECONDS COMMAND...: repeats the command until it succeeds. Unlike await, it leaves a
# missed deadline to its caller.
within() {
	local deadline=$((${EPOCHREALTIME/./} + $1 * SLOWDOWN * 1000000))

	until "${@:2}"; do
		((${EPOCHREALTIME/./} < deadline)) || return 1
		sleep 0.03
	done
}

# await COMMAND...
await() {
	within 15 "$@" || fail "never came true: $*"
}

# not COMMAND...: a negation that can be an argument, and that `set -e` does not overlook.
not() {
	! "$@"
}

# assert_equal SEEN EXPECTED
assert_equal() {
	[[ $1 == "$2" ]] || fail "expected '$2', seen '$1'"
}

# assert_match FILE REGEX, and refute_match: an extended expression, on any line.
assert_match() {
	grep -qaE -- "$2" "$1" || fail "nothing matches '$2' in $1:"$'\n'"$(head -n 40 "$1")"
}

refute_match() {
	[[ -e $1 ]] || fail "$1 does not exist"
	! grep -aE -- "$2" "$1" || fail "'$2' matches in $1"
}

# assert_status STATUS COMMAND...: runs it, with its output in the files `out` and `err`.
assert_status() {
	local status=0

	"${@:2}" >out 2>err || status=$?
	((status == $1)) || fail "expected status $1, seen $status from: ${*:2}"
}

# query FILE FILTER: prints what a jq filter gives. Its input is the array of the file's objects,
# and it can use the functions in reports.jq.
query() {
	jq -L "$ROOT/tests/lib" --slurp --raw-output --compact-output \
		"include \"reports\"; $2" "$1"
}

# holds FILE FILTER: the filter gives `true`, once. It fails if the last line is incomplete.
holds() {
	[[ $(query "$1" "$2" 2>/dev/null) == true ]]
}

# assert_json FILE SELECTION CONDITION: the selection gives at least one value, and the condition
# is true of each. A failure shows the values.
assert_json() {
	local verdict

	verdict=$(query "$1" "[$2] | verdict($3)")
	[[ $verdict == true ]] || fail "in $1, of: $2"$'\n'"expected: $3"$'\n'"seen: $verdict"
}

# await_json FILE FILTER
await_json() {
	within 15 holds "$@" ||
		fail "never came true in $1: $2"$'\n'"$(query "$@" 2>&1; tail -n 4 "$1")"
}

# recorded FILE COUNT: a recording that is still being written has at least that many intervals.
recorded() {
	(($(zstdcat "$1" 2>/dev/null | grep -c '^{"interval"') >= $2))
}
