#!/bin/bash
# SPDX-License-Identifier: MIT
# Whatever happens to the terminal, locktop keeps working and leaves it as it was.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

readonly RECORDING=$ROOT/tests/recordings/version-1.jsonl.zst

# open_recording [VARIABLE=VALUE...]
open_recording() {
	term_start 100 30 "$@" "$LOCKTOP" --replay "$RECORDING"
	await_screen 'i_rwsem .* 800\.00 ms'
}

# click COLUMN LINE, counted from 1.
click() {
	term_keys $'\e'"[<0;$1;$2M"$'\e'"[<0;$1;$2m"
}

is_in_state() {
	[[ $(term display-message -p '#{alternate_on}#{cursor_flag}#{mouse_any_flag}') == "$1" ]]
}

test_every_way_of_quitting_gives_status_0() {
	local key
	open_recording
	for key in q F10 C-c; do
		await_screen Callers
		term_keys $key
		term_reap 0
		term respawn-pane
	done
}

test_a_damaged_recording_is_shown_and_gives_status_1() {
	zstdcat "$RECORDING" | sed '40a garbage' >damaged
	# shellcheck disable=SC2016
	term_start 100 30 sh -c 'exec "$0" --replay damaged 2>err' "$LOCKTOP"
	await_screen 'line 41 of damaged'
	term_keys 2 q
	term_reap 1
	assert_match err 'line 41 of damaged'
}

test_it_survives_any_size() {
	local size
	open_recording
	for size in '1 1' '2 50' '300 2' '240 50'; do
		# shellcheck disable=SC2086
		term_resize $size
		term_keys Enter Down 3 '?' Escape Escape Escape
	done
	await_screen 'CONTENDED .* P99'
	term_resize 50 10
	await_screen_without P99
	await_screen TOTAL
}

test_ctrl_z_restores_the_terminal_and_fg_the_screen() {
	term_start 100 30 PS1=ready: HISTFILE= bash --norc
	await_screen ready:
	term_keys "stty -g >before; ${LOCKTOP@Q} -d 0.2" Enter
	await_screen Callers
	is_in_state 101
	term_keys C-z
	await_screen Stopped
	is_in_state 010
	term_keys 'fg; stty -g >after' Enter
	await_screen Callers
	term_keys 2
	await_screen '\[2 Tasks\]'
	term_keys q
	await test -s after
	diff before after
}

# start_from_shell OPTION...: runs locktop as a job of a shell that leaves the terminal's modes alone,
# and sets $pid.
start_from_shell() {
	term_start 100 30 PS1=ready: ENV= sh -i
	await_screen ready:
	term_keys "ulimit -c 0; stty -g >before" Enter
	start_job "$@"
}

start_job() {
	rm -f pid
	term_keys "sh -c 'echo \$\$ >pid; exec \"\$0\" \"\$@\"' ${LOCKTOP@Q} ${*@Q}" Enter
	await is_in_state 101
	await_screen Callers
	pid=$(<pid)
}

modes() {
	stty -g -F "$(term display-message -p '#{pane_tty}')"
}

assert_restored() {
	await is_in_state 010
	await not is_running "$pid"
	assert_equal "$(modes)" "$(<before)"
}

test_every_fatal_signal_restores_the_terminal() {
	local name pid
	# The sanitizers report these faults themselves.
	export ASAN_OPTIONS=${ASAN_OPTIONS:-}:handle_segv=0:handle_sigbus=0:handle_sigfpe=0
	start_from_shell --replay "$RECORDING"
	term_keys "C-\\"
	assert_restored
	for name in SEGV ABRT BUS ILL FPE XCPU USR1 RTMIN; do
		start_job --replay "$RECORDING"
		kill -s $name "$pid"
		assert_restored
	done
}

test_fg_after_sigstop_sets_the_terminal_up_again() {
	local pid
	start_from_shell --replay "$RECORDING"
	kill -STOP "$pid"
	await_screen ready:
	# Most shells put their own modes back at this point.
	stty -F "$(term display-message -p '#{pane_tty}')" "$(<before)"
	term_keys fg Enter
	await_screen_without ready:
	term_keys 4
	await_screen '\[4 Cgroups\]'
	is_in_state 101
	term_keys q
	assert_restored
}

test_a_recording_goes_on_in_the_background() {
	local pid
	start_from_shell -d 0.1 --record recording
	term_keys C-z
	await_screen Stopped
	term_keys bg Enter
	await recorded recording 20
	is_in_state 010
	term_keys fg Enter
	await is_in_state 101
	term_keys q
	assert_restored
}

test_ctrl_s_stalls_only_the_screen() {
	local pid
	start_from_shell -d 0.1 --record recording
	term_keys C-s 2
	await recorded recording 20
	not term_shows '\[2 Tasks\]'
	term_keys C-q
	await_screen '\[2 Tasks\]'
	term_keys C-s 3
	await recorded recording 30
	kill -TERM "$pid"
	assert_restored
}

# stall_terminal: stops tmux, and so fills the terminal's buffer.
stall_terminal() {
	local tty
	tty=$(term display-message -p '#{pane_tty}')
	server=$(term display-message -p '#{pid}')
	defer kill -CONT "$server"
	kill -STOP "$server"
	not dd if=/dev/zero of="$tty" bs=1 oflag=nonblock,noctty status=none 2>/dev/null
}

test_a_terminal_that_is_not_read_stalls_only_the_screen() {
	local pid server
	start_from_shell -d 0.1 --record recording
	stall_terminal
	await recorded recording 20
	kill -TERM "$pid"
	await not is_running "$pid"
	kill -CONT "$server"
	assert_restored
}

test_a_hang_up_ends_it_even_with_sighup_ignored() {
	local pid
	term_start 100 30 --ignore-signal=HUP "$LOCKTOP" -d 60
	await_screen Callers
	pid=$(term_pid)
	has_links "$pid"
	term kill-server
	within 1 not is_running "$pid" || { kill -KILL "$pid" && fail "locktop is still running"; }
}

test_the_c_locale_gives_ascii() {
	open_recording LC_ALL=C
	term_keys 4
	await_screen '\|- postgresql'
	term_text >screen
	LC_ALL=C refute_match screen '[^ -~]'
}

test_colours_are_the_terminals_own_and_no_color_is_honoured() {
	open_recording
	term capture-pane -pe >screen
	assert_match screen $'\e\\[3[0-7]m'
	refute_match screen $'\e\\[[34]8;'
	term respawn-pane -k -- env NO_COLOR=1 "$LOCKTOP" --replay "$RECORDING" -t
	await_screen walwriter
	term capture-pane -pe >screen
	refute_match screen $'\e\\[[34][0-8]'
}

test_the_mouse_works() {
	local tabs
	open_recording TERM=xterm-256color
	tabs=$(term_text | grep -n Locks | cut -d : -f 1)
	click 4 "$tabs"
	await_screen '\[1 Callers\]'
	click "$(term_text | awk '/^ CALLER/ { sub(/▼/, " "); print index($0, "MAX") }')" $((tabs + 1))
	await_screen 'MAX▼'
	click 26 "$tabs"
	await_screen '\[3 Locks\]'
	term_keys c
	term_keys $'\e[<65;9;9M' Enter
	await_screen 'lock file.f_pos_lock|lock unnamed'
}

test_a_terminal_that_cannot_show_it_is_explained() {
	term_start 100 30 TERM=dumb "$LOCKTOP" --replay "$RECORDING"
	term_reap 1
	term capture-pane -p -S - >screen
	assert_match screen "'dumb'.*use -b"
}

run_tests "$@"
