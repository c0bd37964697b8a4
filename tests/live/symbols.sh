#!/bin/bash
# SPDX-License-Identifier: MIT
# No function or lock gets a wrong name, whatever the list of symbols contains.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# A label that claims no function: an address, or a word in brackets.
readonly NAMELESS='test("^(0x)?[0-9a-f]+$|^[(\\[]")'

# Traces one wait with the symbols in the file `symbols`.
trace_with_symbols() {
	trace_load "wait --ms 50" --format json -v -Y mutex --kallsyms symbols
	assert_json report 'rows("caller"; .wait_max >= 50e6)' 'one(.contended == 1)'
	query report 'rows("caller"; .wait_max >= 50e6)[]' >row
}

assert_reason_given() {
	query report '.[].notes[]' | cat - report.err >reasons
	assert_match reasons 'kallsyms|symbol'
}

test_zeroed_symbols_name_nothing_and_say_why() {
	sed -E 's/^[0-9a-f]+/0000000000000000/' /proc/kallsyms >symbols
	trace_with_symbols
	assert_json row '.[] | .caller, .stacks[].frames[]' "$NAMELESS"
	assert_reason_given
}

test_unsorted_symbols_give_the_same_caller() {
	cat /proc/kallsyms >sorted_by_address
	sort -k 3 sorted_by_address >symbols
	trace_with_symbols
	assert_json row '.[].caller' is_seek
}

test_aliases_and_padding_symbols_do_not_displace_a_function() {
	sed -E 's/^([0-9a-f]+) [Tt] (_*fdget_pos)$/\1 t __pfx_\2\n&\n\1 t __cfi_\2\n&/' \
		/proc/kallsyms >symbols
	trace_with_symbols
	assert_json row '.[].caller' is_seek
}

test_symbols_without_section_markers_give_no_false_caller() {
	grep -vE ' (__(sched|lock)_text_(start|end)|_[se]text)$' /proc/kallsyms >symbols
	trace_with_symbols
	assert_json row '.[].caller' "is_seek or $NAMELESS"
}

test_broken_lines_among_the_symbols_are_passed_over() {
	{
		printf 'not a symbol\n\nffff\nffffffffffffffffffffffff T wide\n1 T\n\0\xff\n'
		printf '1 T %0100000d\n' 0
		cat /proc/kallsyms
		printf 'ffffffff'
	} >symbols
	trace_with_symbols
	assert_json row '.[].caller' is_seek
}

test_frames_past_the_last_symbol_have_no_name() {
	head -n 200 /proc/kallsyms >symbols
	trace_with_symbols
	assert_json row '.[].caller' "$NAMELESS"
}

test_a_file_of_symbols_that_cannot_be_read_is_named() {
	local option status

	echo "not ELF" >text-file
	for option in --kallsyms=no-such-file --vmlinux=no-such-file --vmlinux=text-file; do
		status=0
		"$LOCKTOP" "$option" true >out 2>err || status=$?
		((status == 1 || status == 2)) || fail "status $status with $option"
		assert_match err "${option#*=}"
	done
}

test_a_vmlinux_of_another_build_is_not_believed() {
	"$LOCKTOP" --format json --vmlinux "$LOCKLOAD" true >out 2>err || true
	assert_match err '[Bb]uild.?(id|ID)'
}

# Makes waits on tasklist_lock, with all kernel symbols except the data symbols.
trace_static_lock() {
	need_cpus 2
	awk '$2 ~ /^[TtWw]$/' /proc/kallsyms >>symbols
	trace_load "storm --lock rwlock --seconds 0.3" --format json -l -k count --kallsyms symbols "$@"
}

test_a_static_lock_has_its_own_symbol_or_none() {
	local address

	trace_static_lock -Y rwlock
	assert_json report 'rows("lock")[0]' '.contended > 0 and .name == null'
	address=$(query report 'rows("lock")[0].address')

	# The last symbol has no known end, and this one is far from the lock.
	printf '%x D neighbour\n' $((0x$address - 0x100000)) >symbols
	trace_static_lock -Y rwlock
	assert_json report "rows(\"lock\"; .address == \"$address\")" 'one(.name == null)'

	printf '%x D %s\n' $((0x$address - 64)) before $((0x$address)) the_lock \
		$((0x$address + 64)) after >symbols
	trace_static_lock -L the_lock
	assert_json report 'rows("lock"; .type == "rwlock")' \
		"one(.address == \"$address\" and .name == \"the_lock\")"
	refute_match report.err the_lock
}

test_people_see_a_label_for_a_static_lock_and_how_to_name_it() {
	local address

	trace_static_lock -Y rwlock
	assert_json report 'rows("lock")[0].label' 'startswith("lock taken in ")'
	address=$(query report 'rows("lock")[0].address')
	trace_load "storm --lock rwlock --seconds 0.3" -l -Y rwlock --kallsyms symbols
	assert_match report "$address +lock taken in "
	assert_match report '^! Static locks .* --vmlinux'

	printf '%x D %s\n' $((0x$address)) the_lock $((0x$address + 64)) after >>symbols
	trace_load "storm --lock rwlock --seconds 0.3" -l -Y rwlock --kallsyms symbols
	assert_match report "$address +the_lock"
	refute_match report vmlinux
}

run_tests "$@"
