#!/bin/bash
# SPDX-License-Identifier: MIT
# Cgroups that are renamed, which only v1 allows.
#
# guest: 6.12 --cgroups v1
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"

test_a_renamed_cgroup_leaves_or_enters_the_scope() {
	local live next
	live=$(make_cgroup live) next=$(make_cgroup next)
	make_cgroup live/app >/dev/null
	make_cgroup next/app >/dev/null
	start_trace report --lock-cgroup -L f_pos_lock -G "$live/app"
	wait_in "$live/app" 5 1
	wait_in "$next/app" 5 2
	mv "$(cgroup_directory "$live")"{,.old}
	mv "$(cgroup_directory "$next")" "$(cgroup_directory "$live")"
	wait_in "$live.old/app" 5 4
	wait_in "$live/app" 5 8
	stop_trace report
	assert_equal "$(waits_by_cgroup report)" "[[\"$live.old/app\",1],[\"$live/app\",8]]"
}

test_a_rename_does_not_count_cpu_time_twice() {
	local cgroup accounts
	cgroup=$(make_cgroup before)
	accounts=$(findmnt --noheadings --first-only --output TARGET --options cpuacct)$cgroup
	mkdir -p "$accounts"
	defer within 10 find "${accounts%/*}" -depth -type d -delete
	start_trace report --lock-cgroup -d 0.2 -G "${cgroup%/*}" --record run
	"$ROOT/tests/lib/in-cgroup" "$accounts" timeout 1 sh -c 'while :; do :; done' || true
	wait_in "$cgroup"
	await_json report "rows(\"cgroup\"; .cgroup == \"$cgroup\") != []"
	await_lines report 2
	mv "$accounts"{,.new}
	await_lines report 2
	mv "$(cgroup_directory "$cgroup")"{,.new}
	await_lines report 2
	wait_in "$cgroup.new"
	stop_trace report
	"$LOCKTOP" --replay run --format json --lock-cgroup >whole
	assert_json whole "rows(\"cgroup\"; .cgroup == \"$cgroup.new\")" \
		"one(.cpu_total | near($(<"$accounts.new/cpuacct.usage"); 5))"
}

run_tests "$@"
