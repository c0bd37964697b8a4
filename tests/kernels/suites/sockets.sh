#!/bin/bash
# SPDX-License-Identifier: MIT
# Where cgroups wait and run, on two sockets of two CPUs that are also two nodes.
#
# guest: 6.12 --sockets 2
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"

# The kernel counts only cgroups that have some controller.
make_counted_cgroup() {
	echo +cpu >"$(cgroup_mount)/cgroup.subtree_control"
	make_cgroup
}

# used CGROUP: the nanoseconds in its cpu.stat.
used() {
	awk '$1 == "usage_usec" { printf "%s000\n", $2 }' "$(cgroup_directory "$1")/cpu.stat"
}

# work CGROUP CPU: three waits, and then a busy loop.
work() {
	# shellcheck disable=SC2016
	taskset -c "$2" "$ROOT/tests/lib/in-cgroup" "$(cgroup_directory "$1")" sh -c '
		"$0" wait --quiet --ms 20 --repeat 3
		timeout 3 sh -c "while :; do :; done" || true' "$LOCKLOAD"
}

set_online() {
	echo "$2" >"/sys/devices/system/cpu/cpu$1/online"
}

test_a_pinned_cgroup_has_everything_on_its_socket_and_zero_on_the_other() {
	local cgroup split
	cgroup=$(make_counted_cgroup)
	start_trace whole --lock-cgroup -t -G "$cgroup" --record run --per-socket
	work "$cgroup" 3
	stop_trace whole
	assert_json whole 'rows("cgroup"; .socket == 1)' \
		"one(.contended >= 3 and (.cpu_total | near($(used "$cgroup"); 5)) and .cycles == null)"
	assert_json whole 'rows("cgroup"; .socket == 0)' 'one(.contended == 0 and .cpu_total == 0)'
	assert_match whole.err 'Cycles cannot be counted: .*no hardware counter'
	remark "$(query whole "rows(\"cgroup\")[0].cpu_total * 100 / $(used "$cgroup") | round")% of cpu.stat"

	"$LOCKTOP" --replay run --format json --view all >unsplit
	for split in socket node cpu; do
		"$LOCKTOP" --replay run --format json --view all --per-$split >$split
		assert_json $split 'map(.rows | [sum(.contended), waited]) | unique' \
			". == [$(query unsplit '.[0].totals | [.contended, .wait_total]')]"
		assert_json $split 'rows("cgroup") | sum(.cpu_total)' \
			"near($(query unsplit 'rows("cgroup")[0].cpu_total'); 5)"
	done
	assert_json node 'rows("cgroup") | map([.node, .cpu_total > 0]) | sort' \
		'. == [[0, false], [1, true]]'
	assert_json cpu 'rows("cgroup") | map([.cpu, .contended > 0]) | sort' \
		'. == [[0, false], [1, false], [2, false], [3, true]]'
}

test_an_offline_cpu_has_no_row_and_a_late_one_is_counted() {
	local cgroup
	cgroup=$(make_counted_cgroup)
	defer set_online 1 1
	defer set_online 2 1
	set_online 1 0
	set_online 2 0
	start_trace report --lock-cgroup -G "$cgroup" --per-cpu -d 0.5 --record run
	# On a slow machine, the first reading of CPU usage can miss the first report.
	await_json report 'rows("cgroup") != []'
	assert_json report 'map(.rows | select(. != []))[0] | map(.cpu) | sort' '. == [0, 3]'
	set_online 2 1
	await_json report 'rows("cgroup"; .cpu == 2) != []'
	work "$cgroup" 2
	stop_trace report
	"$LOCKTOP" --replay run --format json --lock-cgroup --per-socket >sockets
	assert_json sockets 'rows("cgroup"; .socket == 1)' \
		"one(.contended >= 3 and (.cpu_total | near($(used "$cgroup"); 5)))"
}

test_counters_follow_a_cgroup_that_is_made_again() {
	local cgroup
	cgroup=$(make_counted_cgroup)
	start_trace report --lock-cgroup -G "$cgroup" --per-socket -d 0.5 --record run
	await_lines report 1
	remove_cgroup "$cgroup"
	make_cgroup >/dev/null
	await_json report "rows(\"cgroup\"; .cgroup_id == $(cgroup_id "$cgroup")) != []"
	work "$cgroup" 3
	stop_trace report
	"$LOCKTOP" --replay run --format json --lock-cgroup --per-socket >sockets
	assert_json sockets 'rows("cgroup"; .socket == 1 and .gone != true)' \
		"one(.contended >= 3 and (.cpu_total | near($(used "$cgroup"); 5)))"
}

test_counters_survive_a_cpu_that_is_offline_between_two_readings() {
	local cgroup
	cgroup=$(make_counted_cgroup)
	defer set_online 3 1
	start_trace report --lock-cgroup -G "$cgroup" --per-socket
	signal report STOP
	set_online 3 0
	set_online 3 1
	signal report CONT
	sleep 1
	work "$cgroup" 3
	stop_trace report
	assert_json report 'rows("cgroup"; .socket == 1)' "one(.cpu_total | near($(used "$cgroup"); 5))"
}

# is_sampled CPU: reading zeros there shows among the hotspots of a later report.
is_sampled() {
	taskset -c "$1" timeout 1 cat /dev/zero >/dev/null || true
	tail -n +$((seen + 1)) report | grep -q read_zero
}

test_hotspots_follow_a_cpu_that_comes_online_or_returns() {
	local seen=0
	defer set_online 2 1
	set_online 2 0
	start_trace report --frequency 99 -d 0.5
	set_online 2 1
	await is_sampled 2
	set_online 2 0
	set_online 2 1
	await_lines report 2
	seen=$(wc -l <report)
	await is_sampled 2
	stop_trace report
}

# A report has states only if a tick of the holder sampler's clock fell into its own interval.
has_holder_states() {
	await_lines report 2
	holds report 'last_rows("lock"; .holder_states.sleeping > 0) != []'
}

test_holders_are_sampled_after_the_clocks_cpu_has_gone_offline() {
	defer set_online 2 1
	start_load load --hold
	spawn report taskset -c 2 "$LOCKTOP" --format json -l -Y mutex -d 0.5 -p "${pids[load]}"
	await has_holder_states
	set_online 2 0
	await_lines report 1
	await has_holder_states
	stop_watch report
}

test_a_counter_that_cannot_be_opened_gives_no_figure_but_the_reason() {
	assert_status 0 "$LOCKTOP" --format json --lock-cgroup --per-socket --duration 0.2 \
		-G "$(make_cgroup plain)"
	assert_json out 'rows("cgroup")' 'length == 2 and all(.cpu_total == null)'
	assert_match err 'cannot be counted .*cgroup.subtree_control'
}

test_details_show_the_limit_and_the_throttling() {
	local cgroup
	cgroup=$(make_counted_cgroup)
	echo 50000 100000 >"$(cgroup_directory "$cgroup")/cpu.max"
	term_start 120 40 "$LOCKTOP" --lock-cgroup -G "$cgroup"
	await_screen Cgroups
	term_keys w w
	work "$cgroup" 0
	term_keys Enter
	await_screen 'limit 0\.50 CPUs +throttled [0-9.]+ m?s in [0-9]+ periods'
}

run_tests "$@"
