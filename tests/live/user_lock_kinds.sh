#!/bin/bash
# SPDX-License-Identifier: MIT
# Which sleeps on futexes are waits for locks, and what those locks are called.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/lock_kinds.sh
. "$ROOT/tests/lib/lock_kinds.sh"

readonly MUTEXES=(plain timed recursive robust pi) RWLOCKS=(read write queued)

# build COMPILER OPTION...
build() {
	"$@" -O1 -D_GNU_SOURCE -pthread -o named "$PROGRAMS/lock_kinds.c"
}

test_glibcs_locks_have_their_types_and_names() {
	local mutexes=("${MUTEXES[@]/%/_lock}" table+0x40 stdio 'malloc arena')

	build cc
	watch_program ./named "${MUTEXES[@]}" "${RWLOCKS[@]}" member stdio malloc
	await_locks user-mutex "${mutexes[@]}"
	await_locks user-rwlock "${RWLOCKS[@]/%/_lock}"
	await_callers '^take_'{mutex,timed,to_read,to_write,stream,arena}
	assert_only_locks "${mutexes[@]}" "${RWLOCKS[@]/%/_lock}" condition_lock
	assert_json report 'rows("lock")[].object' ". == \"named[${pids[program]}]\""
}

test_locks_are_found_in_a_static_stripped_program() {
	local kind mutexes=('malloc arena') rwlocks=()

	build cc -static
	for kind in "${MUTEXES[@]}"; do
		mutexes+=("$(stripped_name named "${kind}_lock")")
	done
	for kind in "${RWLOCKS[@]}"; do
		rwlocks+=("$(stripped_name named "${kind}_lock")")
	done
	watch_stripped named "${MUTEXES[@]}" "${RWLOCKS[@]}" malloc
	await_locks user-mutex "${mutexes[@]}"
	await_locks user-rwlock "${rwlocks[@]}"
	assert_only_locks "${mutexes[@]}" "${rwlocks[@]}" "$(stripped_name named condition_lock)"
}

test_musls_mutexes_are_found() {
	local locks=({plain,timed,pi}_lock recursive_lock+0x4 stdio)

	build musl-gcc
	watch_program ./named plain timed pi recursive stdio
	await_locks user-mutex "${locks[@]}"
	assert_only_locks "${locks[@]}" condition_lock
}

test_musls_plain_mutex_is_found_in_a_static_stripped_program() {
	build musl-gcc -static
	watch_stripped named plain
	await_locks user-mutex "$(stripped_name named plain_lock)"
	assert_only_locks "$(stripped_name named plain_lock)" "$(stripped_name named condition_lock)"
}

# Without optimization, each of the standard library's wrappers has a frame.
test_cxx_locks_are_called_from_above_their_wrappers_and_atomic_waits_are_idle() {
	c++ -std=c++20 -O0 -pthread -o named "$PROGRAMS/lock_kinds.cc"
	watch_program ./named
	await_locks user-mutex store::plain_lock
	await_locks user-rwlock store::shared_lock
	await_callers '^store::'{flush,compact,evict}
	assert_only_locks store::{plain,shared}_lock null 'malloc arena'
	assert_json report 'rows("lock")[].type' '. != "futex"'
}

test_a_lock_in_a_shared_file_is_one_lock_with_that_file() {
	spawn program "$LOCKLOAD" user --place shared --file memory --seconds 60
	await_event program ready
	watch_locks "${pids[program]}"
	await_json report "last_rows(\"lock\"; true) |
		one(.name == \"memory+0x0\" and .object == \"$PWD/memory\")"
}

# The section is what marks a Go program.
test_the_verdict_tells_of_a_program_whose_locks_cannot_be_seen() {
	objcopy --add-section .go.buildinfo="$SCRIPT" "$(command -v sleep)" marked
	spawn program ./marked 60
	assert_unseen "Go's mutexes"
	spawn program sleep 60
	assert_unseen .
	refute_match verdict "Go's"
}

run_tests "$@"
