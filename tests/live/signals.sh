#!/bin/bash
# SPDX-License-Identifier: MIT
# Signals that are ignored, signals during the start, and ending while something is stuck.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# thread PID NAME: prints the id of the thread with that name.
thread() {
	grep -lsx "$2" "/proc/$1/task/"*/comm | cut -d / -f 5 | grep .
}

children() {
	grep -lsx "PPid:	$1" /proc/[0-9]*/status | cut -d / -f 3 || true
}

# reap_soon JOB STATUS
reap_soon() {
	await not is_running "${pids[$1]}"
	reap "$@"
}

# full_pipe NAME: makes a FIFO whose buffer is full, and keeps it open as descriptor 3.
full_pipe() {
	mkfifo "$1"
	exec 3<>"$1"
	not dd if=/dev/zero of="$1" oflag=nonblock status=none 2>/dev/null
}

test_an_ignored_hang_up_or_quit_stays_ignored_for_it_its_helpers_and_its_command() {
	local name family

	mkfifo stop
	spawn report env --ignore-signal=HUP,QUIT "$LOCKTOP" --format json -d 0.1 \
		sh -c 'read -r _ <stop; exit 42'
	await_lines report 1
	mapfile -t family < <(children "${pids[report]}")
	((${#family[@]} > 1))
	for name in HUP QUIT; do
		kill -s $name "${pids[report]}" "${family[@]}"
		await_lines report 3
	done
	for name in "${family[@]}"; do
		is_running "$name"
	done
	echo >stop
	reap report 42
}

test_a_script_can_end_a_background_run_with_sigint() {
	spawn report env --ignore-signal=INT "$LOCKTOP" --format json --duration 1000 --record kept
	await_job report test -s kept
	signal report INT
	reap report
	assert_json report length '. == 1'
}

test_a_hang_up_that_is_not_ignored_prints_the_report() {
	spawn report env --default-signal=HUP "$LOCKTOP" --format json --duration 1000 --record kept
	await_job report test -s kept
	signal report HUP
	reap report
	assert_json report length '. == 1'
}

# interrupt_start SIGNAL OPTION...: the options have locktop read the FIFO `never` as it starts.
interrupt_start() {
	local helper helpers

	mkfifo never
	spawn start env --default-signal=HUP "$LOCKTOP" "${@:2}"
	# This returns once locktop has opened the other end.
	exec 3>never
	helpers=$(children "${pids[start]}")
	signal start "$1"
	reap_soon start $((128 + $(kill -l "$1")))
	for helper in $helpers; do
		await not is_running "$helper"
	done
	exec 3>&-
	rm never
}

test_a_signal_ends_the_start_without_the_command_or_new_files() {
	local name

	for name in TERM INT HUP; do
		interrupt_start $name --kallsyms never --output report --record recording touch ran
		assert_equal "$(echo *)" 'start start.err'
	done
	interrupt_start TERM --kallsyms never -b
	interrupt_start TERM --kallsyms never --check
	interrupt_start TERM --replay never --output report --record recording
	assert_equal "$(echo *)" 'start start.err'
}

test_a_signal_during_the_start_leaves_an_earlier_report() {
	local format

	echo earlier >report
	for format in text openmetrics; do
		interrupt_start TERM --kallsyms never --format $format --output report
		assert_equal "$(<report) $(echo report*)" 'earlier report'
	done
}

test_a_command_that_is_killed_during_the_start_ends_the_run() {
	local child

	mkfifo symbols
	spawn report "$LOCKTOP" --kallsyms symbols sleep 1000
	exec 3>symbols
	for child in $(children "${pids[report]}"); do
		[[ $(<"/proc/$child/comm") == *-* ]] || kill -KILL "$child"
	done
	cat /proc/kallsyms >&3
	exec 3>&-
	reap_soon report 137
}

test_stalled_reports_hold_up_neither_the_recording_nor_sigterm() {
	term_start 100 30 "$LOCKTOP" -b -d 0.1 --record recording
	await_screen 'Waits|waits|wait'
	term_keys C-s
	await recorded recording 40
	kill -TERM "$(term_pid)"
	term_reap 1
	assert_status 0 "$LOCKTOP" --replay recording
	refute_match err 'cut off'
}

test_reports_that_stalled_beside_a_recording_are_joined_and_lose_nothing() {
	local sums='map(.seconds) | add * 100 | round'

	start_load load --hold --waiters 300
	full_pipe pipe
	# shellcheck disable=SC2016
	spawn run sh -c 'exec "$0" "$@" >pipe' "$LOCKTOP" --format json -t -d 0.1 -n 20 \
		-p "${pids[load]}" --record recording
	await_job run recorded recording 20
	exec 4<pipe 3>&-
	tr -d '\0' <&4 >reports
	reap run
	assert_status 0 "$LOCKTOP" --replay recording --format json -t
	assert_json reports length '. < 20'
	assert_json reports "$sums" ". - $(query out "$sums") | fabs <= 1"
}

test_a_stalled_pipe_gets_every_report_in_the_end() {
	start_load load --hold --waiters 300
	"$LOCKTOP" --format json -t -d 0.1 -n 8 -p "${pids[load]}" | { sleep 2 && cat; } >reports
	assert_json reports length '. == 8'
}

test_a_stalled_standard_error_holds_up_neither_the_recording_nor_sigterm() {
	full_pipe pipe
	# Without symbols there is a note to print.
	# shellcheck disable=SC2016
	spawn run sh -c 'exec "$0" "$@" 2>pipe' "$LOCKTOP" -d 0.1 --record recording \
		--kallsyms <(sed -E 's/^[0-9a-f]+/0/' /proc/kallsyms)
	await_job run recorded recording 3
	signal run TERM
	reap_soon run 0
}

test_a_stuck_poller_does_not_keep_it_from_ending() {
	local cgroup frozen

	cgroup=$(make_cgroup run)
	[[ -e $(cgroup_directory "$cgroup")/cgroup.freeze ]] || skip "it needs cgroup v2"
	frozen=$(cgroup_directory "$(make_threaded_cgroup run/frozen)")
	spawn report "$ROOT/tests/lib/in-cgroup" "$(cgroup_directory "$cgroup")" \
		"$LOCKTOP" --format json --duration 1000 --record recording
	await_job report recorded recording 1
	thread "${pids[report]}" locktop-poll >"$frozen/cgroup.threads"
	echo 1 >"$frozen/cgroup.freeze"
	await grep -qx 'frozen 1' "$frozen/cgroup.events"
	signal report TERM
	reap_soon report 1
	assert_match report.err 'stuck for 5 s, so the end of the run is missing'
	assert_json report length '. == 1'
	assert_status 0 "$LOCKTOP" --replay recording
	refute_match err 'cut off'
}

test_a_vmlinux_on_a_stuck_disk_costs_only_the_names_of_static_locks() {
	[[ -c /dev/fuse && -d /boot ]] || skip "it needs /dev/fuse and /boot"
	awk '$2 ~ /^[TtWw]$/' /proc/kallsyms >symbols
	# Nobody serves this file system, which only the new mount namespace has.
	# shellcheck disable=SC2016
	spawn report unshare --mount sh -c 'exec 3<>/dev/fuse &&
		mount -i -t fuse -o fd=3,rootmode=40000,user_id=0,group_id=0 stuck /boot &&
		exec "$0" --kallsyms symbols --duration 0.1' "$LOCKTOP"
	reap_soon report 0
	assert_match report.err 'Static locks have no names: /boot/vmlinux-.* does not answer'
}

run_tests "$@"
