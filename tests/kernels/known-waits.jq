# SPDX-License-Identifier: MIT
# Judges what record-waits left against known-waits.txt. It prints a line for each test: the name,
# the greatest error in time, and each fault, with bars between.
#
# $whole is a trace of the whole machine. $ours is a simultaneous one of the module's locks alone,
# in which a task's row is free of whatever else the task had to wait for.

include "reports";
include "scenes";

def expectations:
	($table | capture("# (?<line>scene .*)").line | [splits(" +")] | index($kernel)) as $column
	| $table | split("\n") | map(select(test("^[a-z]")) | [splits(" +")]
		| select(.[$column] != "-")
		| (.[$column] | split("+")) as [$type, $offset]
		| {scene: .[0], caller: .[1], $type, offset: ($offset // 0 | tonumber),
		   spinning: .[-2], checked_by: .[-1]});

def expected_spin:
	if (.type | test("rt")) or .spinning == "none" then 0
	elif .spinning == "all" then .length
	else .spin end;

def caller_rows($wait):
	# The scheduler's own spinlocks are taken under any call that sleeps.
	$whole | rows("caller"; (.caller | is_call_in($wait.caller)) and
		(.type != "spinlock" or $wait.type == "spinlock"));

def check_caller:
	. as $wait | expected_spin as $spin | (.length | margin) as $margin
	| caller_rows($wait)
	| if $wait.type == "none" then expect_waits($wait.caller; []) else
		expect_waits($wait.caller; [$wait]),
		(.[] | expect("type \($wait.type)"; .type == $wait.type),
			expect("\($spin) ns of spinning";
				(.spin_total | within($margin; $spin)) and
				.spin_total + .sleep_total == .wait_total))
	end;

# The input is the waits on one lock. An inner lock that had a row would have the same symbol.
def check_lock:
	. as $waits | .[0] as $first | ($first.type | split(":")[0]) as $type
	| $whole | rows("lock"; .name | is_part_of($first.lock))
	| expect_waits($first.lock; $waits),
	  (.[] | expect("a \($type) at \($first.address)+\($first.offset)"; .type == $type and
		(.address | low_bits) == ($first.address | low_bits) + $first.offset));

# On PREEMPT_RT a softirq runs as a task, so either answer is right.
def with_context:
	if .context == "softirq" and $kernel == "6.12-rt" and
		($ours | rows("task"; .kind == "softirq")) == []
	then .context = "task" else . end;

def reported_waits:
	[expectations[] as $expected | $measured | waits[]
		| select(.caller == $expected.caller and $expected.type != "none")
		| . + $expected | with_context];

def check_owners($scene; $reported):
	($reported | map(select(.scene == $scene))) as $waits
	| ($waits | map(select(.context == "task"))) as $by_tasks
	| ($measured | parts[] | select(.scene == $scene) | . as $part
		| $ours | rows("task"; .tid == $part.tid)
		| expect_waits($part.comm; $by_tasks | map(select(.tid == $part.tid))),
		  (.[] | expect($part.comm; .comm == $part.comm and .pid == $part.tid))),
	  ($ours | rows("cgroup"; .cgroup == "/" + $scene) | expect_waits("/" + $scene; $by_tasks)),
	  ($waits[].context | select(. != "task") | . as $context
		| $ours | rows("task"; .kind == $context)
		| expect_waits("[\($context)]"; $reported | map(select(.context == $context))),
		  (.[] | expect("no task"; .tid == null and .comm == "[\($context)]")));

def scene_test($reported):
	.[0].scene as $scene
	| [.[] as $expected | $measured | waits[] | select(.caller == $expected.caller) + $expected]
		as $waits
	| ([$waits[] as $wait | caller_rows($wait)[] | .wait_total - $wait.length | fabs] | max)
		as $error
	| [$scene, if $error then "off by \($error / 1e4 | round / 100) ms" else "" end,
	   (length as $count | $waits
		| expect("\($count) finished waits"; length == $count and all(.open | not))),
	   ($waits[] | check_caller),
	   (select(.[0].checked_by == "all")
		| ($reported | map(select(.scene == $scene)) | group_by(.lock)[] | check_lock),
		  check_owners($scene; $reported))];

def check_totals:
	map(select(.view != "holder") | {view, totals: (.totals | [.contended, .wait_total]),
		rows: (.rows | [sum(.contended), sum(.wait_total)])})
	| expect("the same totals in four views";
		length == 4 and (map(.totals, .rows) | unique | length) == 1);

def check_nothing_open:
	rows("lock"; .name // "" | test("^(phantom|again)_"))
	| expect("no open wait"; length > 0 and sum(.waiting) == 0);

reported_waits as $reported
| (expectations | group_by(.scene)[] | scene_test($reported)),
  ["views_have_the_same_totals", "", ($whole, $ours | check_totals)],
  ["lost_ends_leave_nothing_open", "", ($whole | check_nothing_open)]
| join("|")
