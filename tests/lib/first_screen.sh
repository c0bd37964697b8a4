# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# What the first screen says about a test's own processes, without a key press.

watch_jobs() {
	term_start 80 24 "$LOCKTOP" -d 0.5 -p $$
	await_screen 'Tasks waiting'
}

# says REGEX...: all are on one screen, whose lines are joined, since sentences wrap.
says() {
	local text pattern

	text=$(term_text | tr -s ' \n' ' ')
	for pattern; do
		[[ $text =~ $pattern ]] || return 1
	done
}

# await_answer REGEX...: on a small terminal, and on a large one.
await_answer() {
	local size

	for size in 80x24 160x50; do
		term_resize "${size%x*}" "${size#*x}"
		# The title ends near the right edge once the screen is drawn at this size.
		await_screen "^ locktop.{$((${size%x*} - 17))}[0-9:]{8}\$"
		within 15 says "$@" || fail "the screen never said all of: ${*@Q}"$'\n'"$(term_text)"
	done
}
