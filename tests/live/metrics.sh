#!/bin/bash
# SPDX-License-Identifier: MIT
# The openmetrics format, and how its file is kept up to date.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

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

test_metrics_go_behind_a_link_whose_target_is_missing() {
	mkdir links
	ln -s ../real.prom links/second
	ln -s links/second link.prom
	assert_status 0 "$LOCKTOP" --format openmetrics -d 0.1 -n 2 --output link.prom
	test -L link.prom
	assert_match real.prom '^# EOF'
}

test_metrics_that_are_removed_return_with_their_owner_and_mode() {
	install -o 65534 -g 65533 -m 640 /dev/null metrics.prom
	spawn exporter "$LOCKTOP" --format openmetrics -d 0.1 --output metrics.prom
	await_job exporter test -s metrics.prom
	rm metrics.prom
	await_job exporter test -s metrics.prom
	stop_watch exporter
	assert_equal "$(stat -c '%u:%g %a' metrics.prom)" "65534:65533 640"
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
	refute_match metrics.prom '[^0-9a-f]f[0-9a-f]{15}[^0-9a-f]'
}

test_the_exporter_outlasts_a_full_disk() {
	local disk

	mkdir disk
	# shellcheck disable=SC2016
	spawn exporter unshare --mount sh -c 'mount -t tmpfs -o size=256k none disk &&
		exec "$0" --format openmetrics -d 0.1 -L f_pos_lock --output disk/metrics.prom' "$LOCKTOP"
	disk=/proc/${pids[exporter]}/cwd/disk
	await_job exporter test -s "$disk/metrics.prom"
	# A report that is being replaced frees its space, so the disk is filled repeatedly.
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
