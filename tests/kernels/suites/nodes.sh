#!/bin/bash
# SPDX-License-Identifier: MIT
# Two nodes whose memories lie far apart.
#
# guest: 6.12 --sockets 2 --apart 256
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"

test_slab_locks_have_names_on_either_node_from_either_node() {
	local cpu
	assert_match /proc/zoneinfo "start_pfn: +$((256 << 18))\$"
	# Otherwise a CPU also takes slabs that are partly used from the other node.
	echo 0 >/sys/kernel/slab/filp/remote_node_defrag_ratio
	for cpu in 0 3; do
		taskset -cp $cpu $$
		start_load load$cpu --file "/dev/shm/log$cpu" --hold
	done
	for cpu in 0 3; do
		taskset -cp $cpu $$
		assert_status 0 "$LOCKTOP" --format json -l -Y mutex --duration 0.2
		assert_json out 'rows("lock"; .waiting == 1) | sort_by(.object)' \
			'map([.name, .object]) == [["file.f_pos_lock", "/dev/shm/log0"],
				["file.f_pos_lock", "/dev/shm/log3"]]'
	done
	assert_json out 'rows("lock"; .waiting == 1) | map(.address[-16:-9])' '.[0] != .[1]'
}

run_tests "$@"
