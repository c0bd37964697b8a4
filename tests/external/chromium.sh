#!/bin/bash
# SPDX-License-Identifier: MIT
# The HTML report in a real browser.
# shellcheck source=tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# browse PAGE: writes what chromium.js saw to the file `seen`.
browse() {
	{ cat "$1" && echo '<script>' && cat "$ROOT/tests/external/chromium.js" &&
		echo '</script>'; } >tried.html
	# No name resolves, so the browser can reach nothing but the file.
	HOME=$PWD TMPDIR=$PWD chromium --headless --no-sandbox --disable-gpu --window-size=1400,900 \
		--host-resolver-rules='MAP * ~NOTFOUND' --disable-background-networking \
		--dump-dom "file://$PWD/tried.html" >dom 2>browser.log
	sed -n 's/.*<title>\({.*}\)<\/title>.*/\1/p' dom >seen
}

test_tables_sort_stacks_expand_and_flames_zoom() {
	"$LOCKTOP" --replay "$ROOT/tests/recordings/version-1.jsonl.zst" --format html --output page.html
	browse page.html
	assert_json seen '.[0].sorting' '(.before | descending | not) and (.once | descending) and
		.twice == (.once | reverse) and (.before | sort) == .twice'
	assert_json seen '.[0].expanding' '. == {"before": false, "after": true}'
	assert_json seen '.[0].zooming | .spinning, .asleep' \
		'.before < 0.5 and .zoomed > 0.95 and .after == .before'
	assert_json seen '.[0]' '.fetched == 0 and .foreign == 0'
}

test_each_class_has_parts_of_its_own() {
	"$LOCKTOP" --replay "$ROOT/tests/recordings/version-2-classes.jsonl" --format html --output page.html
	browse page.html
	assert_json seen '.[0]' '.repeatedIds == 0 and .deadLinks == 0 and .foreign == 0'
	assert_json seen '.[0].zooming | .asleep, ."file-asleep", ."blocked-asleep"' '.zoomed > 0.95'
	assert_json seen '.[0].names' 'any(. == "/run/report.lock") and any(. == "TCP 5432")'
}

test_the_links_wrap_on_a_narrow_page() {
	"$LOCKTOP" --replay "$ROOT/tests/recordings/version-1.jsonl.zst" --format html --output page.html
	browse page.html
	assert_json seen '.[0].narrowing' 'length >= 6 and all'
}

test_hostile_names_stay_text() {
	local cgroup
	cgroup=$(make_cgroup '"><img src=x onerror=alert(1)>&amp;')
	# shellcheck disable=SC2016
	in_cgroup "$cgroup" "$LOCKTOP" --format html --output page.html -- sh -c \
		'"$0" wait --name "</td><script>" --holder-name "<!--" --file "$PWD/<style>"' "$LOCKLOAD" >load
	browse page.html
	assert_json seen '.[0]' '.fetched == 0 and .foreign == 0 and .scripts == 2'
	query seen '.[0].names[]' >names
	printf '%s\n' "$cgroup" '</td><script>' '<!--' "$PWD/<style>" >expected
	assert_equal "$(grep -xFf expected names | sort -u)" "$(sort expected)"
}

run_tests "$@"
