#!/bin/bash
# SPDX-License-Identifier: MIT
# Recording into a folder, replaying a part of it, and the service that does the recording.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

readonly UNIT=$ROOT/tui/install/locktop.service
# Four seconds, up to 2026-01-02T03:04:09Z.
readonly FIXTURE=$ROOT/tests/recordings/version-2.jsonl

# has_intervals FOLDER COUNT
has_intervals() {
	(($(zstdcat "$1"/*.zst 2>/dev/null | grep -c '^{"interval"') >= $2))
}

# unit_setting NAME
unit_setting() {
	sed -n "s/^$1=//p" "$UNIT"
}

test_a_killed_recorder_loses_one_interval_and_the_next_goes_on() {
	local seen
	start_watch first --class kernel --record flight/ --segment 1
	await_lines first 12
	assert_equal "$(stat -c %a flight flight/* | sort -u | xargs)" "600 700"
	assert_status 1 "$LOCKTOP" --record flight --duration 0.1
	assert_match err 'another locktop is recording to flight'
	assert_status 0 "$LOCKTOP" --replay flight
	refute_match out 'cut off'

	await has_intervals flight "$(wc -l <first)"
	seen=$(zstdcat flight/* 2>/dev/null | grep -c '^{"interval"') || true
	signal first KILL
	reap first 137
	"$LOCKTOP" --class kernel --record flight/ -d 0.1 -n 2 >/dev/null
	assert_status 0 "$LOCKTOP" --replay flight --format json -d 0.1
	assert_json out 'map(.seconds) | add' ". >= ($seen + 1) / 10"
	assert_match out 'Nothing was recorded.*gaps: 1'
}

test_a_full_disk_pauses_the_recording() {
	mkdir disk
	mount -t tmpfs -o size=4m --make-private none disk
	defer umount --lazy "$PWD/disk"
	spawn recorder "$LOCKTOP" --class kernel -d 0.1 --record disk/flight/
	await_job recorder has_intervals disk/flight 1
	not cat /dev/zero >disk/filler
	await_job recorder grep -q 'paused.*No space left' recorder.err
	rm disk/filler
	await_job recorder grep -q resumed recorder.err
	stop_watch recorder
	assert_equal "$(<recorder)" ""
	assert_status 0 "$LOCKTOP" --replay disk/flight
	assert_match out 'Nothing was recorded'
	refute_match out 'is damaged'
}

test_a_disk_that_is_smaller_than_the_limit_keeps_the_newest() {
	mkdir disk
	mount -t tmpfs -o size=64k --make-private none disk
	defer umount --lazy "$PWD/disk"
	{
		sed 1q "$FIXTURE"
		jq -nc 'range(1; 2001) | { interval: { start: (. * 1e9), end: (. * 1e9 + 1e9),
			wall_us: (. * 1e6 + 1e6), own_cpu: 0, lost_waits: 0, lost_stacks: 0 } }'
		echo '{"end":true}'
	} >long
	assert_status 0 "$LOCKTOP" --replay long --record disk --segment 50 --keep 1G
	assert_match err 'disk of disk is full'
	assert_status 0 "$LOCKTOP" --replay disk --format json
	assert_json out '.[0]' '.seconds >= 100 and (tostring | contains("T00:33:21"))'
	refute_match out 'Nothing was recorded|is missing'
}

test_a_range_is_in_local_time_and_an_empty_one_names_what_there_is() {
	local recording
	export TZ=EET-2
	"$LOCKTOP" --replay "$FIXTURE" --record flight/ --segment 1 &>/dev/null
	for recording in "$FIXTURE" flight; do
		assert_status 0 "$LOCKTOP" --replay "$recording" --since 05:04:06 --until 1s
		assert_match out ': 2.00 s up to 2026-01-02T03:04:08'
		assert_status 1 "$LOCKTOP" --replay "$recording" --since 06:00
		assert_match err 'runs from 2026-01-02 05:04:05 to 2026-01-02 05:04:09'
		assert_status 2 "$LOCKTOP" --replay "$recording" --since 05:04:08 --until 05:04:06
	done
	assert_status 0 "$LOCKTOP" --replay <(cat "$FIXTURE") --since 2026-01-02T03:04:08Z
	assert_match out ': 1.00 s up to'
	assert_status 2 "$LOCKTOP" --replay <(cat "$FIXTURE") --since 1s
	assert_match err 'needs a date'
}

test_a_value_that_may_mean_something_else_gets_a_warning() {
	assert_status 0 "$LOCKTOP" --replay "$FIXTURE" --since 3 --record flight/ --keep 10 --keep 500m
	assert_match err 'since 3 means 3 s before the end'
	assert_match err 'keep 10 means 10 seconds'
	assert_match err 'keep 500m means minutes'
	assert_status 0 "$LOCKTOP" --replay "$FIXTURE" --since 2310
	assert_match err 'since 2310 means 2310 s before the end'
}

test_the_service_names_another_users_lock_with_only_its_capabilities() {
	local command capabilities
	read -ra command < <(unit_setting ExecStart | sed 's|/var/lib/locktop|flight|')
	capabilities=$(unit_setting CapabilityBoundingSet | sed 's/CAP_/+/g; s/ /,/g')
	cc -O1 -D_GNU_SOURCE -pthread -o named "$ROOT/tests/programs/lock_kinds.c"
	spawn service setpriv --no-new-privs --bounding-set "-all,${capabilities,,}" \
		"$LOCKTOP" "${command[@]:1}"
	await_job service has_intervals flight 1
	exec 3<named
	rm named
	spawn program setpriv --reuid 65534 --regid 65534 --clear-groups /dev/fd/3 plain
	await_job service replay_names_the_lock
	stop_watch service
	assert_equal "$(<service)" ""
	assert_json <(zstdcat flight/*) '.[0].classes' '. == ["kernel", "file", "user", "blocked"]'
}

replay_names_the_lock() {
	"$LOCKTOP" --replay flight --class user -l >report 2>&1 && grep -q plain_lock report
}

run_tests "$@"
