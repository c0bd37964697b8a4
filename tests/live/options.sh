#!/bin/bash
# SPDX-License-Identifier: MIT
# Bad usage is refused at once, with the value at fault.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# refused TEXT OPTION...: status 2, no report, no command run, and a message that holds TEXT.
refused() {
	assert_status 2 timeout $((5 * SLOWDOWN)) "$LOCKTOP" "${@:2}" -- touch ran
	grep -qF -- "$1" err || fail "no '$1' in the message for: ${*:2}"
	assert_equal "$(<out)" ""
	not test -e ran
}

# refuses_values OPTION VALUE...
refuses_values() {
	local value

	for value in "${@:2}"; do
		refused "$value" "$1" "$value"
	done
}

test_help_and_version_go_to_standard_output() {
	local option

	assert_status 0 "$LOCKTOP" --version
	assert_match out '^locktop [0-9]+\.[0-9]+'
	assert_status 0 "$LOCKTOP" --help
	assert_equal "$(<err)" ""
	for option in batch delay iterations duration view threads lock-addr lock-cgroup key field \
		entries cpu pid tid {type,lock,callstack,cgroup}-filter max-stack map-nr-entries \
		vmlinux kallsyms format output check; do
		assert_match out "--$option\b"
	done
}

test_the_manual_has_every_option_of_the_help() {
	local option

	assert_status 0 "$LOCKTOP" --help
	sed -E 's/\\-/-/g; s/(^\.| )Fl Fl /\1--/g; s/(^\.| )Fl /\1-/g' "$ROOT/man/locktop.8" >manual
	grep -oE -- '--[a-z][a-z-]+' out | while read -r option; do
		assert_match manual "$option\b"
	done
}

test_an_unknown_option_or_a_missing_value_is_named() {
	refused --no-such-option --no-such-option
	assert_status 2 "$LOCKTOP" --view
	assert_match err --view
}

test_a_wrong_choice_is_named_with_the_valid_ones() {
	refused tsak --view tsak
	assert_match err 'caller.*task.*lock.*cgroup'
	refused jsno --format jsno
	assert_match err 'text.*json.*csv'
	refused wiat_max -k wiat_max
	assert_match err wait_total
	refused wiat_max -F contended,wiat_max
	assert_match err wait_total
	refused mutx -Y spinlock,mutx
	assert_match err rwsem
	refuses_values -Y mutex:R rwsem:X
}

test_a_filter_on_something_absent_is_an_error() {
	refuses_values -G /no/such/cgroup ../../etc
	refuses_values -C 4000
	# No process id reaches 2^22.
	refuses_values -p 4194304
	refuses_values --tid 4194304
}

test_what_is_no_number_is_refused() {
	local option

	for option in -d --duration -n -E -M --max-stack -p --tid -C; do
		refuses_values "$option" abc 1x -5 nan
		refused "" "$option" ""
	done
	refuses_values -n 1.5
	refuses_values -C 1-0 0-
}

test_a_value_beyond_its_limit_is_refused() {
	local option

	refuses_values -d 0.09 0 inf 1e30
	refuses_values --duration 0 inf 1e30
	for option in -n -M --max-stack; do
		refuses_values "$option" 0
	done
	for option in -n -E -M --max-stack -p --tid -C; do
		refuses_values "$option" 18446744073709551617
	done
	refuses_values -M 4294967360
	refuses_values --max-stack 100000
	refuses_values -p 4294967297
	refused 4000000000 -C 0-4000000000
}

test_help_has_the_true_range_of_the_tables() {
	assert_status 2 "$LOCKTOP" -M 0
	grep -oE '[0-9]+ to [0-9]+' err >range
	assert_status 0 "$LOCKTOP" --help
	assert_match out "--map-nr-entries.* $(<range) "
}

test_a_repeat_that_loses_something_is_not_silent() {
	local fixture=$ROOT/tests/recordings/version-1.jsonl.zst

	assert_status 2 "$LOCKTOP" --replay first --replay "$fixture"
	assert_match err '--replay takes one recording'
	assert_status 0 "$LOCKTOP" --replay "$fixture" --format csv --output a --record c -k max \
		--format json --output b --record d -k min
	assert_equal "$(sed -nE "s/.*'(.*)' is used and '(.*)' is not/\2\1/p" err | xargs)" \
		"csvjson ab cd maxmin"
	assert_status 0 "$LOCKTOP" --replay "$fixture" -E 1 -E 2 --format csv --format csv
	assert_equal "$(<err)" ""
}

test_a_comma_in_a_name_is_escaped_and_the_messages_say_how() {
	local cgroup

	cgroup=$(make_cgroup a,b)
	assert_status 0 "$LOCKTOP" -a --format json -l -G "${cgroup/,/\\,}" -L "$PWD/c\\,d" -- \
		"$ROOT/tests/lib/in-cgroup" "$(cgroup_directory "$cgroup")" \
		"$LOCKLOAD" wait --ms 200 --file "$PWD/c,d"
	assert_json out 'rows("lock")' "any(.object == \"$PWD/c,d\")"
	refused "as '\\,'" -G "$cgroup"
	assert_status 0 "$LOCKTOP" -L c,d true
	assert_match err "-L c matched no wait.*'\\\\,'"
	assert_status 0 "$LOCKTOP" -L "c d" true
	assert_match err "-L c d matched no wait.*commas between"
}

test_an_empty_list_or_separator_is_refused() {
	local option

	for option in -Y -L -S -F -x; do
		refused "" "$option" ""
	done
}

test_a_value_at_fault_is_inert_in_the_message() {
	refused tail --view $'\e[2Jtail'
	refute_match err $'\e'
}

run_tests "$@"
