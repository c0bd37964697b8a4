#!/bin/bash
# SPDX-License-Identifier: MIT
# Where names come from: modules, a vmlinux, and a kallsyms that hides its addresses.
# shellcheck disable=SC2016 # The variables in single quotes are jq's.
#
# guest: 6.1

# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"
# shellcheck source=tests/kernels/scenes.sh
. "$ROOT/tests/kernels/scenes.sh"

readonly LINKED_TEXT=0xffffffff81000000

# make_vmlinux FILE NOTES: links what locktop needs of a vmlinux, since Debian's own comes in a
# package of a gigabyte. It has the given notes, and cgroup_mutex where it lay before KASLR.
make_vmlinux() {
	local text mutex

	read -r text mutex < <(grep -E ' (_text|cgroup_mutex)$' /proc/kallsyms | cut -c -16 | xargs)
	as -o vmlinux.o <<-END
		.text
		.globl _text, _stext, _etext
		_text: _stext: nop
		_etext:
		.data
		.globl cgroup_mutex
		.type cgroup_mutex, @object
		.size cgroup_mutex, 32
		cgroup_mutex: .zero 32
		.section .notes, "a", @note
		.balign 4
		.incbin "$2"
	END
	ld -o "$1" vmlinux.o -e _text -Ttext $LINKED_TEXT \
		-Tdata "$(printf %#x $((LINKED_TEXT + 16#$mutex - 16#$text)))"
}

# trace_scene REPORT SCENE OPTION...
trace_scene() {
	load_module
	start_trace "$1" --view all "${@:3}"
	play_scene "$2"
	stop_trace "$1"
}

test_a_module_loaded_after_the_start_has_names() {
	[[ ! -d /proc/scenes ]] || rmmod scenes
	start_trace report --view all
	load_module
	play_scene mutex_sleep
	stop_trace report
	assert_scenes report check_names_and_times mutex_sleep
}

test_a_vmlinux_names_a_lock_that_kallsyms_lacks() {
	local address

	load_module
	address=$(symbol_address cgroup_mutex)
	echo "0x$address" >/sys/module/scenes/parameters/cgroup_mutex_address
	cat /sys/kernel/notes >notes
	make_vmlinux vmlinux notes
	grep ' [tTwW] ' /proc/kallsyms >functions

	start_trace with --view lock --kallsyms functions --vmlinux vmlinux
	start_trace without --view lock --kallsyms functions
	hold_scene cgroup
	await_blocked cgroup.1
	finish_scene cgroup
	stop_trace with
	stop_trace without
	assert_json with "rows(\"lock\"; .address == \"$address\")" 'one(.name == "cgroup_mutex")'
	assert_json without "rows(\"lock\"; .address == \"$address\")" 'one(.name == null)'
}

test_the_vmlinux_of_another_build_is_refused() {
	# A note's header: sizes of 4 and 20, type 3, owner GNU.
	printf '\4\0\0\0\24\0\0\0\3\0\0\0GNU\0%s' 'some other build id.' >notes
	make_vmlinux other-vmlinux notes
	assert_status 1 "$LOCKTOP" -b --duration 0.1 --vmlinux other-vmlinux
	assert_match err other-vmlinux
	assert_match err '[Bb]uild[ -][Ii][Dd]'
	refute_match out .
}

test_hidden_addresses_give_no_names_and_a_reason() {
	defer sysctl -q "kernel.kptr_restrict=$(</proc/sys/kernel/kptr_restrict)"
	echo 2 >/proc/sys/kernel/kptr_restrict
	trace_scene report mutex_sleep

	assert_equal "$(</proc/sys/kernel/kptr_restrict)" 2
	assert_match report.err kptr_restrict
	assert_scenes report 'waits[0] as $wait
		| (rows("lock"; .address == $wait.address)
			| expect_waits("the lock"; [$wait]), expect("no name"; one(.name == null))),
		  (rows("caller"; .kind == "normal") | map(.caller)
			| expect("no false caller"; . != [] and all(. == "(no symbols)")))' mutex_sleep
}

run_tests "$@"
