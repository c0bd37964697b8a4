#!/bin/bash
# SPDX-License-Identifier: MIT
# The completions for bash and zsh, in real shells.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# completes TYPED EXPECTED: a tab turns the one into the other, in a real shell.
completes() {
	term_keys C-u C-l "$1" Tab '|'
	await_screen '\|'
	assert_equal "$(term_text | sed -n '1s/ *|$//p')" "$2"
	term_keys C-u
	await_screen_without '\|'
}

# offers TYPED CHOICES: two tabs list exactly these.
offers() {
	term_keys C-u C-l "$1" Tab Tab '|'
	await_screen '\|'
	assert_equal "$(term_text | sed -n 2p | xargs)" "$2"
	term_keys C-u
	await_screen_without '\|'
}

make_things_to_complete() {
	mkdir bin
	ln -s "$LOCKTOP" bin/locktop
	install /dev/null bin/zebra-command
	touch zebra-file
	cp "$(command -v sleep)" yak-sleeper
	spawn sleeper ./yak-sleeper 600
}

# shellcheck disable=SC2088
test_bash_completes_options_their_values_and_the_command() {
	make_things_to_complete
	term_start 100 10 HOME="$PWD" PATH="$PWD/bin:$PATH" PS1= INPUTRC=/dev/null bash --norc
	term_keys "source '$ROOT/tui/install/completion.bash'; echo loaded \$?" Enter
	await_screen 'loaded 0'

	offers "locktop --per-" "--per-cpu --per-node --per-socket"
	offers "locktop -k wait_m" "wait_max wait_min"
	offers "locktop -Y rwsem:" "R W"
	completes "locktop --per-s" "locktop --per-socket"
	completes "~/bin/locktop --format o" "~/bin/locktop --format openmetrics"
	completes "locktop --view=ho" "locktop --view=holder"
	completes "locktop --class kernel,bl" "locktop --class kernel,blocked"
	completes "locktop -Y writeb" "locktop -Y writeback"
	completes "locktop -abY mutex,sp" "locktop -abY mutex,spinlock"
	completes "locktop -Y rwsem:W" "locktop -Y rwsem:W"
	completes "locktop -Y rwsem:W,sem" "locktop -Y rwsem:W,semaphore"
	completes "locktop --type-filter=rwsem:R,pc" "locktop --type-filter=rwsem:R,pcpu-sem:"
	completes "locktop -k wait_ma" "locktop -k wait_max"
	completes "locktop --replay zeb" "locktop --replay zebra-file"
	completes "locktop -E5 --delay 1 -b zeb" "locktop -E5 --delay 1 -b zebra-command"
	completes "locktop -x : --form ht" "locktop -x : --form html"
	completes "locktop --rep a@b < c 2>/dev/null --form" "locktop --rep a@b < c 2>/dev/null --format"
	completes "locktop -b >zeb" "locktop -b >zebra-file"
	completes "locktop -p 1 2 --form" "locktop -p 1 2 --format"
	completes "locktop --record zone/ --kee" "locktop --record zone/ --keep"
	completes "locktop --keep 1d --seg" "locktop --keep 1d --segment"
	completes "locktop --since 03:10 --unt" "locktop --since 03:10 --until"
	completes "locktop --baseline zeb" "locktop --baseline zebra-file"
	completes "locktop -p 1,yak-sl" "locktop -p 1,yak-sleeper"
	completes "locktop -- zeb" "locktop -- zebra-command"
	completes "locktop make zeb" "locktop make zebra-file"
	completes "locktop make --per-s" "locktop make --per-s"
}

# shellcheck disable=SC2088
test_zsh_completes_options_their_values_and_the_command() {
	make_things_to_complete
	install -D "$ROOT/tui/install/completion.zsh" functions/_locktop
	# Otherwise the | that marks the end of a completion would take the place of its blank.
	cat >.zshrc <<-'END'
		fpath=(~/functions $fpath) PS1= ZLE_REMOVE_SUFFIX_CHARS=
		bindkey -e
		autoload compinit && compinit -u -D
		echo loaded $?
	END
	term_start 100 10 HOME="$PWD" ZDOTDIR="$PWD" PATH="$PWD/bin:$PATH" zsh --no-globalrcs
	await_screen 'loaded 0'

	completes "locktop --per-s" "locktop --per-socket"
	completes "~/bin/locktop --format o" "~/bin/locktop --format openmetrics"
	completes "locktop --view=ho" "locktop --view=holder"
	completes "locktop --class kernel,bl" "locktop --class kernel,blocked"
	completes "locktop -abY mutex,sp" "locktop -abY mutex,spinlock"
	completes "locktop --replay zeb" "locktop --replay zebra-file"
	completes "locktop -p 1,yak-sl" "locktop -p 1,yak-sleeper"
	completes "locktop -E5 --delay 1 -b zeb" "locktop -E5 --delay 1 -b zebra-command"
	completes "locktop -- zeb" "locktop -- zebra-command"
	completes "locktop cat zeb" "locktop cat zebra-file"
}

run_tests "$@"
