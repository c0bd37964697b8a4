#!/bin/bash
# SPDX-License-Identifier: MIT
# Recording a run, and opening it later or elsewhere.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

readonly RECORDINGS=$ROOT/tests/recordings
readonly FIXTURE=$RECORDINGS/version-1.jsonl.zst
# The waits of version-2.jsonl, with types, flags and fields in another order, and unknown additions.
readonly FUTURE=$RECORDINGS/version-2-future.jsonl
readonly EVERYTHING=(--format json --view all -v)

# refused REGEX FILE: status 1 within seconds and 256 MiB, and a message with the name and cause.
refused() {
	assert_status 1 timeout $((5 * SLOWDOWN)) prlimit --data=$((256 << 20)) \
		"$LOCKTOP" -b --replay "$2"
	assert_match err "$2.*$1"
}

# after_header COMMAND...: a recording's first line, and then what the command prints.
after_header() {
	zstdcat "$FIXTURE" | sed -n 1p
	"$@"
}

# repeated CHARACTER COUNT
repeated() {
	head -c "$2" /dev/zero | tr '\0' "$1"
}

# idle_seconds COUNT: that many intervals without a wait, a line each.
idle_seconds() {
	jq -nc "range($1) | { interval: { start: (. * 1e9), end: (. * 1e9 + 1e9), wall_us: 0, own_cpu: 0,
		lost_waits: 1, lost_stacks: 0 } }"
}

# lasting_part OPTIONS...: keeps what must never change in a report that these options gave.
lasting_part() {
	# People see a label for the one lock that has no name, which also widens its column.
	local unlabelled='s/lock taken in take_mutex/-/'
	case " $* " in
	*' json '*)
		# Later releases may add members, and may find and word their insights otherwise.
		jq -Rc 'fromjson? // . | if type == "object" then
			del(.insights, .verdict, .classes, (.rows[] | .class, .polled),
				(select(.view == "lock").rows[] | .label, .holder, .turn, .untraced_spin),
				(.rows[] | .holder_states, .holder_causes, .command, .ns_pid, .ns_tid),
				((.blocked[], .chains[].waits[]) | .class, .type, .object)) else . end'
		;;
	*' csv '*) sed -E 's/,(class,polled|kernel,false|,false)(,.*)?$//' ;;
	*' html '*)
		# The layout is for people and may change, as may how threads are grouped into rows.
		# The address shows only for a lock without an object, and "gone" is now "removed".
		# A lock without a name has a label instead of "-".
		perl -MList::Util=uniq -nE '$view = $1 if /<section.* id=(\w+)/;
			next unless /^<tbody/ && $view =~ /caller|lock|cgroup/;
			($row) = split /<tr class=more>/;
			($cell) = $row =~ /<td class=name>(.*?)<td/;
			@names = $cell ? $cell =~ /<code>([^<]*)/g : $row =~ /<td class=text>([^<]*)/g;
			@names = grep { $_ ne "-" } map { s/ \(gone\)$//r } @names;
			@names = grep { !/^(lock taken in take_mutex|\(unknown\))$/ } @names if $view eq "lock";
			@names = grep { !/^ffff/ } @names if grep { m{^/} } @names;
			say join " ", $view, uniq(sort @names),
				sort(map { s/ class=.*>/>/r } /data-value=([^<]*)/g),
				/<span>([^<]* to [^<]*<.span><span>\d+)/g' | sort -s -k 1,1
		;;
	*' folded '* | *' openmetrics '* | *' -x '* | *' -q '*) cat ;;
	*) # the tables of text
		grep -a '^ ' | sed -E -e 's/(for at least .*s): cause unknown.*/\1/' -e "$unlabelled" \
			-e 's/ {3,}(([^ ]+ ?)+)$/   \1/'
		;;
	esac
}

# assert_released_reports FILE: it gives the reports that version-1-complete.jsonl has always given.
# In the file of those reports, a line of "$" and the options comes before each one.
assert_released_reports() {
	local report line options
	zstdcat "$RECORDINGS/version-1-complete.reports.zst" |
		csplit --quiet --elide-empty-files --prefix released. - '/^\$ /' '{*}'
	for report in released.*; do
		read -r _ line <"$report"
		read -ra options <<<"$line"
		sed 1d "$report" | lasting_part "${options[@]}" >expected
		TZ=UTC "$LOCKTOP" --replay "$1" "${options[@]}" 2>&1 | lasting_part "${options[@]}" >seen
		test -s expected
		diff expected seen || fail "$line gives another report"
	done
}

test_a_replay_without_privilege_gives_the_report_of_the_live_run() {
	# shellcheck disable=SC2016
	trace_script '"$0" wait --ms 300 --repeat 4 --waiters 2; "$0" storm --seconds 0.3' \
		"${EVERYTHING[@]}" --record run
	assert_equal "$(stat -c %a run)" 600
	assert_json report 'rows("caller"; .caller | is_seek)' 'ended >= 8'
	setpriv --reuid 65534 --clear-groups /dev/fd/3 --replay - "${EVERYTHING[@]}" \
		3<"$LOCKTOP" <run >replayed
	diff report replayed
	assert_status 0 "$LOCKTOP" --replay run
	assert_match out '^The recording was made of only some tasks'
}

test_a_recording_says_what_it_was_limited_to() {
	"$LOCKTOP" --duration 0.1 -C 0 -Y mutex-spin -L nothing --record run >/dev/null 2>&1
	"$LOCKTOP" --replay run --record again >/dev/null
	assert_status 0 "$LOCKTOP" --replay again
	assert_match out '^The recording was made of .*: CPU 0; type mutex\.$'
	"$LOCKTOP" --replay again --format json >report
	assert_json report '.[].scope' '. == "CPU 0; type mutex"'
}

test_zstdcat_and_jq_read_a_recording() {
	"$LOCKTOP" -b -d 0.1 -n 3 --record run >/dev/null
	zstdcat run >lines
	assert_json lines '.[0]' '.format == "locktop-record" and .version == 2'
	assert_json lines 'map(select(.interval)) | length' '. == 3'
	zstd -lv run >frames 2>&1
	assert_match frames 'Check: XXH64'
}

test_version_1_opens_as_it_always_did() {
	"$LOCKTOP" --replay "$FIXTURE" "${EVERYTHING[@]}" >replayed
	# Later releases may add fields, and may word their sentences otherwise.
	# shellcheck disable=SC2016
	assert_equal "$(jq -n --slurpfile old "${FIXTURE%.jsonl.zst}.json" --slurpfile new replayed '
		[$old | paths(type != "object" and type != "array")] |
		length > 500 and all(. as $path | ($old | getpath($path)) == ($new | getpath($path)))')" true
}

# The recording has every type, flag, fixed id, kind of line and optional member of version 1.
test_all_of_version_1_gives_the_released_reports() {
	assert_released_reports "$RECORDINGS/version-1-complete.jsonl"
}

test_version_2_gives_the_same_reports_as_version_1() {
	assert_released_reports "$RECORDINGS/version-2.jsonl"
	"$LOCKTOP" --replay "$RECORDINGS/version-1-complete.jsonl" --record copy >/dev/null 2>&1
	assert_released_reports copy
}

test_what_a_newer_locktop_added_changes_no_figure() {
	"$LOCKTOP" --replay "$RECORDINGS/version-2.jsonl" "${EVERYTHING[@]}" --per-socket >known
	assert_status 0 "$LOCKTOP" --replay "$FUTURE" "${EVERYTHING[@]}" --per-socket
	diff <(jq . known) <(jq '.notes |= map(select(test("newer locktop") | not))' out)
}

test_a_newer_type_counts_in_its_class() {
	assert_status 0 "$LOCKTOP" --replay "$FUTURE" --format json --class file,blocked
	assert_json out 'rows("caller") | map([.class, .type]) | sort' \
		'. == [["blocked", "sleep"], ["file", "file-lock"]]'
	assert_match out "type 'delegation' needs a newer locktop, and is shown as 'file-lock'"
}

test_what_a_newer_locktop_added_is_named_in_notes() {
	local thing
	"$LOCKTOP" --replay "$FUTURE" >text 2>/dev/null
	"$LOCKTOP" --replay "$FUTURE" --format json >report
	"$LOCKTOP" --replay "$FUTURE" --format csv 2>err >/dev/null
	for thing in "class '"{firmware,gpu} "type '"{ticket,fence} "flag 'boosted" "kind of line 'turns" \
		"kind of name 'range" "field '"{turn,holder_states,range,state} \
		"member '"{segment,command,lost_file_waits}; do
		assert_match text "^! The recording's $thing' needs a newer locktop"
		assert_match report "$thing' needs"
		assert_match err "$thing' needs"
	done
	term_start 120 30 "$LOCKTOP" --replay "$FUTURE"
	await_screen 'since start'
	term_keys i End
	await_screen "type 'ticket' needs a newer locktop"
}

test_countless_unknown_things_leave_room_for_other_notes() {
	{ sed 1q "$FUTURE" && jq -nc 'range(99) | { "line\(.)": 0 }' && sed 1d "$FUTURE"; } >many
	assert_status 0 "$LOCKTOP" --replay many
	assert_match out "class 'firmware' needs"
	assert_match out 'More of the recording may need a newer locktop'
	assert_match out 'A note at the end'
}

test_a_key_part_that_a_recording_lacks_is_none() {
	sed '1s/"holder"/"heir"/' "$RECORDINGS/version-2.jsonl" >lacking
	assert_status 0 "$LOCKTOP" --replay lacking --format json -o
	assert_json out 'rows("holder")' 'length > 0 and all(.comm != "backup")'
	assert_match out "field 'heir' needs"
}

test_malformed_known_data_is_damage_in_either_version() {
	local edit
	for edit in '1s/"types"/"kinds"/' '1s/"count",//' '1s/"count"/&,&/' '1s/"bins"/&,"after"/' \
		'1s/"types"/"classes":7,&/' '1s/"types"/"classes":[7],&/' \
		'1s/"age"/7/' '1s/,\["unknown","kernel"]//' '1s/,"lock_unknown"//' '1s/,"kernel"//' \
		'2i{"hot":[[0,1,0,0]]}' '2i{"hot":[[0,1]]}' '2i{"waits":7}' '2i{}' '2i[1]' \
		'2i{"forget":false}' '$ s/true/false/' '$ s/\[.*]/"A note."/' '$ i{"hot":[[0,1,0]]}'; do
		sed "$edit" "$RECORDINGS/version-2.jsonl" >edited
		refused damaged edited
	done
	for edit in '2i{"turns":[]}' '2s/"cgroup"/"range"/' '2i{"keys":[[0,0,0,0,0,0,0,0,0,13,0]]}' \
		'2i{"keys":[[0,0,0,0,0,0,0,0,0,0,32]]}'; do
		sed "$edit" "$RECORDINGS/version-1-complete.jsonl" >edited
		refused damaged edited
	done
}

test_a_copy_as_people_save_it_opens_the_same() {
	local copy
	"$LOCKTOP" --replay "$FIXTURE" "${EVERYTHING[@]}" >expected
	zstdcat "$FIXTURE" >plain
	sed 's/$/\r/' plain >crlf
	{ printf '\xef\xbb\xbf' && cat plain; } >marked
	head -c -1 plain >unended
	zstd -q plain -o recompressed
	for copy in plain crlf marked unended recompressed; do
		assert_status 0 "$LOCKTOP" --replay $copy "${EVERYTHING[@]}"
		diff expected out
		refute_match err .
	done
}

test_a_replay_takes_filters_and_every_format() {
	local path format
	for path in system.slice/ /sys/fs/cgroup/system.slice /sys/fs/cgroup/unified/system.slice; do
		assert_status 0 "$LOCKTOP" --replay "$FIXTURE" --format json -t -G $path -Y rwsem:R
		assert_json out 'rows("task")' 'one(.comm == "postgres" and .contended == 12)'
	done
	for format in text csv folded html openmetrics; do
		assert_status 0 "$LOCKTOP" --replay "$FIXTURE" --format $format
		assert_match out ext4_buffered_write_iter
	done
	assert_status 2 "$LOCKTOP" --replay "$FIXTURE" --user-stacks
	assert_match err 'user-stacks.*live'
}

test_a_replay_warns_of_what_matched_nothing_and_marks_estimates() {
	assert_status 0 "$LOCKTOP" --replay "$FIXTURE" --format json -p 4242
	assert_match err '-p 4242 matched no wait'
	assert_status 0 "$LOCKTOP" --replay "$FIXTURE" --format json -t -S ngx_log
	assert_json out 'rows("task")' 'one(.comm == "nginx")'
	assert_json out '.[0].totals' '.estimated | not'
	assert_status 0 "$LOCKTOP" --replay "$FIXTURE" --format json -S alloc_fd
	assert_json out '.[0].totals' '.estimated'
}

test_a_report_never_overwrites_the_recording() {
	cp "$FIXTURE" run
	ln -s run link
	assert_status 2 "$LOCKTOP" --replay run --output link
	assert_match err 'link would overwrite'
	cmp "$FIXTURE" run
}

test_a_pipe_carries_a_run_live() {
	start_load load --hold
	# shellcheck disable=SC2016
	spawn watch sh -c '"$0" --record - -d 0.1 | "$0" --replay - --format json -t -d 0.1' "$LOCKTOP"
	await_json watch "rows(\"task\"; .tid == $(waiter load) and .waiting == 1) | length >= 3"
}

test_a_pipe_opens_and_closes_without_waiting_for_an_interval() {
	# shellcheck disable=SC2016
	term_start 100 30 sh -c '"$0" --record - -d 3600 | "$0" --replay -' "$LOCKTOP"
	await_screen Collecting
	term_keys q
	term_reap 0
}

test_a_pipe_is_stale_only_by_the_length_of_its_own_intervals() {
	mkfifo pipe
	exec 3<>pipe
	after_header true >&3
	term_start 100 30 "$LOCKTOP" --replay pipe
	await_screen Collecting
	not within 4 term_shows STALE
	idle_seconds 1 >&3
	await_screen STALE
}

test_a_copy_of_a_recording_waits_for_its_output_and_keeps_every_interval() {
	after_header idle_seconds 3000 >long
	"$LOCKTOP" --replay long --record - | { sleep 0.5 && zstdcat; } >copy
	assert_json copy 'map(select(.interval)) | length' '. == 3000'
}

test_a_reading_that_is_interrupted_says_so() {
	after_header idle_seconds 9000 >long
	mkfifo pipe
	# The pipe fills up, and so holds the reading up.
	# shellcheck disable=SC2016
	spawn copy sh -c 'exec "$0" --replay long --record - --output report >pipe' "$LOCKTOP"
	exec 3<pipe
	head -c 1000 <&3 >/dev/null
	signal copy INT
	await test -s report
	cat <&3 >/dev/null
	reap copy
	assert_match copy.err 'stopped reading long after [0-9]+ intervals'

	"$LOCKTOP" --replay long --record - --output part 2>err | head -c 1000 >/dev/null
	assert_match err 'stopped reading long after [0-9]+ intervals'
	test -s part
}

press_until_open() {
	term_keys z
	term_shows 'since start'
}

test_keys_do_not_act_on_a_part_of_a_recording() {
	after_header idle_seconds 108000 >long
	term_start 100 30 "$LOCKTOP" --replay long
	await press_until_open
	await_screen 'since start \(30.0 h\)'
	await_screen 'No wait was seen in this window, but some were missed'
}

test_a_pipe_that_has_run_for_hours_still_steps_by_seconds() {
	after_header idle_seconds 9000 >hours
	# shellcheck disable=SC2016
	term_start 100 30 sh -c 'cat hours | "$0" --replay -' "$LOCKTOP"
	await_screen 'after 9000 whole intervals'
	term_keys '[' '[' '[' '[' '['
	await_screen 'PAUSED -5 s'
}

test_an_output_that_takes_nothing_does_not_keep_it_from_ending() {
	mkfifo pipe
	exec 3<>pipe
	not dd if=/dev/zero of=pipe oflag=nonblock status=none
	# shellcheck disable=SC2016
	assert_status 1 sh -c 'exec "$0" --record - -d 0.1 -n 2 >pipe' "$LOCKTOP"
	assert_match err 'standard output has taken nothing for 5 s'
}

test_a_silent_pipe_holds_up_neither_an_interval_nor_the_end() {
	local ending
	mkfifo pipe
	exec 3<>pipe
	for ending in '' '\r\n' '{"inter'; do
		{ after_header idle_seconds 3 && printf %b "$ending"; } | zstd -q >&3
		assert_status 0 timeout $((5 * SLOWDOWN)) "$LOCKTOP" --replay pipe --format json -d 1 -n 3
		assert_json out length '. == 3'
	done
	{ after_header idle_seconds 3 && echo nonsense; } | zstd -q >&3
	refused damaged pipe
}

test_the_first_fault_is_named_and_all_before_it_is_kept() {
	local line
	after_header idle_seconds 3000 >whole
	for line in 3 1000 1300 2700 3001; do
		{ sed "${line}s/:/;/; $((line + 200))s/{/[/" whole && repeated 0 2000000; } >faulty
		assert_status 1 "$LOCKTOP" --replay faulty --format json
		assert_match err "line $line of faulty is damaged: ':' expected"
		assert_json out '.[0].lost.waits' ". == $line - 2"
	done
}

test_an_existing_file_is_never_replaced() {
	echo precious >run
	ln -s nowhere link
	assert_status 1 "$LOCKTOP" --record run -- touch ran
	assert_match err 'run.*exists'
	assert_status 1 "$LOCKTOP" --record link -- touch ran
	assert_equal "$(<run)" precious
	not test -e ran -o -e nowhere
}

test_a_crash_costs_at_most_the_last_interval() {
	local seen
	start_watch report --record run
	await_lines report 5
	signal report KILL
	reap report 137
	seen=$(wc -l <report)
	assert_status 0 "$LOCKTOP" --replay run --format json -d 0.1
	assert_match err 'run is cut off after'
	(($(wc -l <out) >= seen - 1)) || fail "$(wc -l <out) of $seen intervals were kept"
}

test_a_full_disk_is_an_error_and_keeps_what_was_written() {
	mkdir disk
	mount -t tmpfs -o size=1m --make-private none disk
	defer umount --lazy "$PWD/disk"
	start_load load --hold
	start_watch report -p "${pids[load]}" --record disk/run
	await recorded disk/run 1
	not cat /dev/zero >disk/filler
	reap report 1
	assert_match report.err 'disk/run.*No space left'
	cp disk/run .
	assert_status 0 "$LOCKTOP" --replay run --format json
	assert_match err 'cut off'
	assert_json out '.[0].totals.contended' '. > 0'
}

test_a_foreign_damaged_or_newer_file_is_named_as_such() {
	: >empty
	refused 'is empty' empty
	echo '{"some":"json"}' >json
	refused 'not a locktop recording' json
	cp "$LOCKLOAD" program
	refused 'not a locktop recording' program
	zstd -q json -o packed
	refused 'not a locktop recording' packed
	zstdcat "$FIXTURE" | sed '1s/"version":1/"version":3/' >newer
	refused 'version 3' newer
	cp "$FIXTURE" damaged
	printf XXXX | dd of=damaged bs=1 seek=1500 conv=notrunc status=none
	refused damaged damaged
	refused 'No such file' absent
	refused 'Is a directory' .
}

test_a_recording_that_was_compressed_again_gives_the_same_report() {
	local packer

	"$LOCKTOP" --replay "$FIXTURE" "${EVERYTHING[@]}" >expected
	for packer in pzstd 'zstd --long=27' 'zstd -19 --no-check'; do
		zstdcat "$FIXTURE" | $packer -qc >packed
		assert_status 0 "$LOCKTOP" --replay packed "${EVERYTHING[@]}"
		cmp out expected
		assert_equal "$(<err)" ""
	done
}

test_a_large_recording_opens_from_a_single_frame() {
	after_header idle_seconds 1000 |
		jq -Rr '. + " " * 100000' | cat - <(echo '{"end":true}') | zstd -q >large
	assert_status 0 "$LOCKTOP" --replay large --format json
	assert_json out '.[0]' '.lost.waits == 1000'
	assert_equal "$(<err)" ""
	head -c -20 large >short
	assert_status 0 "$LOCKTOP" --replay short --format json
	assert_match err 'cut off'
}

test_a_file_beyond_the_limits_is_refused_quickly() {
	after_header repeated ' ' 2000000 | sed '$s/$/0/' >long-line
	refused '1 MiB' long-line
	after_header repeated '[' 100000 >deep
	echo >>deep
	refused 'depth' deep
	after_header jq -nc 'range(4) | { waits: [range(349000) | {}] }' >crowded
	refused 'missing or impossible' crowded
	after_header repeated '\n' 1000000000 | zstd -q >bomb
	refused '1 MiB of blank lines' bomb
	after_header repeated '\n' 100 | zstd -q --long=28 >wide
	refused '128 MiB.*zstd -dc' wide
}

run_tests "$@"
