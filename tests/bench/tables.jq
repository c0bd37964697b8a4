# SPDX-License-Identifier: MIT
# Fills in tables.txt from lines of a figure's name and one measurement. {a} there becomes the median
# of a with its range, and {a/b} that of the ratios within each round. {a<=n} is "met" or "missed",
# where n is a sum of numbers and figures. A measurement that is no number is shown as it is.

def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;

def brief:
	if . < 0 then -. | brief | if . == 0 then . else "−\(.)" end
	elif . >= 1e6 then "\(. / 1e4 | round / 100)M"
	elif . >= 1e4 then "\(. / 1e3 | round)k"
	elif . >= 100 then round
	elif . >= 10 then . * 10 | round / 10
	else . * 100 | round / 100
	end;

def measurements($figures):
	split("/") | map($figures[.]) |
	if any(. == null) then null elif length == 1 then .[0] else transpose | map(.[0] / .[1]) end;

def bound($figures): split("+") | map(tonumber? // ($figures[.] | median)) | add;

def cell($figures):
	split("<=") as [$name, $limit] | $name | measurements($figures) |
	if . == null then "-"
	elif .[0] | type == "string" then .[0] | sub("^-"; "−")
	elif $limit then (if median <= ($limit | bound($figures)) then "met" else "**missed**" end)
	elif (min | brief) == (max | brief) then "\(median | brief)"
	else "\(median | brief) (\(min | brief)\(if min < 0 then " to " else "–" end)\(max | brief))"
	end;

(reduce (inputs | split(" ")) as $words ({}; .[$words[0]] += [$words[1:] | join(" ") | tonumber? // .])) as $figures
| $tables | split("\n")[] | gsub("{(?<name>[^}]+)}"; .name | cell($figures))
