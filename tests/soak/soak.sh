#!/bin/bash
# SPDX-License-Identifier: MIT
# The screen under churning processes, cgroups and locks, with random keys and resizes. Each test
# lasts SOAK_SECONDS. SOAK_SEED chooses the keys.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

: "${SOAK_SECONDS:=600}" "${SOAK_SEED:=1}"

# Every wait of the churn has a new key, and this many fill the history's entries twice over.
readonly WARM_UP_WAITS=$((2 * 524288))
readonly GROWTH_PERCENT=10
# The keys + and - lead from the soak's delay to the longest in this many steps.
readonly DELAY_STEPS=7 LONGEST_DELAY=60

# Every key but those that quit, suspend or write a file, and two clicks and the wheel.
keys=({1..5} {1..5} C C i '{' '}' Tab BTab t m a c '<' '>' r Up Down Down j k PPage NPage Home End g G
	Enter Enter Enter Escape Escape BSpace Left Right T / n Space w + - '[' ']' '?' F1 e 日
	@ '(' ')' b
	$'\e[<0;20;4M\e[<0;20;4m' $'\e[<0;9;8M\e[<0;9;8m' $'\e[<65;9;8M')

# Every view, class, window, sort and kind of page in turn. The screen keeps the memory that each one needs.
tour=(w i Escape)
for view in {1..5}; do
	tour+=("$view" C '>' T Enter 3 T Enter Escape Escape Escape)
done

press_at_random() {
	term_keys "${keys[RANDOM % ${#keys[@]}]}"
	if ((RANDOM % 12 == 0)); then
		term_resize $((1 + RANDOM % 220)) $((1 + RANDOM % 60))
	fi
}

press_in_turn() {
	term_keys "${tour[0]}"
	tour=("${tour[@]:1}" "${tour[0]}")
}

start_screen() {
	RANDOM=$SOAK_SEED
	remark "seed $SOAK_SEED"
	# shellcheck disable=SC2016
	term_start 120 40 sh -c 'exec "$@" 2>screen.err' sh "$@" -d 0.2
	await_screen Callers
}

# provoke PRESS OPTION...: calls PRESS for as long as a churn with those options lasts.
provoke() {
	local cgroup

	cgroup=$(make_cgroup "churn-$SECONDS")
	spawn churn "$LOCKLOAD" demo "$LOCKLOAD" churn --cgroup "$(cgroup_directory "$cgroup")" "${@:2}"
	while is_running "${pids[churn]}"; do
		not term_has_ended || fail "locktop has ended:"$'\n'"$(term_text)"
		"$1"
		# This is the pace of typing, not a wait for anything.
		sleep 0.1
	done
	reap churn
}

# Sanitizers report leaks and races through the exit status.
quit_screen() {
	term_resize 120 40
	term_keys C-c
	term_reap 0
	refute_match screen.err 'Sanitizer|runtime error'
}

soak_build() {
	keys+=(z)
	start_screen "$BUILD/$1/locktop"
	provoke press_at_random --seconds "$SOAK_SECONDS" --gap-ms 20
	remark "$(measured churn count) waits"
	quit_screen
}

test_address_and_undefined_behaviour_sanitizers_find_nothing() {
	soak_build asan
}

test_thread_sanitizer_finds_nothing() {
	export TSAN_OPTIONS=halt_on_error=1
	soak_build tsan
}

# Resident memory rises and falls as the history evicts keys, so it is the peak that must stay flat.
peak_kib() {
	awk '$1 == "VmHWM:" { print $2 }' "/proc/$(term_pid)/status"
}

descriptors() {
	find "/proc/$(term_pid)/fd" -type l | wc -l
}

change_delay() {
	for _ in $(seq "$DELAY_STEPS"); do
		term_keys "$1"
	done
}

# An interval's keys are held until it ends, and a pause keeps its history beside what comes later.
# The random keys can ask for both, so the warm-up does too.
warm_up() {
	provoke press_in_turn --waits "$WARM_UP_WAITS"
	term_keys Space
	change_delay +
	provoke press_in_turn --seconds $((2 * LONGEST_DELAY + 10))
	change_delay -
	term_keys Space
}

test_memory_is_flat_after_warm_up() {
	local warm final open

	start_screen "$LOCKTOP"
	term_resize 220 60
	warm_up
	warm=$(peak_kib) open=$(descriptors)
	provoke press_at_random --seconds "$SOAK_SECONDS"
	final=$(peak_kib)
	remark "peak $((warm / 1024)) MiB, then $((final / 1024)) MiB"
	((final * 100 <= warm * (100 + GROWTH_PERCENT))) || fail "memory grew from $warm to $final KiB"
	# A walk of the cgroups holds a few directories open.
	(($(descriptors) <= open + 8)) || fail "descriptors grew from $open to $(descriptors)"
	quit_screen
}

for function in $(compgen -A function test_); do
	deadlines[$function]=$((SOAK_SECONDS + 1200))
done

run_tests "$@"
