# SPDX-License-Identifier: MIT
# Judges the labels in a report of the lock view. It shares no list with locktop: a function tells
# something if its name has a word that is not about locking, waiting or containers in general.

def general_words: "
	acquire add all alloc and any atomic batch begin bh bit call cancel clear cmpxchg common complete
	completion cond contended contention count counter cpu current dead dec del delete dequeue
	destroy do done down drop end enqueue entry erase exclusive fast find finish first flags flush
	fn for free func get hash head hlist ida idr if inc init insert interruptible irq irqrestore
	irqsave key killable klist kref last list llist load lock locked lockref locks lookup move
	mutex nested next node not obj on one or osq out percpu pop prepare push put pv queue queued
	range raw rb rcu read ref refcount release remove resched return rhashtable rt rw rwlock rwsem
	sem seq set sleep slow slowpath spin start store swait swake sync tail task test timeout to
	tree try trylock unlock up var wait waiter wake wakeup walk with woken write xa xas zero"
	| [scan("\\w+")];

def is_name: .label == .name and (.label | test("\\+0x|^\\(") | not);

def is_telling:
	[.label | capture("^lock taken in (?<name>\\w+)$").name | scan("[^_]+")] - general_words != [];

def grade:
	if .kind != "normal" then "untold"
	elif is_name then "named"
	elif is_telling then "telling"
	else "untold"
	end;

.totals.wait_total as $total
| def percent: 100 * (map(.wait_total) | add // 0) / $total;
select($total > 0) | .rows | map(.grade = grade)
| (map(select(.grade != "named")) | group_by(.label) | sort_by(-percent)[] | select(percent >= 1)
	| "# \($stressor): \(percent | round)% \(.[0].grade), \(.[0].label)"),
	"stressor-\($stressor)-ms \($total / 1e6)",
	"stressor-\($stressor)-named \(map(select(.grade == "named")) | percent)",
	"stressor-\($stressor)-telling \(map(select(.grade == "telling")) | percent)",
	"stressor-\($stressor)-untold \(100 - (map(select(.grade != "untold")) | percent))"
