# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# How tests are selected, reported and counted. A result is one line of text, so it can come
# from under sudo or from a guest.

# The exit status of a script that has reported its own failures, as opposed to having crashed.
# shellcheck disable=SC2034
readonly TESTS_FAILED=3

# is_selected TEST [NAME...]: no name is given, or TEST contains one.
is_selected() {
	local test=$1 name

	(($# > 1)) || return 0
	for name in "${@:2}"; do
		[[ $test != *"$name"* ]] || return 0
	done
	return 1
}

# Each of these takes a test's name and, optionally, a remark.
report_pass() {
	echo "ok    $1${2:+ ($2)}"
}

report_failure() {
	echo "FAIL  $1${2:+ ($2)}"
}

report_skip() {
	if [[ ${CI:-} == true ]]; then
		report_failure "$1" "CI allows no skip: $2"
	else
		echo "skip  $1 ($2)"
	fi
}

# Indents standard input, and makes its control characters visible.
report_details() {
	cut -c -2000 | LC_ALL=C sed 's/[\x01-\x08\x0b-\x1f\x7f]/?/g; s/^/      /'
}

# Passes results through, and adds the total. It fails if a test did, or if none ran.
count_results() {
	local line passed=0 skipped=0 failures=() summary

	while IFS= read -r line; do
		printf '%s\n' "$line"
		case $line in
		"ok    "*) passed=$((passed + 1)) ;;
		"skip  "*) skipped=$((skipped + 1)) ;;
		"FAIL  "*) failures+=("${line#FAIL  }") ;;
		esac
	done
	((${#failures[@]} == 0)) || printf 'Failed: %s\n' "${failures[@]}"
	summary="$passed passed, ${#failures[@]} failed"
	((skipped == 0)) || summary+=", $skipped skipped"
	echo "$summary"
	((${#failures[@]} == 0 && passed + skipped > 0))
}
