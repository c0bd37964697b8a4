#!/bin/bash
# SPDX-License-Identifier: MIT
# locktop without root. What a loader may do with fewer rights differs from kernel to kernel.
#
# guest: 6.1
# guest: 6.12
# guest: 6.12-rt

# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../../lib/harness.sh"
# shellcheck source=tests/kernels/scenes.sh
. "$ROOT/tests/kernels/scenes.sh"

test_three_capabilities_are_enough() {
	hold_scene held_mutex
	await_blocked held_mutex.1

	# That user may have no way into the build folder.
	cp "$LOCKTOP" /dev/shm/locktop
	defer rm /dev/shm/locktop
	spawn report setpriv --reuid 65534 --regid 65534 --clear-groups \
		--{inh-caps,ambient-caps,bounding-set}=-all,+bpf,+perfmon,+syslog \
		/dev/shm/locktop --format json --view all -d 0.5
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

run_tests "$@"
