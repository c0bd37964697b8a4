#!/bin/bash
# SPDX-License-Identifier: MIT
# locktop without root. What a loader may do with fewer rights differs from kernel to kernel.
#
# guest: 6.1
# guest: 6.12
# guest: 6.12-rt
# guest: 7.x

# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"
# shellcheck source=tests/kernels/scenes.sh
. "$ROOT/tests/kernels/scenes.sh"

readonly UNPRIVILEGED=(setpriv --reuid 65534 --regid 65534 --clear-groups
	--{inh-caps,ambient-caps,bounding-set}'=-all,+bpf,+perfmon,+syslog' /dev/shm/locktop)

test_three_capabilities_are_enough() {
	hold_scene held_mutex
	await_blocked held_mutex.1

	# That user may have no way into the build folder.
	cp "$LOCKTOP" /dev/shm/locktop
	defer rm /dev/shm/locktop
	spawn report "${UNPRIVILEGED[@]}" --format json --view all -d 0.5
	await_job report test -s report
	play_scene mutex_sleep
	await_lines report 12
	stop_watch report

	# shellcheck disable=SC2016
	assert_scenes report 'check_waiting,
		(map(select(.comm != "held_mutex.1"))
			| check_ended(.measured as $length | .seen | about($length)))' \
		held_mutex mutex_sleep
}

# Debian's kernels keep perf events for root by default.
test_without_perf_events_a_note_says_that_holder_states_are_unknown() {
	assert_equal "$(</proc/sys/kernel/perf_event_paranoid)" 3
	cp "$LOCKTOP" /dev/shm/locktop
	defer rm /dev/shm/locktop
	assert_status 0 "${UNPRIVILEGED[@]}" --format json --class kernel --duration 0.1
	assert_match err 'What holders are doing is unknown.*perf_event_paranoid'
}

run_tests "$@"
