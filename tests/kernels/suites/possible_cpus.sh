#!/bin/bash
# SPDX-License-Identifier: MIT
# A guest that could have 240 CPUs, as hypervisors often arrange, but has only a few.
#
# guest: 6.1 --append possible_cpus=240
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"

# set_online STATE CPU...
set_online() {
	local cpu

	for cpu in "${@:2}"; do
		echo "$1" >"/sys/devices/system/cpu/cpu$cpu/online"
	done
}

# map_bytes PID: the kernel's own account of the memory of that process's BPF maps.
map_bytes() {
	descriptor_info "$1" | awk '$1 == "pos:" { is_map = 0 } $1 == "map_type:" { is_map = 1 }
		$1 == "memlock:" && is_map { sum += $2 } END { print sum }'
}

wait_three_times_on() {
	taskset -c "$1" "$LOCKLOAD" wait --quiet --ms 20 --repeat 3
}

test_kernel_memory_follows_the_cpus_that_are_online() {
	local bytes
	assert_match /sys/devices/system/cpu/possible '^0-239$'
	defer set_online 1 2 3
	set_online 0 2 3
	start_watch report --class all -l
	bytes=$(map_bytes "${pids[report]}")
	stop_watch report
	remark "$((bytes >> 10)) KiB"
	((bytes > 1 << 20 && bytes < 24 << 20)) || fail "the maps take $bytes bytes"
}

test_the_next_two_cpus_are_traced_when_they_come_online() {
	defer set_online 1 2 3
	set_online 0 2 3
	start_trace report --class all -l --per-cpu -Y mutex -L f_pos_lock
	set_online 1 2 3
	wait_three_times_on 2
	wait_three_times_on 3
	stop_trace report
	assert_json report 'rows("lock") | group_by(.cpu) | map([.[0].cpu, sum(.contended)])' \
		'. == [[2, 3], [3, 3]]'
	assert_json report '.[0] | del(.rows)' '.lost.waits == 0 and all(.notes[]; test("online") | not)'
}

test_a_cpu_beyond_the_reserve_gets_a_note() {
	defer set_online 1 1 2 3
	set_online 0 1 2 3
	start_trace report --class all -l
	set_online 1 3
	wait_three_times_on 3
	stop_trace report
	assert_json report '.[0].notes' 'any(test("^CPU 3 came online .* only CPUs 0 to 2 are traced"))'
}

run_tests "$@"
