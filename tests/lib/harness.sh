# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# The harness for tests written in bash. A test script is executable, sources this file, defines
# functions named test_*, and ends with `run_tests "$@"`. Its arguments select tests by name.
#
# Each test runs as root in a process group of its own, under `set -e`, in an empty directory.
# When it ends or its deadline passes, the group is killed and its deferred commands run. Its output
# is shown only if it fails. SLOWDOWN multiplies every deadline, for emulated machines.

set -euo pipefail
export LC_ALL=C.UTF-8 PATH=$PATH:/usr/sbin:/sbin

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
SCRIPT=$(realpath "$0")
BUILD=$(cd "$ROOT" && realpath -m "${BUILD:-build}")
export BUILD LOCKTOP=${LOCKTOP:-$BUILD/locktop} LOCKLOAD=${LOCKLOAD:-$BUILD/lockload}
: "${SLOWDOWN:=1}"

readonly SKIPPED=77 TIMED_OUT=124
readonly DEFAULT_DEADLINE=60

# A script can give a test more seconds: deadlines[test_name]=120.
declare -A deadlines=()

# shellcheck source=tests/lib/results.sh
. "$ROOT/tests/lib/results.sh"
# shellcheck source=tests/lib/checks.sh
. "$ROOT/tests/lib/checks.sh"
# shellcheck source=tests/lib/programs.sh
. "$ROOT/tests/lib/programs.sh"
# shellcheck source=tests/lib/cgroups.sh
. "$ROOT/tests/lib/cgroups.sh"
# shellcheck source=tests/lib/terminal.sh
. "$ROOT/tests/lib/terminal.sh"

# skip REASON
skip() {
	echo "$*" >"$TEST_STATE/skipped"
	exit "$SKIPPED"
}

# defer COMMAND...: runs it after the test, however that ends. The last deferred runs first.
defer() {
	echo "${*@Q}" >>"$TEST_STATE/deferred"
}

# remark TEXT: shows it beside the test's result.
remark() {
	echo -n ", $*" >>"$TEST_STATE/remarks"
}

enter_test() {
	set -E
	shopt -s inherit_errexit
	trap 'fail "status $? from: $BASH_COMMAND"' ERR
	((EUID == 0)) || skip "it needs root"
	cd "$TEST_STATE/work"
	"$1"
}

clean_up_test() {
	local group=$1 command

	kill -KILL -- "-$group" 2>/dev/null || true
	tac "$TEST_STATE/deferred" | while read -r command; do
		(eval "$command") </dev/null || echo "clean-up failed: $command" >>"$TEST_STATE/unclean"
	done
}

# What programs wrote to standard error usually explains a failure.
show_evidence() {
	local file

	cat "$TEST_STATE/log"
	for file in "$TEST_STATE/unclean" "$TEST_STATE"/work/*err; do
		[[ ! -s $file ]] || { echo "--- ${file##*/}" && head -n 40 "$file"; }
	done
}

# Prints the result of a test, and fails if the test did.
judge_test() {
	local name=$1 status=$2 remarks=$3

	if ((status == SKIPPED)) && [[ -e $TEST_STATE/skipped ]]; then
		report_skip "$name" "$(<"$TEST_STATE/skipped")"
		[[ ${CI:-} != true ]]
	elif ((status == 0)) && [[ ! -e $TEST_STATE/unclean ]]; then
		report_pass "$name" "$remarks"
	else
		((status != TIMED_OUT)) || remarks+=", past its deadline"
		report_failure "$name" "$remarks"
		show_evidence | report_details
		return 1
	fi
}

run_test() {
	local function=$1 name=$2 start=${EPOCHREALTIME/./} status=0 group tenths

	TEST_STATE=$(mktemp -d -t locktop-test.XXXXXX)
	export TEST_STATE
	mkdir "$TEST_STATE/work"
	touch "$TEST_STATE"/{deferred,remarks}

	# timeout leads a new process group.
	timeout --kill-after 2 $((${deadlines[$function]:-$DEFAULT_DEADLINE} * SLOWDOWN)) \
		"$SCRIPT" --enter "$function" </dev/null &>"$TEST_STATE/log" &
	group=$!
	trap 'clean_up_test $group; rm -rf "$TEST_STATE"; trap - INT; kill -INT $$' INT TERM HUP
	wait "$group" 2>/dev/null || status=$?
	clean_up_test "$group" &>>"$TEST_STATE/log"
	trap - INT TERM HUP

	tenths=$(((${EPOCHREALTIME/./} - start) / 100000))
	judge_test "$name" "$status" "$((tenths / 10)).$((tenths % 10)) s$(<"$TEST_STATE/remarks")" &&
		status=0 || status=1
	rm -rf "$TEST_STATE"
	return "$status"
}

# run_tests [--list] [NAME...]
run_tests() {
	local suite=${SCRIPT#"$ROOT/tests/"} list=false function name status=0

	case ${1:-} in
	--enter)
		enter_test "$2"
		return
		;;
	--list)
		list=true
		shift
		;;
	esac
	for function in $(compgen -A function test_); do
		name=${suite%.sh}:${function#test_}
		if ! is_selected "$name" "$@"; then
			continue
		elif $list; then
			echo "$name"
		else
			run_test "$function" "$name" || status=$TESTS_FAILED
		fi
	done
	return "$status"
}
