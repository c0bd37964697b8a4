#!/bin/bash
# SPDX-License-Identifier: MIT
# Cgroups that come and go, and their names. In guests it runs on each way of mounting them.
#
# guest: 6.1
# guest: 6.12 --cgroups v1
# guest: 6.12 --cgroups hybrid
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

wait_in() {
	in_cgroup "$1" "$LOCKLOAD" wait --quiet --ms "${2:-5}" --repeat "${3:-1}"
}

test_paths_labels_and_lifetimes_are_right() {
	local old brief docker first
	old=$(make_cgroup system.slice/db.service)
	start_trace report --lock-cgroup -Y mutex -L f_pos_lock -F contended
	wait_in "$old"

	docker=$(make_cgroup "docker/3f2a1c9e$(printf '%056d' 0)")
	wait_in "$docker"

	brief=$(make_cgroup brief)
	first=$(cgroup_id "$brief")
	wait_in "$brief" 5 2
	await remove_cgroup "$brief"
	make_cgroup brief >/dev/null
	wait_in "$brief" 5 3
	stop_trace report

	assert_json report 'rows("cgroup") | map([.cgroup, .contended, .gone == true]) | sort' \
		". == ([[\"$old\", 1, false], [\"$docker\", 1, false],
			[\"$brief\", 2, true], [\"$brief\", 3, false]] | sort)"
	assert_json report 'rows("cgroup"; .gone)' "one(.cgroup_id == $first)"
	assert_json report 'rows("cgroup") | map(.label)' \
		'any(. == "db.service") and any(. == "docker:3f2a1c9e")'
}

test_inside_a_cgroup_namespace_paths_are_those_seen_there() {
	local top type options
	top=$(make_cgroup top)
	make_cgroup top/inner >/dev/null
	read -r type options < <(findmnt --noheadings --output FSTYPE,FS-OPTIONS "$(cgroup_mount)")
	# shellcheck disable=SC2016
	in_cgroup "$top" unshare --cgroup --mount sh -ec '
		umount --recursive /sys/fs/cgroup
		mount -t "$2" -o "$3" none /sys/fs/cgroup
		exec "$0" --format json --lock-cgroup -L f_pos_lock -- sh -ec "
			\"\$0\" wait --quiet --ms 5
			mkdir /sys/fs/cgroup/later
			echo 0 >/sys/fs/cgroup/inner/cgroup.procs
			\"\$0\" wait --quiet --ms 5 --repeat 2
			echo 0 >/sys/fs/cgroup/later/cgroup.procs
			\"\$0\" wait --quiet --ms 5 --repeat 3" "$1"' \
		"$LOCKTOP" "$LOCKLOAD" "$type" "$options" >report 2>report.err
	assert_json report 'rows("cgroup") | map([.cgroup, .contended]) | sort' \
		'. == [["/", 1], ["/inner", 2], ["/later", 3]]'
}

run_tests "$@"
