#!/bin/bash
# SPDX-License-Identifier: MIT
# What a report holds, in each format.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# Traces three tasks that come in a different order by each field.
trace_three_tasks() {
	# shellcheck disable=SC2016
	trace_script '"$0" wait --name many --repeat 12 --ms 5
		"$0" wait --name long --ms 40
		"$0" wait --name mixed --repeat 4 --ms 2 --outlier-ms 90' -Y mutex -S fdget_pos "$@"
}

# csv_cells FILE: leaves the file's lines in `cells`, as JSON arrays.
csv_cells() {
	jq -L "$ROOT/tests/lib" --raw-input --slurp 'include "reports"; csv[]' "$1" >cells
}

test_json_has_the_promised_fields() {
	trace_load "wait --ms 10" --format json --view all
	assert_equal "$(wc -l <report)" "$(query report length)"
	assert_json report '.[]' ".schema == 1 and .host == \"$(uname -n)\" and .seconds >= 0.01 and
		(.end | test(\"^[0-9-]{10}T[0-9:]{8}\\\\.[0-9]{3}Z$\")) and
		(.end[:19] + \"Z\" | fromdate - now | fabs) < 60 * $SLOWDOWN and
		(.notes | type) == \"array\""
	assert_json report '.[] | .totals["contended", "wait_total", "waiting"],
		.lost["waits", "stacks", "detail"],
		.rows[]["contended", "wait_total", "wait_max", "wait_min", "avg_wait", "spin_total",
			"sleep_total", "waiting"]' 'type == "number" and . >= 0 and . == floor'
	assert_json report 'rows("caller")[]' '["kind", "caller", "type"] - keys == []'
	assert_json report 'rows("task")[]' '["kind", "tid", "pid", "comm"] - keys == []'
	assert_json report 'rows("lock")[]' '["kind", "address", "type", "name", "object"] - keys == []'
	assert_json report 'rows("cgroup")[]' '["kind", "cgroup", "cgroup_id"] - keys == []'
}

test_each_view_has_its_options() {
	local choice options

	for choice in =caller --view\ caller=caller --view\ task=task -t=task --threads=task \
		--view\ lock=lock --view\ address=lock -l=lock --lock-addr=lock \
		--view\ cgroup=cgroup --lock-cgroup=cgroup "-t -l --lock-cgroup=cgroup lock task"; do
		read -ra options <<<"${choice%=*}"
		assert_status 0 "$LOCKTOP" --format json "${options[@]}" true
		assert_json out 'map(.view) | sort | join(" ")' ". == \"${choice#*=}\""
	done
}

test_rows_are_sorted_by_total_unless_a_key_is_given() {
	local key

	trace_three_tasks --format json -t
	assert_json report 'rows("task") | map(.wait_total)' 'length == 3 and descending'
	for key in wait_total total=wait_total wait_max max=wait_max wait_min min=wait_min \
		avg_wait avg=avg_wait contended count=contended; do
		trace_three_tasks --format json -t --key "${key%=*}"
		assert_json report "rows(\"task\") | map(.${key#*=})" 'length == 3 and descending'
	done
}

test_entries_limits_the_rows_and_not_the_totals() {
	trace_three_tasks --format json -t -k count --entries 2
	assert_json report '.[]' '(.rows | map(.comm)) == ["many", "mixed"] and .totals.contended == 17'
	trace_three_tasks -t -k count -E 1
	assert_match report many
	refute_match report 'mixed|long'
}

test_text_has_perfs_columns_with_units() {
	local time='[0-9]+\.[0-9]+ ms'

	trace_load "wait --repeat 3 --ms 20" -S fdget_pos
	assert_match <(tr '[:upper:]' '[:lower:]' <report) 'contended.*total.*max.*avg.*type.*caller'
	assert_match report "^ *3 +$time .*$time +$time .*mutex +_*fdget_pos\+0x[0-9a-f]+"
}

test_perfs_short_options_combine() {
	assert_status 0 "$LOCKTOP" -abl "$LOCKLOAD" wait --quiet --repeat 7 --ms 20
	assert_match out '^ *7 .* f[0-9a-f]{15}'
}

test_quiet_prints_rows_alone() {
	trace_three_tasks -t -q
	assert_equal "$(wc -l <report)" 3
	trace_three_tasks -t -q --format csv
	assert_equal "$(wc -l <report)" 3
}

test_fields_choose_the_columns_and_their_order() {
	trace_load "wait --repeat 3 --ms 20" -S fdget_pos -q --field wait_min,count
	assert_match report '^ *[0-9.]+ ms +3 +mutex +_*fdget_pos'
	trace_load "wait --repeat 3 --ms 20" -S fdget_pos -q -F contended,total -x ';'
	assert_match report '^3; *[0-9]{8,}; *mutex; *_*fdget_pos\+0x[0-9a-f]+$'
}

test_a_separator_gives_perfs_columns_in_perfs_order() {
	local figures='^3; *[0-9]{8,}; *[0-9]{8,}; *[0-9]{8,}; *'

	trace_load "wait --repeat 3 --ms 20" -S fdget_pos -x ';'
	assert_match report '^# output: contended; *total wait; *max wait; *avg wait; *type; *caller$'
	assert_match report "${figures}mutex; *_*fdget_pos\+0x[0-9a-f]+$"
	trace_load "wait --repeat 3 --ms 20" -S fdget_pos -x ';' -t
	assert_match report "$figures$(waiter load); *waiter$"
	trace_load "wait --repeat 3 --ms 20" -S fdget_pos -x ';' -l
	assert_match report "${figures}f[0-9a-f]{15}; *[^;]*; *mutex$"
}

test_csv_has_a_heading_and_a_line_for_each_row() {
	trace_three_tasks --format csv -t -k count
	csv_cells report
	assert_json cells 'map(length)' 'length == 4 and (unique | length) == 1'
	assert_json cells 'transpose | map({(.[0]): .[1:]}) | add' \
		'.comm == ["many", "mixed", "long"] and .contended == ["12", "4", "1"] and
		(.wait_total[2] | tonumber) >= 40e6'
}

test_verbose_adds_stacks_that_start_at_the_caller() {
	trace_load "wait --lock rwsem --repeat 2 --ms 10" --format json -v -S vfs_write
	# shellcheck disable=SC2016
	assert_json report 'rows("caller"; .caller | is_write)[]' '. as $row | .stacks |
		one(.contended == 2 and .wait_total == $row.wait_total and
		.frames[0] == $row.caller and any(.frames[]; startswith("vfs_write+0x")))'
	trace_load "wait --lock rwsem --ms 10" -v -t -Y rwsem
	assert_match report 'vfs_write\+0x'
	trace_load "wait --lock rwsem --ms 10" --format json -Y rwsem
	assert_json report 'rows("caller")[]' 'has("stacks") | not'
}

test_max_stack_limits_the_frames_and_keeps_the_caller() {
	trace_load "wait --lock rwsem --ms 50" --format json -v --max-stack 2
	assert_json report 'rows("caller"; .wait_max >= 50e6)' \
		'one((.caller | is_write) and (.stacks[0].frames | length) == 2)'
}

test_output_goes_to_the_file_alone() {
	trace_load "wait --ms 10" --format json -S fdget_pos --output saved
	assert_equal "$(wc -c <report)" 0
	assert_json saved 'rows("caller")' 'one(.contended == 1)'
}

readonly HOSTILE_NAMES=($'e\e[31m\e]0;x\a' $'c\xc2\x9b2J\x9b' $'n\nl\r\tt' $'q"a,b;c\\' $'b\xff\xe2\x82'
	'日本語のなま' $'d\x7f\xe2\x80\xaex' '%s%n')

# trace_names NAMES OPTION...: one wait by a thread of each name in the array NAMES.
trace_names() {
	local -n names=$1

	# shellcheck disable=SC2016
	"$LOCKTOP" -t -S fdget_pos "${@:2}" -- sh -ec 'for name; do
		"$0" wait --quiet --ms 1 --name "$name"; done' "$LOCKLOAD" "${names[@]}" >report
}

# No control character but the end of a line, no reversal of text, and nothing but UTF-8.
assert_inert() {
	iconv --from-code UTF-8 --to-code UTF-8 "$1" >/dev/null
	LC_ALL=C refute_match "$1" $'[\x01-\x09\x0b-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80\xae'
}

test_hostile_names_are_inert_in_json() {
	trace_names HOSTILE_NAMES --format json
	assert_inert report
	assert_json report 'rows("task") | map(.comm)' "length == ${#HOSTILE_NAMES[@]} and
		index(\"%s%n\") != null and any(startswith(\"日本語のな\")) and
		any(startswith(\"q\\\"a,b;c\"))"
	query report 'rows("task")[].comm' >names
	assert_inert names
}

test_hostile_names_are_inert_in_csv() {
	trace_names HOSTILE_NAMES --format csv
	sed -i 's/\r$//' report
	assert_inert report
	csv_cells report
	assert_json cells 'map(length)' \
		"length == ${#HOSTILE_NAMES[@]} + 1 and (unique | length) == 1"
	assert_json cells 'flatten' 'any(startswith("q\"a,b;c"))'
}

test_hostile_names_add_no_separator() {
	local separator

	for separator in ';' ','; do
		trace_names HOSTILE_NAMES -q -x "$separator"
		assert_inert report
		assert_equal "$(wc -l <report)" ${#HOSTILE_NAMES[@]}
		assert_equal "$(awk -F "$separator" '{ print NF }' report | sort -u)" 6
	done
}

test_hostile_names_are_inert_and_aligned_in_text() {
	local line

	trace_names HOSTILE_NAMES -q
	assert_inert report
	assert_equal "$(wc -l <report)" ${#HOSTILE_NAMES[@]}
	# No name ends in a word of digits, so the last such word is a column of the table.
	sed -E 's/^(.* [0-9]+)( .*|$)/\1/' report | while IFS= read -r line; do
		wc --max-line-length <<<"$line"
	done | sort -u >widths
	assert_equal "$(wc -l <widths)" 1
}

test_a_hostile_cgroup_name_is_inert() {
	local cgroup format

	cgroup=$(make_cgroup $'e\e[2J\xc2\x9b"\xff,tail')
	for format in text json csv; do
		"$LOCKTOP" --lock-cgroup --format "$format" -- "$ROOT/tests/lib/in-cgroup" \
			"$(cgroup_directory "$cgroup")" "$LOCKLOAD" wait --quiet --ms 1 >report
		sed -i 's/\r$//' report
		assert_inert report
		assert_match report ',tail'
	done
}

test_a_spreadsheet_takes_formulas_in_csv_as_text() {
	# shellcheck disable=SC2034
	local formulas=('=1+formula' '+formula' '-formula' '@formula')

	trace_names formulas --format csv
	csv_cells report
	assert_json cells 'flatten | map(select(contains("formula")))' \
		'length == 4 and all(test("^[=+@-]") | not)'
}

test_a_separator_guards_formulas_too() {
	# shellcheck disable=SC2034
	local formulas=('=1+formula' '+formula' ' -formula' '@formula' 'a;=formula' '"=formula"') separator

	for separator in ',' ';' $'\t'; do
		trace_names formulas -q -x "$separator"
		assert_equal "$(grep -c formula report)" 6
		refute_match report $'[,;\t][ "]*[=+@-]'
	done
}

test_a_new_report_is_private_and_an_existing_one_keeps_its_mode() {
	local format

	umask 022
	for format in --format={text,json,csv,folded,html} '-x,'; do
		assert_status 0 "$LOCKTOP" "$format" --output "new$format" true
		assert_equal "$(stat -c %a "new$format")" 600
	done
	install -m 664 /dev/null shared
	assert_status 0 "$LOCKTOP" --output shared true
	assert_equal "$(stat -c %a shared)" 664
}

test_percentiles_can_be_shown_and_sorted() {
	# shellcheck disable=SC2016
	trace_script '"$0" wait --name even --ms 20 --repeat 9 >/dev/null
		"$0" wait --name skewed --ms 5 --outlier-ms 200 --repeat 9' \
		--format json -t -Y mutex -F p50,p99 -k p99
	assert_json report 'rows("task")[:2]' "map(.comm) == [\"skewed\", \"even\"] and
		(.[0].p99 | near($(measured load max); 10)) and .[0].p50 < .[1].p50"
}

run_tests "$@"
