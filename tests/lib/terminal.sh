# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# A terminal for a test: one pane in a tmux server of its own.

# term ARGUMENT...: any tmux command.
term() {
	tmux -u -f /dev/null -S "$TEST_STATE/tmux" "$@"
}

# term_start COLUMNS LINES COMMAND...: the pane stays when the command has ended.
term_start() {
	defer term_stop
	term start-server \; set -g remain-on-exit on \; set -g status off \; set -g escape-time 0 \; \
		new-session -d -x "$1" -y "$2" -c "$PWD" -- env "${@:3}"
}

# Closes the terminal, and kills what the hang-up would leave running.
term_stop() {
	local pid

	pid=$(term_pid 2>/dev/null) || return 0
	term_has_ended || kill -KILL -- "-$pid" 2>/dev/null || true
	term kill-server
}

term_pid() {
	term display-message -p '#{pane_pid}'
}

term_has_ended() {
	[[ $(term display-message -p '#{pane_dead}') == 1 ]]
}

# tmux 3.3 can miss the signal that its child has ended, so send it another.
term_has_status() {
	kill -CHLD "$(term display-message -p '#{pid}')"
	[[ -n $(term display-message -p '#{pane_dead_status}#{pane_dead_signal}') ]]
}

# term_reap [STATUS]: waits until the command ends, which it must with that status (0).
term_reap() {
	within 15 term_has_status || fail "the command is still running:"$'\n'"$(term_text)"
	assert_equal "$(term display-message -p '#{pane_dead_status}')" "${1:-0}"
}

# term_keys KEY...: by tmux's names, such as Enter, Escape, Down and C-c.
term_keys() {
	term send-keys -- "$@"
}

# term_resize COLUMNS LINES
term_resize() {
	term resize-window -x "$1" -y "$2"
}

term_text() {
	term capture-pane -p
}

# term_shows REGEX
term_shows() {
	grep -qE -- "$1" <<<"$(term_text)"
}

# await_screen REGEX, and await_screen_without
await_screen() {
	within 15 term_shows "$1" || fail "the screen never showed '$1':"$'\n'"$(term_text)"
}

await_screen_without() {
	within 15 not term_shows "$1" || fail "the screen still shows '$1':"$'\n'"$(term_text)"
}
