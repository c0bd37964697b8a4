#!/bin/bash
# SPDX-License-Identifier: MIT
# The finding for a frozen file system gives a command that thaws it, for as long as one is due.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"
# shellcheck source=tests/lib/freezing.sh
. "$ROOT/tests/lib/freezing.sh"

readonly FROZEN='last_rows("lock"; .type == "pcpu-sem")'
readonly FINDINGS='reports("lock")[-1].insights'
readonly THAW="$FINDINGS | map(select(.rule == \"frozen_file_system\").facts.command)"

watch_test() {
	start_watch report -l -p $$ -d 0.3 "$@"
}

test_the_command_thaws_and_the_thawer_is_not_blamed() {
	make_device ext4
	mount_at "it's here"
	fsfreeze --freeze "$fs"
	block older mkdir "$fs/older"
	watch_test -o --record run
	block newer mkdir "$fs/newer"
	await_json report "${FINDINGS}[0] |
		.rule == \"frozen_file_system\" and .facts.tasks == 2 and .facts.age > 2e9"
	head -n "$(wc -l <report)" report >frozen
	assert_json frozen "$FINDINGS" 'all(.rule != "stuck_task")'
	assert_json frozen '.[-1].blocked' '. == []'
	await recorded run "$(query frozen 'reports("lock") | length')"
	"$LOCKTOP" --replay run --format json -l >replay 2>replay.err
	assert_equal "$(query replay "$THAW")" "$(query frozen "$THAW")"

	eval "$(query frozen "${THAW}[0]")"
	reap older
	reap newer
	await_json report 'rows("lock"; .type == "pcpu-sem") | ended == 2'
	stop_watch report
	"$LOCKTOP" --replay run --format json -lo -Y pcpu-sem >replay
	assert_json replay "$FROZEN" 'one(.name == "frozen file system" and .contended == 2)'
	assert_json replay "$THAW" '. == []'
	assert_json replay 'rows("holder")' 'one(.tid == null and (.holder_stacks // []) == [])'
}

# await_mount OBJECT PATH: the row has that object, and the command has that path.
await_mount() {
	await_json report "($FROZEN | one(.object == \"$1\")) and
		($THAW) == [\"fsfreeze --unfreeze $2\"]"
}

test_the_command_uses_a_mount_that_leads_to_the_file_system() {
	local inside

	make_device ext4
	mount_at whole
	mkdir whole/part part
	touch whole/file file
	mount --bind whole/part part
	mount --bind whole/file file
	fsfreeze --freeze whole
	block writer mkdir part/new
	watch_test
	await_mount "$fs" "$fs"
	umount whole
	await_mount "$PWD/part" "$PWD/part"

	spawn container unshare --mount sleep infinity
	inside=${pids[container]}
	await grep -qx sleep "/proc/$inside/comm"
	umount --lazy part
	await_mount "sleep[$inside]:$PWD/part" "/proc/$inside/root$PWD/part"
	eval "$(query report "${THAW}[0]")"
	reap writer
}

test_there_is_no_command_until_the_freeze_is_complete() {
	make_device ext4
	mount_at fs
	start_slow_freeze
	watch_test
	await_json report "$FROZEN | one(.name == \"freezing file system\")"
	assert_json report "$THAW" '. == []'
	release load
	reap freezer
	await_mount "$fs" "$fs"
}

run_tests "$@"
