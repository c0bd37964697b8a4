#!/bin/bash
# SPDX-License-Identifier: MIT
# Whole user stacks, from code without frame pointers.
#
# guest: 6.1

# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

readonly TO_MAIN='path_main main .*_start$' CUT='.truncated.$'

# Names can come after the interval of their wait, so the tests read the whole of a recording.
trace() {
	start_watch report --user-stacks -Y flock --record run
}

# start_path JOB ARGUMENT...
start_path() {
	spawn "$1" "$LOCKLOAD" path --file "$1.lock" "${@:2}"
}

# stacks_hold JOB CONDITION: on a list of the job's stacks, each with its functions in one line.
stacks_hold() {
	"$LOCKTOP" --replay run --format json -v -Y flock --view caller -p "${pids[$1]}" >seen \
		2>seen.err || return 1
	jq -c '[.rows[].stacks[] | {contended, path: (.frames | map(sub("[+ ].*"; "")) | join(" "))}]' \
		seen >stacks.err
	jq -e "$2" stacks.err >/dev/null
}

# await_stacks JOB COUNT PATTERN...: the job has exactly these stacks, with that many waits each.
await_stacks() {
	local job=$1 condition="length == $((($# - 1) / 2))"

	while shift && (($#)); do
		condition+=" and any(.contended == $1 and (.path | test(\"$2\")))"
		shift
	done
	await stacks_hold "$job" "$condition"
}

has_done() {
	(($(grep -c '"done"' "$1") == $2))
}

# next_path JOB [NUMBER]: lets the job take its second path or that one, and returns once it has.
next_path() {
	signal "$1" USR2
	await_job "$1" has_done "$1" "${2:-2}"
}

test_the_first_wait_on_a_path_has_a_whole_stack_and_later_ones_join_it() {
	local job
	local -A paths=(
		[plain]="flock path_wait path_varying path_plain $TO_MAIN"
		[gap]="flock path_wait path_gap $TO_MAIN"
		[signal]="flock path_wait path_handler .*raise path_signal $TO_MAIN"
		[thread]='flock path_wait path_thread_start [^[]*$'
		[jit]="flock path_wait [0-9a-f]+ path_generated path_jit $TO_MAIN"
	)

	trace
	for job in "${!paths[@]}"; do
		start_path "$job" "$job" 40 "$job"
	done
	for job in "${!paths[@]}"; do
		await_stacks "$job" 1 "${paths[$job]}"
	done
	# While locktop is stopped, its budget allows far fewer copies, so the hooks have to walk.
	signal report STOP
	for job in "${!paths[@]}"; do
		next_path "$job"
	done
	signal report CONT
	for job in "${!paths[@]}"; do
		await_stacks "$job" 41 "${paths[$job]}"
	done
}

test_a_stack_ends_with_a_mark_where_it_stops_being_certain() {
	local deep="flock path_wait( path_recurse){30} $CUT" jit="flock path_wait [0-9a-f]+ $CUT"

	trace
	start_path deep deep deep
	start_path jit frameless-jit frameless-jit
	await_stacks deep 1 "$deep"
	await_stacks jit 1 "$jit"
	next_path deep
	next_path jit
	await_stacks deep 2 "$deep"
	await_stacks jit 2 "$jit"

	# A frame that is larger than a copy cuts only the first stack.
	start_path large large large
	await_stacks large 1 "path_wait path_large $CUT"
	next_path large
	await_stacks large 1 "path_wait path_large $CUT" 1 "path_wait path_large $TO_MAIN"
}

# library NAME BYTES: its one function has a frame of that size. Its code is equally long for any.
library() {
	cc -x c -O2 -fomit-frame-pointer -fno-stack-protector -fPIC -shared -nostdlib \
		-Wl,-z,noseparate-code,-e,"$1" -o "$1" - <<-END
			void $1(void (*callee)(void)) { volatile char room[$2]; callee(); room[0] = 0; }
		END
}

test_a_library_does_not_get_the_rules_of_the_one_that_it_replaces() {
	library small 200
	library wider 400
	trace
	start_path load ./small ./wider ./wider
	await_stacks load 1 "path_wait small path_library $TO_MAIN"
	next_path load
	await stacks_hold load 'map(select(.path | test("path_wait")).contended) | add == 2'
	# For half a second after locktop has seen the change, an address may be of either library.
	sleep 0.6
	next_path load 3
	await stacks_hold load "(map(.contended) | add == 3) and
		any(.path | test(\"path_wait wider path_library $TO_MAIN\")) and
		all(.path | test(\"path_wait ((small|wider) path_library $TO_MAIN|$CUT)\"))"
}

run_tests "$@"
