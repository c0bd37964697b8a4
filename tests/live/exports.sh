#!/bin/bash
# SPDX-License-Identifier: MIT
# Hotspots, and the formats that other programs read.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

test_hotspots_find_the_spinning_and_add_up() {
	need_cpus 2
	trace_load "storm --lock spinlock --seconds 2" --format json -a --frequency 499
	assert_json report '.[0].hotspots' '.frequency == 499 and
		.in_lock > 0.02 * .busy and .in_lock < .busy and
		.busy > 2e9 and .busy <= 1.05 * .capacity and
		any(.functions[]; .in_lock and (.function | test("spin_lock"))) and
		any(.stacks[].frames[]; . == "alloc_fd")'
}

test_work_with_interrupts_off_is_not_taken_for_lock_code() {
	trace_load "storm --lock two-callers --seconds 1" --format json -a --frequency 499
	assert_json report '.[0].hotspots' 'any(.stacks[].frames[]; . == "eventfd_write") and
		all(.functions[]; .function != "_raw_spin_unlock_irq" or (.in_lock | not))'
}

test_only_html_samples_unasked_and_zero_turns_that_off() {
	assert_status 0 "$LOCKTOP" --format json --duration 0.1
	assert_json out '.[0]' 'has("hotspots") | not'
	trace_load "storm --seconds 0.5" -a --format html
	assert_match report 'Hotspots'
	assert_match report '11 Hz'
	trace_load "storm --seconds 0.5" -a --format html --frequency 0
	refute_match report Hotspots
}

test_folded_stacks_add_up_to_the_waiting() {
	trace_load "wait --ms 100 --repeat 2" --format folded -Y mutex -L f_pos_lock
	assert_match report ';(__)?fdget_pos;\[mutex\] [0-9]+$'
	awk '{ print $NF }' report >figures
	assert_json figures add "near($(measured load total); 2)"
}

test_a_delay_splits_folded_stacks_and_is_explained_for_a_page() {
	trace_load "wait --ms 500" --format folded -d 0.1 -L f_pos_lock
	(($(grep -c 'fdget_pos;.mutex' report) >= 2)) || fail "there is one report: $(<report)"
	awk '{ print $NF }' report >figures
	assert_json figures add "near($(measured load total); 2)"
	assert_status 0 "$LOCKTOP" --format html -d 0.1 -n 2
	assert_match err 'html writes one report for the whole run'
}

# metric FILE NAME: the value of the series with that name and those labels.
metric() {
	grep -F -- "$2 " "$1" | awk '{ print $NF }'
}

has_counted() {
	[[ $(metric metrics.prom "locktop_task_waits_total{comm=\"$1\"}") == "$2" ]]
}

fill_until_warned() {
	cat /dev/zero >>"$1/filling" 2>/dev/null || true
	grep -q 'No space left.*trying again' exporter.err
}

test_metrics_are_cumulative_and_replaced_whole() {
	local inode
	spawn exporter "$LOCKTOP" --format openmetrics -d 0.1 -L f_pos_lock --output metrics.prom
	await_job exporter test -s metrics.prom
	exec 3<metrics.prom
	inode=$(stat -c %i metrics.prom)
	run_load load --name counted --repeat 3 --ms 120
	await has_counted counted 3
	run_load load --name $'"\\\n\e\xff}' --ms 1
	run_load load --name counted --repeat 2 --ms 1
	await has_counted counted 5
	[[ $(stat -c %i metrics.prom) != "$inode" ]] || fail "the file was written in place"
	assert_equal "$(tail -n 1 <&3)" "# EOF"
	stop_watch exporter
	assert_equal "$(echo metrics* .metrics*)" "metrics.prom .metrics*"
}

test_metrics_behind_a_link_are_replaced_and_keep_their_mode() {
	install -m 640 /dev/null real.prom
	ln -s real.prom link.prom
	assert_status 0 "$LOCKTOP" --format openmetrics -d 0.1 -n 3 --output link.prom
	assert_equal "$(grep -c '^# EOF' real.prom) $(stat -c %a real.prom)" "1 640"
	test -L link.prom
}

test_metrics_keep_their_owner() {
	install -o 65534 -g 65533 -m 640 /dev/null metrics.prom
	assert_status 0 "$LOCKTOP" --format openmetrics -d 0.1 -n 2 --output metrics.prom
	assert_equal "$(stat -c '%u:%g %a' metrics.prom)" "65534:65533 640"
	assert_match metrics.prom '^# EOF'
}

test_new_metrics_are_for_anyone_and_hold_no_address_even_for_a_caller_without_a_symbol() {
	umask 022
	sed -E 's/ (__)?fdget_pos$/ _etext/' /proc/kallsyms >symbols
	trace_load "wait --ms 10" --format openmetrics --kallsyms symbols --output metrics.prom
	assert_equal "$(stat -c %a metrics.prom)" 644
	assert_match metrics.prom '^locktop_caller_waits_total.*"mutex"'
	refute_match metrics.prom 'f[0-9a-f]{15}'
}

test_the_exporter_outlasts_a_full_disk() {
	local disk

	mkdir disk
	# shellcheck disable=SC2016
	spawn exporter unshare --mount sh -c 'mount -t tmpfs -o size=256k none disk &&
		exec "$0" --format openmetrics -d 0.1 -L f_pos_lock --output disk/metrics.prom' "$LOCKTOP"
	disk=/proc/${pids[exporter]}/cwd/disk
	await_job exporter test -s "$disk/metrics.prom"
	# A report that is being replaced gives its room back, so the disk is filled again and again.
	await_job exporter fill_until_warned "$disk"
	assert_equal "$(tail -n 1 "$disk/metrics.prom")" "# EOF"
	run_load load --name meanwhile --repeat 3 --ms 1
	rm "$disk/filling"
	await_job exporter grep -q 'waits_total{comm="meanwhile"} 3' "$disk/metrics.prom"
	stop_watch exporter
	assert_match exporter.err 'up to date again'
}

test_the_number_of_series_is_bounded() {
	local name
	spawn exporter "$LOCKTOP" --format openmetrics -d 0.1 -t -E 3 --output metrics.prom
	await_job exporter test -s metrics.prom
	for name in task{1..8}; do
		run_load load --name "$name" --ms 60
	done
	stop_watch exporter
	grep '^locktop_task_waits_total' metrics.prom >series
	assert_equal "$(wc -l <series)" 4
	assert_match series '"\(other\)"'
}

run_tests "$@"
