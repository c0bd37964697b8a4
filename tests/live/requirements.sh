#!/bin/bash
# SPDX-License-Identifier: MIT
# What locktop needs of the system, what it says when that is missing, and what it leaves.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# as_nobody CAPABILITIES OPTION...: runs a copy of locktop, since its folder may be private.
as_nobody() {
	cp "$LOCKTOP" locktop
	setpriv --reuid 65534 --regid 65534 --clear-groups --inh-caps "-all$1" \
		--ambient-caps "-all$1" ./locktop "${@:2}"
}

without_btf() {
	unshare --mount sh -ec 'mount -t tmpfs none /sys/kernel/btf; exec "$@"' sh "$LOCKTOP" "$@"
}

assert_plain_message() {
	assert_equal "$(<out)" ""
	refute_match err '^libbpf:|processed [0-9]+ insns'
	assert_match err "$1"
}

test_without_privilege_the_message_says_what_is_needed() {
	assert_status 1 as_nobody "" -n 1
	assert_plain_message 'root|sudo'
	assert_match err CAP_BPF
	assert_match err CAP_PERFMON
	assert_status 1 as_nobody ,+bpf -n 1
	assert_plain_message CAP_PERFMON
}

test_three_capabilities_are_enough() {
	local cgroup

	cgroup=$(make_cgroup)
	start_load early --hold --lock rwsem
	CGROUP=$cgroup start_load load --repeat 100000 --ms 20
	assert_status 0 as_nobody ,+bpf,+perfmon,+syslog --format json --view all --duration 0.5 \
		-p "${pids[load]},${pids[early]}"
	assert_json out 'rows("caller"; .caller | is_seek)' 'ended > 0'
	assert_json out "rows(\"task\"; .tid == $(waiter load))" 'ended > 0'
	assert_json out "rows(\"task\"; .tid == $(waiter early))" 'one(.at_least)'
	assert_json out "rows(\"cgroup\"; .cgroup == \"$cgroup\")" 'ended > 0'
}

test_hidden_addresses_cost_only_the_names() {
	start_load load --repeat 100000 --ms 20
	assert_status 0 as_nobody ,+bpf,+perfmon --format json -t --view caller --duration 0.5 \
		-Y mutex --tid "$(waiter load)"
	assert_json out 'rows("task")' 'ended > 0'
	# Some settings of the kernel show addresses to everyone.
	if ! holds out 'rows("caller") | all(.caller | is_seek)'; then
		assert_json out 'rows("caller")[].caller' 'contains("+0x") | not'
		cat out err >both
		assert_match both CAP_SYSLOG
	fi
}

test_without_btf_the_message_says_so() {
	assert_status 1 without_btf -n 1
	assert_plain_message CONFIG_DEBUG_INFO_BTF
}

test_check_lists_what_the_machine_supports() {
	local topic

	assert_status 0 "$LOCKTOP" --check
	tr '[:upper:]' '[:lower:]' <out >topics
	for topic in privilege btf tracepoint symbol cgroup spinlock interrupt; do
		assert_match topics "$topic"
	done
}

test_check_gives_the_remedy_for_a_gap() {
	assert_status 1 as_nobody "" --check
	assert_match out CAP_BPF
	assert_status 1 without_btf --check
	assert_match out CONFIG_DEBUG_INFO_BTF
}

assert_debug_log() {
	assert_match "$1" '^libbpf: '
	assert_match "$1" '^processed [0-9]+ insns'
	assert_match "$1" '^locktop: tracepoint contention_begin: found'
	assert_match "$1" '^privileges +ok'
}

test_debug_logs_to_standard_error_only() {
	assert_status 0 "$LOCKTOP" --debug --format json --duration 0.1
	assert_json out length '. == 1'
	assert_debug_log err
	assert_status 0 "$LOCKTOP" --check
	refute_match err .
	mv out plain
	assert_status 0 "$LOCKTOP" --check --debug
	assert_equal "$(<out)" "$(<plain)"
	assert_debug_log err
}

test_debug_stays_off_the_screen() {
	term_start 100 30 "$LOCKTOP" --debug
	await_screen Callers
	not term_shows 'libbpf|insns|privileges'
	term_keys q
	term_reap 0
	await_screen '^[A-Za-z]+ +ok '
}

test_a_refused_program_points_to_debug() {
	# The verifier refuses most helpers to a program whose licence is not the GPL.
	sed 's,Dual MIT/GPL,Dual MIT/XYZ,g' "$LOCKTOP" >unlicensed
	chmod +x unlicensed
	assert_status 1 ./unlicensed -n 1
	assert_plain_message 'refused its program .*GPL.* --debug'
	assert_status 1 ./unlicensed -n 1 --debug
	assert_match err 'BEGIN PROG LOAD LOG'
	assert_match err 'refused its program .*GPL'
}

settings() {
	cat /proc/self/mountinfo
	grep -s . /proc/sys/kernel/{kptr_restrict,perf_event_*,bpf_stats_enabled,unprivileged_bpf*} |
		grep -v sample_rate
	ls -A /sys/fs/bpf
}

is_unloaded() {
	! bpftool "$1" show id "$2" &>/dev/null
}

test_nothing_is_changed_and_nothing_is_left_after_sigkill() {
	local before kind id

	before=$(settings)
	start_watch report
	assert_equal "$(settings)" "$before"
	descriptor_info "${pids[report]}" | sed -nE 's/^(prog|map|link)_id:\s*/\1 /p' | sort -u >objects
	for kind in prog map link; do
		not is_unloaded "$kind" "$(awk -v kind=$kind '$1 == kind { print $2; exit }' objects)"
	done

	signal report KILL
	reap report 137
	while read -r kind id; do
		await is_unloaded "$kind" "$id"
	done <objects
	assert_equal "$(settings)" "$before"
}

test_two_copies_keep_their_own_scopes() {
	local job

	start_load a --gated --repeat 2 --ms 50
	start_load b --gated --repeat 3 --ms 50
	for job in a b; do
		start_watch "$job-report" -t -Y mutex -p "${pids[$job]}"
	done
	open_gate a
	open_gate b
	for job in a b; do
		reap "$job"
		await_lines "$job-report" 3
		stop_watch "$job-report"
		assert_json "$job-report" 'rows("task")' \
			"all(.tid == $(waiter "$job")) and ended == $(measured "$job" count)"
	done
}

test_ids_in_a_pid_namespace_are_those_seen_there() {
	start_load outsider --repeat 100000 --ms 20 --name outsider
	# shellcheck disable=SC2016
	unshare --pid --fork --mount-proc bash -ec '
		"$LOCKLOAD" wait --repeat 100000 --ms 20 --name insider >load &
		until grep -qs ready load; do sleep 0.02; done
		ps -L -o pid=,tid=,comm= -p $! | grep insider >ids
		"$LOCKTOP" --format json -t -Y mutex --duration 0.4 -p $! >scoped
		"$LOCKTOP" --format json -t -Y mutex --duration 0.4 >machine' 2>err
	local pid tid

	read -r pid tid _ <ids
	assert_json scoped 'rows("task")' "one(.comm == \"insider\" and .pid == $pid and .tid == $tid)"
	assert_json machine 'rows("task"; .comm == "insider")' "any(.pid == $pid and .tid == $tid)"
	# An id from outside would point at the wrong process, or at none.
	assert_json machine 'rows("task"; .comm == "outsider")' \
		'length > 0 and all(.tid == null and .pid == null)'
}

run_tests "$@"
