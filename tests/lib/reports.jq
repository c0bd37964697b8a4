# SPDX-License-Identifier: MIT
# Functions for the tests' jq filters.

def verdict(condition):
	map(select([condition] != [true])) as $wrong
	| if length == 0 then "nothing" elif $wrong == [] then true else $wrong[:5][] end;

# These take an array of locktop's reports.
def reports($view): map(select(.view == $view));
def rows($view): [reports($view)[].rows[]];
def rows($view; condition): rows($view) | map(select(condition));
def last_rows($view; condition): reports($view)[-1:] | rows($view; condition);

# These take an array of rows. Over consecutive reports, `ended` counts each wait once.
def sum(field): map(field) | add // 0;
def ended: sum(.contended - .waiting);
def waited: sum(.wait_total);
def one(condition): length == 1 and (.[0] | condition);

# This takes an array of lockload's events.
def event($name): map(select(.event == $name)) | last;

def near($expected; $percent): (. - $expected | fabs) <= $expected * $percent / 100;
def shares: add as $sum | map_values(select(. > 0) * 100 / $sum);
def descending: . == (sort | reverse);

# The callers of lockload's mutex and rwsem waiters. Before Linux 6.12 the first is __fdget_pos.
def is_seek: test("^(__)?fdget_pos\\+0x[0-9a-f]+$");
def is_write: test("^(shmem|generic)_file_write_iter\\+0x[0-9a-f]+$");

# This takes the text of a CSV file with no line breaks in its cells, and gives lists of cells.
def csv:
	split("\n") | map(rtrimstr("\r") | select(. != "")
	| [("," + .) | scan(",(\"(?:[^\"]|\"\")*\"|[^,\"]*)")[0]
	| if startswith("\"") then .[1:-1] | gsub("\"\""; "\"") else . end]);
