#!/bin/bash
# SPDX-License-Identifier: MIT
# The real program in a real terminal, on real waits.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

open_screen() {
	term_start 120 40 "$LOCKTOP" -d 0.2 "$@"
	await_screen '\[3 Locks\]'
}

# The line that matches, which must change in time.
line_changes() {
	local before
	before=$(term_text | grep -E -- "$1")
	within 15 not term_has_line "$before" || fail "the line stays as it is: $before"
}

term_has_line() {
	grep -qxF -- "$1" <<<"$(term_text)"
}

test_an_open_wait_shows_and_grows_in_every_view() {
	local cgroup view rows
	cgroup=$(make_cgroup)
	open_screen -G "$cgroup" -Y mutex
	await_screen 'No wait'
	CGROUP=$cgroup start_load load --hold --name patient --holder-name culprit --file "$PWD/log"
	rows=('' '(__)?fdget_pos.* 1  mutex' "patient +$(waiter load) .* 1 " 'f_pos_lock .*/log .* 1 .*culprit'
		"$cgroup .* 1 " 'culprit .* 1 ')
	for view in 1 2 3 4 5; do
		term_keys $view
		await_screen "^ +${rows[view]}"
		line_changes "^ +${rows[view]}"
	done
	term_keys q
	term_reap 0
}

test_five_keys_lead_from_a_cgroup_to_a_locks_stacks_and_holder() {
	local cgroup
	cgroup=$(make_cgroup)
	CGROUP=$cgroup start_load load --hold --holder-name culprit
	open_screen -G "$cgroup"
	await_screen f_pos_lock
	term_keys 4 Enter 3 Enter
	await_screen "${cgroup#/} › lock file\.f_pos_lock"
	await_screen 'Held now by culprit'
	await_screen 'handle_userfault\+0x'
	await_screen '^ +(__)?fdget_pos\+0x'
	term_keys Escape
	await_screen '\[3 Locks\]'
}

test_a_pause_hides_new_waits_but_loses_none() {
	local cgroup
	cgroup=$(make_cgroup)
	open_screen -G "$cgroup" -L f_pos_lock
	term_keys 2 w w
	await_screen 'since start'
	await_screen 'No wait'
	term_keys Space
	await_screen PAUSED
	CGROUP=$cgroup run_load load --name latecomer --repeat 3 --ms 200
	not term_shows latecomer
	term_keys Space
	await_screen '^ latecomer .* 3 +[0-9.]+ ms'
}

test_the_screen_says_what_lost_its_detail_and_what_helps() {
	# tmux would continue a child of its own as soon as that stops.
	# shellcheck disable=SC2016
	term_start 120 40 timeout --foreground 0 sh -c 'echo $$ >pid; exec "$@"' sh \
		"$LOCKTOP" -d 0.2 -Y mutex -M 64
	await_screen Callers
	term_keys 3 w w
	await_screen 'since start'
	flood "$(<pid)" load --repeat 2000
	await_screen '\(other\)'
	await_screen 'folded.*-M'
}

test_s_saves_a_recording_that_opens_on_the_screen() {
	local cgroup
	cgroup=$(make_cgroup)
	open_screen -G "$cgroup" -L f_pos_lock
	CGROUP=$cgroup run_load load --name recorded --repeat 2 --ms 10
	await_screen '^ file\.f_pos_lock .* 2 +[0-9.]+ m?s'
	term_keys s
	await_screen 'Saved locktop-.*--replay'
	term_keys q
	term_reap 0
	# shellcheck disable=SC2016
	term respawn-pane -- sh -c 'cat locktop-*.zst | "$0" --replay - -L f_pos_lock' "$LOCKTOP"
	await_screen '^ file\.f_pos_lock .* 2 +[0-9.]+ m?s'
	term_keys 2
	await_screen '^ recorded .* 2 +[0-9.]+ m?s'
}

test_hostile_and_wide_names_are_inert_and_aligned() {
	start_load hostile --hold --name $'\e[2J\xc2\x9b\n\xffend'
	start_load wide --hold --holder-name 日本語
	open_screen -p "${pids[hostile]},${pids[wide]}"
	term_keys 2
	await_screen '\?\[2J\?+end'
	term_keys 5
	await_screen 日本語
	# Three wide characters are as wide as "holder", so the next column starts in one place.
	term_text | sed -n 's/日本語/holder/; s/\(holder  *\).*/\1/p' | awk '{ print length }' >widths
	assert_json widths . 'length == 2 and .[0] == .[1]'
}

run_tests "$@"
