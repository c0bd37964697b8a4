#!/bin/bash
# SPDX-License-Identifier: MIT
# The HTML report in a real browser.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# page_of RECORDING [OPTION...]: writes page.html.
page_of() {
	"$LOCKTOP" --replay "$ROOT/tests/recordings/$1" "${@:2}" --format html --output page.html
}

# browse TRIALS [WIDTH...]: runs those trials of chromium.js on page.html, and writes to the file
# `seen` one result for each width. A window cannot be as narrow as a telephone, but a frame can.
browse() {
	local width widths=("${@:2}")
	{ cat page.html && echo '<script>' && cat "$ROOT/tests/external/chromium.js" &&
		echo '</script>'; } >tried.html
	{
		# shellcheck disable=SC2016
		printf %s '<body><script>window.record = seen =>
			document.body.append(`\nseen ${btoa(unescape(encodeURIComponent(JSON.stringify(seen))))}\n`)
			</script>'
		for width in "${widths[@]:-1280}"; do
			echo "<iframe src='tried.html?$1' width=$width height=800></iframe>"
		done
	} >frames.html
	# No name resolves, so the browser can reach nothing but the files.
	HOME=$PWD TMPDIR=$PWD chromium --headless --no-sandbox --disable-gpu --window-size=2000,900 \
		--host-resolver-rules='MAP * ~NOTFOUND' --disable-background-networking \
		--allow-file-access-from-files --dump-dom "file://$PWD/frames.html" >dom 2>browser.log
	sed -n 's/^seen //p' dom | base64 --decode >seen
}

test_tables_sort_unfold_and_expand() {
	page_of version-1-complete.jsonl
	browse 'sorting&expanding&unfolding&contents'
	assert_json seen '.[0].sorting | map_values(.values)' '(.before | descending | not) and
		(.once | descending) and .twice == (.once | reverse) and (.before | sort) == .twice'
	assert_json seen '.[0].expanding' '.before == 0 and .after > 0'
	assert_json seen '.[0].unfolding' '.before == 10 and .after == .all and .all > 12'
	assert_json seen '.[0].contents' '.fetched == 0 and .foreign == 0 and .deadLinks == 0'
}

test_a_cut_table_sorts_only_as_far_as_it_can_tell() {
	local most
	most=$("$LOCKTOP" --replay "$ROOT/tests/recordings/version-1-complete.jsonl" -l --format json |
		jq '[.rows[].contended] | max')
	page_of version-1-complete.jsonl -E 4 -k max
	browse sorting
	assert_json seen '.[0].sorting' ".before.rest == 4 and .once.rest == 0 and .once.values[0] == $most and
		(.once.values | descending) and .twice == .once and .byName.rest == 0"
}

test_flames_zoom_by_mouse_and_keyboard() {
	page_of version-1.jsonl.zst
	browse 'zooming&keys'
	assert_json seen '.[0].zooming | .spinning, .asleep' \
		'.before < 0.5 and .clicked > 0.95 and .escaped == .before and .clickedOut == .before'
	assert_json seen '.[0].keys' '.moved == 3 and .share < 0.9 and .zoomed > 0.95 and .back'
}

test_one_search_covers_rows_stacks_and_flames() {
	page_of version-2-classes.jsonl
	browse 'searching=FOLIO_wait&staying=folio'
	assert_json seen '.[0].staying' '. == [true, true]'
	assert_json seen '.[0].searching' '(.found.rows | length > 0) and .found.rows != .before.rows and
		.escaped == .before'
	assert_json seen '.[0].searching.found' 'all(.hints, .frames; length > 0 and all(test("folio_wait"))) and
		(.shares | length > 0 and all(test("% matches$")))'
	assert_json seen '.[0].searching.absent' '.rows == [] and (.status | startswith("Nothing found."))'
}

test_findings_lead_to_their_rows_in_each_class() {
	page_of version-2-classes.jsonl
	browse 'following&zooming&contents'
	# shellcheck disable=SC2016
	assert_json seen '.[0].following' 'length > 1 and
		all(.name as $name | .open and .inView and (.finding | contains($name)))'
	assert_json seen '.[0].contents' '.repeatedIds == 0 and .deadLinks == 0 and .foreign == 0'
	assert_json seen '.[0].zooming | .asleep, ."file-asleep", ."blocked-asleep"' '.clicked > 0.95'
	assert_json seen '.[0].contents.names' 'any(. == "/run/report.lock") and any(. == "TCP 5432")'
}

test_names_and_figures_are_in_view_at_every_width() {
	page_of version-2-classes.jsonl --baseline "$ROOT/tests/recordings/version-1-complete.jsonl"
	browse layout 390 800 1120 1920
	assert_json seen 'map(.layout.width) | sort' '. == [390, 800, 1120, 1920]'
	assert_json seen '.[].layout' '.overflow == 0 and .verdictInView and .names > 10 and
		.cutOff == [] and .brokenLinks == 0'
}

test_the_page_can_be_read_without_its_script() {
	page_of version-1-complete.jsonl
	sed -i '/^<script>/,/^<\/script>/d' page.html
	browse reading
	assert_json seen '.[0].reading' '.rows == .all and .all > 12 and .stacks > 0 and .frames > 0 and
		.bars > 0 and .search == 0'
}

test_hostile_names_stay_text() {
	local cgroup
	cgroup=$(make_cgroup '"><img src=x onerror=alert(1)>&amp;')
	# shellcheck disable=SC2016
	in_cgroup "$cgroup" "$LOCKTOP" --format html --output page.html -- sh -c \
		'"$0" wait --name "</td><script>" --holder-name "<!--" --file "$PWD/<style>"' "$LOCKLOAD" >load
	refute_match page.html 'holder-name'
	browse 'searching=%3C&contents&layout' 390
	assert_json seen '.[0].contents' '.fetched == 0 and .foreign == 0 and .scripts == 2'
	assert_json seen '.[0].searching.found.rows' 'any(. == "</td><script>")'
	assert_json seen '.[0].layout' '.overflow == 0 and .cutOff == []'
	query seen '.[0].contents.names[]' >names
	printf '%s\n' "$cgroup" '</td><script>' '<!--' "$PWD/<style>" >expected
	assert_equal "$(grep -xFf expected names | sort -u)" "$(sort expected)"
}

run_tests "$@"
