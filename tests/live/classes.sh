#!/bin/bash
# SPDX-License-Identifier: MIT
# Which classes of waits each report has, and how it shows them.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# Three seconds with every type of file lock and of blocked wait, a chain through all classes, and a
# deadlock of two flocks. Its first 13 types are those of kernel locks.
readonly ALL_CLASSES=$ROOT/tests/recordings/version-2-classes.jsonl
readonly KERNEL_ALONE=$ROOT/tests/recordings/version-2.jsonl

# replay OPTIONS...: into the files `out` and `err`.
replay() {
	assert_status 0 "$LOCKTOP" --replay "$ALL_CLASSES" "$@"
}

# Prints that recording as it would be if only kernel locks had been traced.
without_other_classes() {
	# shellcheck disable=SC2016
	jq -cs '(map(.keys[]?) | map(.[9] < 13)) as $is_kernel | .[] |
		del(.classes, .interval.lost_by_class) |
		if .interval then .interval.lost_waits = 1 | .interval.lost_stacks = 0 else . end |
		(.waits, .open | arrays) |= map(select($is_kernel[.[0]]))' "$ALL_CLASSES"
}

test_nothing_of_another_class_reaches_a_program_unasked() {
	local options comparable
	without_other_classes >kernel
	for options in '--format '{csv,openmetrics}' --view all' '--format folded -l' '-q -lo -v' \
		'-x, --view all --per-cpu'; do
		read -ra options <<<"$options"
		diff <("$LOCKTOP" --replay kernel "${options[@]}" 2>&1) \
			<("$LOCKTOP" --replay "$ALL_CLASSES" "${options[@]}" 2>&1)
	done
	replay --format json --view all -v
	# Only the list of blocked tasks, and what is said about it, may differ.
	comparable='del(.blocked, .verdict, (.insights[] | select(.rule == "blocked_tasks")))'
	diff <("$LOCKTOP" --replay kernel --format json --view all -v | jq "$comparable") <(jq "$comparable" out)
	assert_json out '.[0]' '(.classes | keys) == ["kernel"] and .totals.contended == 4'
}

test_losses_are_those_of_the_reported_classes() {
	replay --format json --class file,blocked
	assert_json out '.[0].lost' '. == { waits: 9, stacks: 3, detail: 0 }'
	assert_status 0 "$LOCKTOP" --replay "$KERNEL_ALONE" --format json --class file
	assert_json out '.[0]' '.lost.detail == 0 and all(.notes[]; test("folded") | not)'
	sed 's/"file":\[2,/"file":[3,/' "$ALL_CLASSES" >excessive
	assert_status 1 "$LOCKTOP" --replay excessive
	assert_match err damaged
}

test_json_lists_long_blocked_tasks_whatever_it_reports() {
	replay --format json
	assert_json out '.[0].blocked' 'one(.comm == "walwriter" and .age == 3e9 and .type == "page" and
		.object == "/srv/db/wal.log" and .frames[0] == "folio_wait_bit_common+0x11e")'
}

test_all_views_and_splits_of_a_class_have_its_totals() {
	local class split
	for class in kernel file blocked all; do
		for split in -v --per-cpu --per-node --per-socket; do
			replay --format json --class $class --view all $split
			# shellcheck disable=SC2016
			assert_json out '.[]' '.totals as $totals | $totals.waiting > 0 and
				all(.rows, [.classes[]]; waited == $totals.wait_total and
					sum(.contended) == $totals.contended and sum(.waiting) == $totals.waiting)'
		done
	done
}

test_a_row_has_its_class_unless_it_mixes_several() {
	replay --format json --class all -lt
	assert_json out 'rows("task") | map({ (.comm): [.class, .polled] }) | add' \
		'.app == [null, false] and .sqlite3 == ["file", true] and .backup == ["kernel", false]'
	assert_json out 'rows("lock"; .polled)' 'one(.class == "file" and .type == "posix-lock" and
		.address == null and .name == "bytes 1073741825-1073741825" and .object == "/srv/web/site.db")'
	assert_json out 'rows("lock"; .object == null) | map([.kind, .name, .type])' \
		'length == 8 and (unique | length) == 8 and all(.[:2] == ["normal", null])'
	replay --format csv --class all -tv
	assert_match out ',view,end,stack,class,polled,command,ns_pid,ns_tid$'
	assert_match out ',sqlite3,.*,file,true,,,$'
	assert_match out ',app,.*,,false,,,$'
}

test_a_chain_crosses_the_classes_that_are_reported() {
	replay --format json --class all
	assert_json out '.[0].chains | map([.deadlock, .waits[].type])' \
		'. == [[true, "flock:W", "flock:W"], [false, "flock:W", "rwsem:R", "page"]]'
}

test_types_and_files_select_waits_of_any_class() {
	replay --format json -l -Y posix-lock:W,rcu
	assert_json out '.[0]' '(.classes | keys) == ["blocked", "file"] and
		(.rows | map(.type) | unique) == ["posix-lock", "rcu"]'
	replay --format json -l --class all -L /srv/db/wal.log,/run/report.lock
	assert_json out 'rows("lock") | map(.type) | sort' '. == ["flock", "page", "rwsem"]'
	replay --format json -l --class all -L /srv/app/old
	assert_json out 'rows("lock")' 'one(.object == "/srv/app/old (deleted) (on sda1)")'
	replay --format json -l --class all -L sda1
	assert_json out 'rows("lock") | map(.type) | sort' '. == ["buffer", "io", "journal", "writeback"]'
	replay --format json --class all -L 0
	assert_match err '-L 0 matched no wait'
}

test_the_type_of_a_blocked_wait_is_as_estimated_as_its_stack() {
	replay --format json -lt --class blocked
	assert_json out '[.[].rows[] | select(.estimated)]' 'one(.type == "io")'
	replay --format json -t -Y io
	assert_json out '.[0]' '.totals.estimated and .rows[0].estimated'
}

test_metrics_have_a_class_label_only_with_the_option() {
	replay --format openmetrics --class file,blocked
	assert_match out '^locktop_waits_total\{class="file",type="lease:R"\} 3$'
	assert_match out '^locktop_waiting\{class="file"\} 3$'
	assert_match out '^locktop_task_waits_total\{class="blocked",comm="app"\} 42$'
	refute_match out 'class="kernel"|/srv|bytes 1'
	replay --format openmetrics -Y flock
	assert_match out '^locktop_waits_total\{type="flock:R"\} 3$'
	refute_match out 'class='
}

test_people_get_the_verdict_and_then_every_class() {
	replay --format json --class all
	query out '.[0].verdict.text' >verdict
	assert_json out '.[0].verdict.level' '. == "severe"'
	replay
	assert_equal "$(sed -n 2p out)" "$(<verdict)"
	assert_equal "$(grep -oE 'fdget_pos|^(File locks|Blocked tasks): [A-Z].*' out | xargs -d '\n')" \
		'fdget_pos File locks: Files File locks: Holders Blocked tasks: Objects Blocked tasks: Callers'
	assert_match out 'posix-lock +/srv/web/site.db +bytes [0-9-]+ +yes$'
	assert_match out '^ walwriter\[812\], for 3.00 s: page  /srv/db/wal.log$'
}

test_a_class_that_was_not_recorded_is_never_zero() {
	local format
	for format in text json csv folded html openmetrics; do
		assert_status 0 "$LOCKTOP" --replay "$KERNEL_ALONE" --class file --format $format
		assert_match err 'Not traced in this recording: class file\.'
		refute_match out 'no waits|class="file"'
	done
	assert_status 0 "$LOCKTOP" --replay "$KERNEL_ALONE" -Y flock --format json
	assert_json out '.[0]' '.classes == {} and all(.totals[]; . == null) and
		any(.notes[]; test("Not traced"))'
	assert_status 0 "$LOCKTOP" --replay "$KERNEL_ALONE"
	assert_match out '^File locks: +not traced\.$'
	replay
	assert_match out '^User locks: +not traced\.$'
	assert_match out 'Not traced in this run: user locks\.'
	replay --class user --format json
	assert_match err 'Not traced in this recording: class user\.'
}

test_a_copy_keeps_the_classes_of_its_recording() {
	"$LOCKTOP" --replay "$ALL_CLASSES" --format json --record copy >/dev/null
	replay --format json --class all --view all -v
	"$LOCKTOP" --replay copy --format json --class all --view all -v | diff out -
	"$LOCKTOP" --replay "$KERNEL_ALONE" --record old >/dev/null 2>&1
	"$LOCKTOP" --replay old --format json --class all >report 2>/dev/null
	assert_json report '.[0].classes | keys' '. == ["kernel"]'
}

test_a_run_records_every_class_and_reports_kernel_locks_alone() {
	# shellcheck disable=SC2016
	"$LOCKTOP" --format json -l --record run -- \
		sh -c 'flock file sh -c "flock -w 0.2 file true"; true' >report
	assert_json report '.[0]' '(.classes | keys) == ["kernel"] and all(.rows[]; .class == "kernel")'
	"$LOCKTOP" --replay run --format json -l --class all >report
	assert_json report '.[0].classes | keys' '. == ["blocked", "file", "kernel", "user"]'
	assert_json report 'rows("lock"; .class == "file")' "one(.object == \"$PWD/file\")"
}

run_tests "$@"
