# SPDX-License-Identifier: MIT
# Compares locktop's reports with what the test module measured. The input is one array of both.
# A check gives a line of text for each fault, and nothing if all is well.

include "reports";

def expect($what; condition):
	if [condition] == [true] then empty else "expected \($what), seen \(tojson)" end;

def parts: map(select(has("progress")) | .scene = (.comm | split(".")[0]));
def waits: [parts[] | {scene, comm, tid} + .waits[]];

# A time must be right to within 2% or 1 ms.
def margin: [. * 0.02, 1e6] | max;
def within($margin; $expected): (. - $expected | fabs) <= $margin;
def about($expected): within($expected | margin; $expected);

def is_call_in($function): . != null and startswith($function + "+0x");
def is_part_of($symbol): . != null and (. == $symbol or (ltrimstr($symbol) | test("^[+.]")));

# A double holds the low 48 bits of an address, and the rest is all ones.
def low_bits: .[4:] | explode | reduce .[] as $c (0; . * 16 + $c - if $c > 57 then 87 else 48 end);

# The input is an array of rows. It must have one row with exactly these ended waits, or no row
# if there are no waits.
def expect_waits($what; $waits):
	($waits | map(.length)) as $lengths
	| if $waits == [] then
		expect("no row for \($what)"; length == 0)
	else
		expect("one row for \($what) with waits of \($lengths) ns"; one(
			.contended == ($lengths | length) and .waiting == 0 and
			(.wait_total | about($lengths | add)) and
			(.wait_max | about($lengths | max)) and
			(.wait_min | about($lengths | min))))
	end;

# Every wait on record has its caller, task and lock, in a single report of each of those views.
def check_names_and_times:
	. as $all | waits | expect("a wait"; length > 0), (.[] as $wait | $all
	| (rows("caller"; .type != "spinlock" and (.caller | is_call_in($wait.caller)))
		| expect_waits($wait.caller; [$wait])),
	  (rows("task"; .tid == $wait.tid)
		| expect("a row for \($wait.comm)"; one(.comm == $wait.comm))),
	  (rows("lock"; .address == $wait.address)
		| expect_waits($wait.lock; [$wait]), expect($wait.lock; one(.name == $wait.lock))));

# Every open wait on record is waiting in the latest report of each view.
def check_waiting:
	. as $all | waits | map(select(.open)) | expect("an open wait"; length > 0), (.[] as $wait
	| $all
	| (last_rows("caller"; .waiting > 0 and (.caller | is_call_in($wait.caller)))
		| expect("\($wait.caller) waiting"; one(.waiting == 1))),
	  (last_rows("task"; .tid == $wait.tid)
		| expect("\($wait.comm) waiting"; one(.waiting == 1 and .comm == $wait.comm))),
	  (last_rows("lock"; .name | is_part_of($wait.lock))
		| expect("a wait on \($wait.lock)"; one(.waiting == 1))));

# Over consecutive reports every wait on record ended once, and was as long as `is_right` allows.
def check_ended(is_right):
	. as $all | waits | expect("a wait"; length > 0), (.[] as $wait | $all
	| (last_rows("lock"; .name | is_part_of($wait.lock))
		| expect("no open wait on \($wait.lock)"; sum(.waiting) == 0)),
	  (rows("lock"; .name | is_part_of($wait.lock))
		| {ended: ended, seen: (map(.wait_max) | max), measured: $wait.length}
		| expect("one ended wait of the right length on \($wait.lock)";
			.ended == 1 and is_right)));

# Every wait on record began at least $age before locktop did. $types has the type of each.
def check_blocked_before($cgroup; $types; $age):
	. as $all | waits
	| ([., $types] | transpose[] as [$wait, $type] | $all
		| reports("caller")[0].rows | map(select(.caller | is_call_in($wait.caller)))
		| expect("a \($type) wait of at least \($age) ns in the first report"; one(
			.type == $type and .waiting == 1 and .at_least == true and
			.wait_max >= $age - 0.25e9 and .wait_max <= $wait.length and
			(.stacks | one(.frames | (.[0] | is_call_in($wait.caller)) and
				any(is_call_in("vfs_write"))))))),
	  (length as $count | $all | last_rows("cgroup"; .cgroup == $cgroup)
		| expect("\($count) waits in \($cgroup)"; one(.waiting == $count)));
