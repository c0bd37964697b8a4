// SPDX-License-Identifier: MIT
#include "model/insights/insight.h"

#include <errno.h>
#include <stdio.h>
#include <sys/param.h>

#include "model/base/hash.h"
#include "model/base/str.h"
#include "model/insights/advice.h"
#include "model/insights/false_sharing.h"
#include "model/insights/wait_graph.h"

/* Below all three of these, kernel locks are not worth looking into. */
#define CALM_SPIN_SHARE 0.01 /* of all CPUs */
#define CALM_SPINNERS 0.25   /* tasks, on average */
#define CALM_SLEEPERS 0.02   /* tasks, on average */

#define STUCK_AGE (2 * SECOND)

/* Shares of all waiting time. */
#define DOMINANT_SHARE 0.4
#define NOTABLE_SHARE 0.2
#define LINE_SHARE 0.1

/* Shares of one lock's waiting time. */
#define HOLDER_SHARE 0.5
#define REMOTE_SHARE 0.25

/* A share of all CPU time. It is high, since lock code also runs without contention. */
#define LOCK_CODE_SHARE 0.1
#define LOCK_CODE_SAMPLES 5 /* fewer profiler samples could be chance */

/* Up to this many missed waits, or a tenth of those seen, still allow an all-clear. */
#define LOST_FEW 100

struct wait_group {
	uint64_t id, time, spin;
	const struct wait_key *key; /* one of its keys, or NULL if there is no such group */
};

struct top_groups {
	struct wait_group groups[4]; /* the one with the most waiting first */
	uint64_t time;		     /* of all groups, including the smaller ones */
};

/* Returns the id of the group that @key belongs to, or ID_OTHER to leave the key out. */
typedef uint64_t group_id_fn(const struct store *store, const struct wait_key *key, uint64_t lock);

/* What the rules work from. Rules about shares of the waiting look at kernel locks only. */
struct evidence {
	const struct selection *selection;
	const struct tally *total; /* of kernel locks */
	struct wait_group lock;	   /* the kernel lock with the most waiting */
	struct wait_graph graph;
	uint64_t untraced_spin; /* see untraced_spin_time() */
	bool calm;		/* there is too little waiting for its causes to matter */
	int err;
};

static void insert_group(struct top_groups *top, const struct wait_group *group)
{
	size_t room = ARRAY_SIZE(top->groups), at = room;

	while (at && top->groups[at - 1].time < group->time)
		at--;
	if (at < room) {
		memmove(&top->groups[at + 1], &top->groups[at], (room - at - 1) * sizeof(*group));
		top->groups[at] = *group;
	}
	top->time += group->time;
}

/* Groups the selected waits for kernel locks. @lock is passed on to @group_id. */
static struct top_groups find_groups(struct evidence *evidence, group_id_fn *group_id,
				     uint64_t lock)
{
	const struct selection *selection = evidence->selection;
	struct wait_group *groups = calloc(selection->items.count + 1, sizeof(*groups));
	struct top_groups top = { 0 };
	struct idmap index = { 0 };

	if (!groups || idmap_reserve(&index, selection->items.count)) {
		free(groups);
		evidence->err = -ENOMEM;
		return top;
	}
	array_for_each(item, &selection->items) {
		uint64_t id = group_id(selection->store, item->key, lock);
		uint32_t at;

		if (id == ID_OTHER || !item->figures.tally.time ||
		    wait_types[item->key->type].class != CLASS_KERNEL)
			continue;
		at = idmap_intern(&index, id, index.count);
		if (!groups[at].key)
			groups[at] = (struct wait_group){ .id = id, .key = item->key };
		groups[at].time += item->figures.tally.time;
		groups[at].spin += item->figures.tally.spin;
	}
	for (size_t at = 0; at < index.count; at++)
		insert_group(&top, &groups[at]);
	free(groups);
	idmap_free(&index);
	return top;
}

static double share_of(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : 0;
}

static double share_of_all(const struct evidence *evidence, uint64_t time)
{
	return share_of(time, evidence->total->time);
}

/* The lock with the most waiting, if it has at least @share of all. */
static const struct wait_group *top_lock(const struct evidence *evidence, double share)
{
	return evidence->lock.key && share_of_all(evidence, evidence->lock.time) >= share ?
		       &evidence->lock :
		       NULL;
}

static bool is_selected(const struct selection *selection, const struct open_wait *wait)
{
	return selection->item_of_open.items[wait - selection->last->open.items] != IDMAP_NONE;
}

static bool deadlock(struct evidence *evidence, struct insight *insight)
{
	array_for_each(cycle, &evidence->graph.deadlocks) {
		for (size_t i = 0; i < cycle->count; i++) {
			const struct open_wait *wait = cycle->waits[i];

			if (!is_selected(evidence->selection, wait))
				continue;
			insight->subject = (struct grouping_value){ GROUPING_LOCK, wait->key.lock };
			SAY(&insight->statement,
			    "Deadlock: {} tasks wait for each other. {} has waited {} for {}, which {} holds.",
			    FACT(FACT_COUNT, "tasks", cycle->count),
			    FACT(FACT_TASK, "task", wait->key.task),
			    FACT(FACT_TIME, "age", wait->age),
			    FACT(FACT_LOCK, "lock", wait->key.lock),
			    FACT(FACT_TASK, "holder", wait->holder));
			return true;
		}
	}
	return false;
}

/* Starts a sentence such as "a[1] was stuck for 3 s on x, held by b[2]". */
static void say_stuck(struct insight *insight, const struct wait_key *key, const char *verb,
		      struct fact length, uint64_t holder)
{
	insight->subject = (struct grouping_value){ GROUPING_LOCK, key->lock };
	SAY(&insight->statement, "{} ", FACT(FACT_TASK, "task", key->task));
	SAY(&insight->statement, verb);
	SAY(&insight->statement,
	    key->flags & WAIT_AT_LEAST ? " stuck for at least {} on {}" : " stuck for {} on {}",
	    length, FACT(FACT_LOCK, "lock", key->lock));
	if (holder != ID_NONE)
		SAY(&insight->statement, ", held by {}", FACT(FACT_TASK, "holder", holder));
}

static bool stuck_task(struct evidence *evidence, struct insight *insight)
{
	const struct open_wait *wait = selection_oldest_wait(evidence->selection), *last;
	struct chain chain;

	if (!wait || wait->age < STUCK_AGE)
		return false;
	wait_graph_follow(&evidence->graph, wait, &chain);
	if (chain.end == CHAIN_DEADLOCK && !chain.cycle_start)
		return false;
	say_stuck(insight, &wait->key, "has been", FACT(FACT_TIME, "age", wait->age), wait->holder);
	last = chain.waits[chain.count - 1];
	if (last != wait && last->holder != ID_NONE)
		SAY(&insight->statement, "; the chain of waits ends at {}",
		    FACT(FACT_TASK, "last_holder", last->holder));
	SAY(&insight->statement, ".");
	return true;
}

static bool blocked_tasks(struct evidence *evidence, struct insight *insight)
{
	const struct open_wait *oldest = NULL;
	uint64_t count = 0;

	array_for_each(wait, &evidence->selection->last->open) {
		if (wait->key.flags & WAIT_LOCK_UNKNOWN && wait->age >= STUCK_AGE) {
			count++;
			oldest = oldest && oldest->age > wait->age ? oldest : wait;
		}
	}
	if (!oldest || evidence->selection->filtered)
		return false;
	SAY(&insight->statement,
	    "{} has been blocked for at least {}, on no lock that can be proven",
	    FACT(FACT_TASK, "task", oldest->key.task), FACT(FACT_TIME, "age", oldest->age));
	if (count > 1)
		SAY(&insight->statement, "; {} tasks are like that",
		    FACT(FACT_COUNT, "tasks", count));
	SAY(&insight->statement, ".");
	return true;
}

/* In a long window, even a stall of seconds can be too small a share for the other rules. */
static bool past_stall(struct evidence *evidence, struct insight *insight)
{
	struct long_wait wait;

	if (evidence->total->max < STUCK_AGE || !selection_longest(evidence->selection, &wait, 1) ||
	    wait.open || wait.length < STUCK_AGE)
		return false;
	/* say_stuck() would have no lock to name. */
	if (wait.key->lock == ID_OTHER) {
		SAY(&insight->statement, "A wait in (other) lasted at least {}.",
		    FACT(FACT_TIME, "wait_max", wait.length));
		return true;
	}
	say_stuck(insight, wait.key, "was", FACT(FACT_TIME, "wait_max", wait.length),
		  wait.key->flags & WAIT_UNCERTAIN ? ID_NONE : wait.key->holder);
	SAY(&insight->statement, ".");
	return true;
}

static uint64_t by_cgroup_pair(const struct store *store, const struct wait_key *key, uint64_t lock)
{
	(void)store, (void)lock;
	if (id_is_fixed(key->cgroup) || id_is_fixed(key->holder_cgroup) ||
	    key->cgroup == key->holder_cgroup || key->flags & WAIT_UNCERTAIN)
		return ID_OTHER;
	return hash_pair(key->cgroup, key->holder_cgroup);
}

static bool cgroup_stall(struct evidence *evidence, struct insight *insight)
{
	struct wait_group pair = find_groups(evidence, by_cgroup_pair, ID_NONE).groups[0];

	if (!pair.key || share_of_all(evidence, pair.time) < NOTABLE_SHARE)
		return false;
	insight->subject = (struct grouping_value){ GROUPING_CGROUP, pair.key->cgroup };
	SAY(&insight->statement,
	    "Cgroup {} stalls {}: it held the locks for {} of that one's waiting, {} of all.",
	    FACT(FACT_CGROUP, "holder_cgroup", pair.key->holder_cgroup),
	    FACT(FACT_CGROUP, "cgroup", pair.key->cgroup), FACT(FACT_TIME, "wait_total", pair.time),
	    SHARE("share", share_of_all(evidence, pair.time)));
	return true;
}

static uint64_t by_holder(const struct store *store, const struct wait_key *key, uint64_t lock)
{
	(void)store;
	return key->lock != lock || key->holder == ID_NONE || key->flags & WAIT_UNCERTAIN ?
		       ID_OTHER :
		       key->holder;
}

static bool dominant_lock(struct evidence *evidence, struct insight *insight)
{
	const struct wait_group *lock = top_lock(evidence, DOMINANT_SHARE);
	struct wait_group holder;

	if (!lock)
		return false;
	insight->subject = (struct grouping_value){ GROUPING_LOCK, lock->id };
	SAY(&insight->statement, "{} of the waiting ({}) is for {}",
	    SHARE("share", share_of_all(evidence, lock->time)),
	    FACT(FACT_TIME, "wait_total", lock->time), FACT(FACT_LOCK, "lock", lock->id));
	holder = find_groups(evidence, by_holder, lock->id).groups[0];
	if (share_of(holder.time, lock->time) >= HOLDER_SHARE)
		SAY(&insight->statement, ", held by {} for {} of that",
		    FACT(FACT_TASK, "holder", holder.id),
		    SHARE("holder_share", share_of(holder.time, lock->time)));
	SAY(&insight->statement, ".");
	return true;
}

static uint64_t by_socket(const struct store *store, const struct wait_key *key, uint64_t lock)
{
	return key->lock == lock ? grouping_of(store, key, GROUPING_SOCKET) : ID_OTHER;
}

static bool across_sockets(struct evidence *evidence, struct insight *insight)
{
	const struct wait_group *lock = top_lock(evidence, NOTABLE_SHARE);
	struct top_groups sockets;
	double remote;

	/* Only a lock that is spun on has its cache line pulled back and forth. */
	if (!lock || lock->spin < lock->time / 2)
		return false;
	sockets = find_groups(evidence, by_socket, lock->id);
	remote = share_of(sockets.time - sockets.groups[0].time, sockets.time);
	if (remote < REMOTE_SHARE)
		return false;
	insight->subject = (struct grouping_value){ GROUPING_LOCK, lock->id };
	SAY(&insight->statement,
	    "{} is fought over between sockets: {} of its waiting is outside socket {}. Keep its users on one.",
	    FACT(FACT_LOCK, "lock", lock->id), SHARE("remote_share", remote),
	    FACT(FACT_COUNT, "socket", sockets.groups[0].id));
	return true;
}

static bool is_inside(const struct name *inner, const struct name *outer)
{
	const char *rest =
		inner->text && outer->text ? str_after_prefix(inner->text, outer->text) : NULL;

	return rest && strchr(".+", *rest);
}

static uint64_t by_line(const struct store *store, const struct wait_key *key, uint64_t lock)
{
	const struct name *name = grouping_name(store, key, GROUPING_LOCK);

	(void)lock;
	return name && !name->partial ? name->address / CACHELINE_BYTES : ID_OTHER;
}

static bool report_shared_line(struct evidence *evidence, struct insight *insight,
			       const struct shared_line *line)
{
	const struct line_lock *first = line->locks;

	for (const struct line_lock *lock = first + 1; lock < first + line->count; lock++) {
		if (is_inside(lock->name, first->name) ||
		    share_of(lock->tally.time, line->time) < LINE_SHARE ||
		    share_of(first->tally.time, line->time) < LINE_SHARE)
			continue;
		insight->subject = (struct grouping_value){ GROUPING_LOCK, first->name->id };
		SAY(&insight->statement,
		    "{} and {} share a cache line, and slow each other down; they have {} of the waiting.",
		    FACT(FACT_LOCK, "lock", first->name->id),
		    FACT(FACT_LOCK, "other_lock", lock->name->id),
		    SHARE("share", share_of_all(evidence, first->tally.time + lock->tally.time)));
		return true;
	}
	return false;
}

static bool shared_line(struct evidence *evidence, struct insight *insight)
{
	struct top_groups lines;
	struct shared_line line;

	if (evidence->selection->filtered)
		return false;
	lines = find_groups(evidence, by_line, ID_NONE);
	for (size_t i = 0; i < ARRAY_SIZE(lines.groups); i++) {
		if (share_of_all(evidence, lines.groups[i].time) < LINE_SHARE)
			break;
		if (false_sharing_find(evidence->selection, lines.groups[i].key->lock, &line))
			evidence->err = -ENOMEM;
		else if (report_shared_line(evidence, insight, &line))
			return true;
	}
	return false;
}

static uint64_t by_known_name(const struct store *store, const struct wait_key *key, uint64_t lock)
{
	const struct name *name = grouping_name(store, key, GROUPING_LOCK);

	(void)lock;
	return name && advice_for(name->text) ? name->group : ID_OTHER;
}

static bool known_lock(struct evidence *evidence, struct insight *insight)
{
	struct wait_group kind = find_groups(evidence, by_known_name, ID_NONE).groups[0];
	const struct name *name;

	if (!kind.key || share_of_all(evidence, kind.time) < NOTABLE_SHARE)
		return false;
	name = grouping_name(evidence->selection->store, kind.key, GROUPING_LOCK);
	insight->subject = (struct grouping_value){ GROUPING_LOCK_NAME, kind.id };
	SAY(&insight->statement, "For {} ({} of the waiting), it usually helps to {}.",
	    TEXT("name", name->text), SHARE("share", share_of_all(evidence, kind.time)),
	    TEXT("advice", advice_for(name->text)));
	return true;
}

static double share_of_cpus(const struct selection *selection, uint64_t time)
{
	return share_of(time, selection->duration * selection->store->machine.online_cpus);
}

/* The CPU time sampled in lock code if it far exceeds the traced spins, or else 0. */
static uint64_t untraced_spin_time(const struct selection *selection)
{
	uint64_t time = 0;

	for (const struct interval *interval = selection->first; interval <= selection->last;
	     interval++)
		array_for_each(spot, &interval->hot)
			time += spot->in_lock ? spot->time : 0;
	if (selection->filtered || time / 2 < selection->totals[CLASS_KERNEL].tally.spin ||
	    share_of_cpus(selection, time) < LOCK_CODE_SHARE ||
	    time / LOCK_CODE_SAMPLES < SECOND / (selection->store->machine.frequency ?: 1))
		return 0;
	return time;
}

static bool untraced_spinning(struct evidence *evidence, struct insight *insight)
{
	const struct selection *selection = evidence->selection;
	uint64_t time = evidence->untraced_spin;

	if (time)
		SAY(&insight->statement,
		    "Lock code takes {} of all CPU time, though traced spins take {}. The hotspots show where.",
		    SHARE("lock_share", MIN(share_of_cpus(selection, time), 1)),
		    SHARE("spin_share", share_of_cpus(selection, evidence->total->spin)));
	return time;
}

static bool no_problem(struct evidence *evidence, struct insight *insight)
{
	const struct selection *selection = evidence->selection;
	const struct machine *machine = &selection->store->machine;
	const struct tally *total = evidence->total;

	/* Give no all-clear if waits were filtered out, missed or invisible to the tracepoints. */
	if (!evidence->calm || selection->filtered || total->max >= STUCK_AGE ||
	    selection->lost.waits > MAX(LOST_FEW, total->count / 10) || evidence->untraced_spin)
		return false;
	if (machine->spinlocks_silent)
		SAY(&insight->statement,
		    "Sleeping locks are not a problem here: tasks slept {} on them in {}. Spinlocks cannot be seen.",
		    FACT(FACT_TIME, "sleep_total", tally_sleep(total)),
		    FACT(FACT_TIME, "duration", selection->duration));
	else
		SAY(&insight->statement,
		    "Kernel locks are not a problem here: spinning took {} of all CPU time, and tasks slept {} in {}.",
		    SHARE("spin_share", share_of_cpus(selection, total->spin)),
		    FACT(FACT_TIME, "sleep_total", tally_sleep(total)),
		    FACT(FACT_TIME, "duration", selection->duration));
	return true;
}

/* The most urgent rule comes first. */
static const struct rule {
	const char *name;
	enum insight_level level;
	bool when_calm; /* the rule also applies when there is little waiting */
	/* Fills in the insight and returns true if the rule has something to report. */
	bool (*fires)(struct evidence *evidence, struct insight *insight);
} rules[] = {
	{ "deadlock", INSIGHT_ALARM, true, deadlock },
	{ "stuck_task", INSIGHT_ALARM, true, stuck_task },
	{ "blocked_tasks", INSIGHT_WARNING, true, blocked_tasks },
	{ "cgroup_stall", INSIGHT_WARNING, false, cgroup_stall },
	{ "dominant_lock", INSIGHT_WARNING, false, dominant_lock },
	{ "past_stall", INSIGHT_WARNING, true, past_stall },
	{ "across_sockets", INSIGHT_NOTE, false, across_sockets },
	{ "shared_line", INSIGHT_NOTE, false, shared_line },
	{ "known_lock", INSIGHT_NOTE, false, known_lock },
	{ "untraced_spinning", INSIGHT_NOTE, true, untraced_spinning },
	{ "no_problem", INSIGHT_CALM, true, no_problem },
};

static bool is_calm(const struct selection *selection)
{
	const struct tally *total = &selection->totals[CLASS_KERNEL].tally;
	double duration = (double)selection->duration, spin = (double)total->spin;

	return spin < duration * CALM_SPIN_SHARE * selection->store->machine.online_cpus &&
	       spin < duration * CALM_SPINNERS &&
	       (double)tally_sleep(total) < duration * CALM_SLEEPERS;
}

static uint64_t by_lock(const struct store *store, const struct wait_key *key, uint64_t lock)
{
	(void)store, (void)lock;
	return id_is_fixed(key->lock) || wait_key_is_partial(key, PART_LOCK) ? ID_OTHER : key->lock;
}

int insights_find(struct insights *insights, const struct selection *selection)
{
	struct evidence evidence = { .selection = selection,
				     .total = &selection->totals[CLASS_KERNEL].tally };

	insights->count = 0;
	verdict_find(&insights->verdict, selection);
	if (!selection->last || !selection->duration)
		return 0;
	evidence.calm = is_calm(selection);
	evidence.untraced_spin = untraced_spin_time(selection);
	evidence.err = wait_graph_build(&evidence.graph, selection->last);
	if (!evidence.err && !evidence.calm)
		evidence.lock = find_groups(&evidence, by_lock, ID_NONE).groups[0];
	for (const struct rule *rule = rules;
	     !evidence.err && rule < rules + ARRAY_SIZE(rules) && insights->count < INSIGHTS_MAX;
	     rule++) {
		struct insight *insight = &insights->items[insights->count];

		*insight = (struct insight){ .rule = rule->name, .level = rule->level };
		if ((rule->when_calm || !evidence.calm) && rule->fires(&evidence, insight))
			insights->count++;
	}
	wait_graph_free(&evidence.graph);
	return evidence.err;
}

const char *insight_rule_name(size_t index)
{
	return index < ARRAY_SIZE(rules) ? rules[index].name : NULL;
}

const char *insight_level_name(enum insight_level level)
{
	static const char *const names[] = { [INSIGHT_CALM] = "calm",
					     [INSIGHT_NOTE] = "note",
					     [INSIGHT_WARNING] = "warning",
					     [INSIGHT_ALARM] = "alarm" };

	return names[level];
}
