// SPDX-License-Identifier: MIT
#include "model/base/hash.h"
#include "model/insights/phrases.h"
#include "model/insights/rules.h"

/* Shares of the waiting of a class. */
#define DOMINANT_SHARE 0.4
#define STALL_SHARE 0.2

/* Shares of one lock's waiting. */
#define HOLDER_SHARE 0.5
#define SOLE_HOLDER_SHARE 0.99

static uint64_t by_cgroup_pair(const struct store *store, const struct wait_key *key,
			       uint64_t unused)
{
	(void)store, (void)unused;
	if (id_is_fixed(key->cgroup) || id_is_fixed(key->holder_cgroup) ||
	    key->cgroup == key->holder_cgroup || key->flags & WAIT_UNCERTAIN)
		return ID_OTHER;
	return hash_pair(key->cgroup, key->holder_cgroup);
}

bool rule_cgroup_stall(struct evidence *evidence, struct insight *insight)
{
	struct wait_group pair =
		evidence_groups(evidence, CLASS_SET_LOCKS, by_cgroup_pair, 0).groups[0];
	double share = share_of(pair.time, evidence_total(evidence, CLASS_SET_LOCKS).time);

	if (!evidence_reaches(evidence, share, STALL_SHARE))
		return false;
	insight->subject = (struct grouping_value){ GROUPING_CGROUP, pair.key->cgroup };
	SAY(&insight->statement,
	    "Cgroup {} stalls {}: it held the locks for {} of that one's waiting, {} of all.",
	    FACT(FACT_CGROUP, "holder_cgroup", pair.key->holder_cgroup),
	    FACT(FACT_CGROUP, "cgroup", pair.key->cgroup), FACT(FACT_TIME, "wait_total", pair.time),
	    SHARE("share", share));
	return true;
}

/* Starts a sentence on the dominant lock of @class. Returns false if none stands out. */
static bool say_dominant(struct evidence *evidence, struct insight *insight, enum wait_class class,
			 const char *start, struct wait_group *lock)
{
	struct statement *statement = &insight->statement;
	double share;

	*lock = evidence_groups(evidence, CLASS_BIT(class), top_groups_by_part, PART_LOCK)
			.groups[0];
	share = share_of(lock->time, evidence_total(evidence, CLASS_BIT(class)).time);
	if (!evidence_reaches(evidence, share, DOMINANT_SHARE))
		return false;
	insight->subject = evidence_lock_row(evidence, lock->key);
	SAY(statement, start, SHARE("share", share), FACT(FACT_TIME, "wait_total", lock->time));
	phrase_awaited(statement, evidence->selection->store, lock->key, "");
	return true;
}

/* Names the task that held @lock when @all or @most of its waiting began, if there is one. */
static void say_main_holder(struct evidence *evidence, struct statement *statement,
			    const struct wait_group *lock, const char *all, const char *most)
{
	struct wait_group holder = evidence_groups(evidence, CLASS_BIT(wait_key_class(lock->key)),
						   top_groups_by_holder, lock->id)
					   .groups[0];
	double share = share_of(holder.time, lock->time);

	if (share >= HOLDER_SHARE)
		SAY(statement, share >= SOLE_HOLDER_SHARE ? all : most,
		    FACT(FACT_TASK, "holder", holder.id), UNSAID_SHARE("holder_share", share));
}

bool rule_dominant_lock(struct evidence *evidence, struct insight *insight)
{
	struct wait_group lock;

	if (!say_dominant(evidence, insight, CLASS_KERNEL,
			  evidence->matter == CLASS_BIT(CLASS_KERNEL) ?
				  "{} of the waiting ({}) is for " :
				  "{} of the waiting for kernel locks ({}) is for ",
			  &lock))
		return false;
	say_main_holder(evidence, &insight->statement, &lock, ", held by {}",
			", mostly held by {}");
	insight->repeats = evidence->frozen.oldest && evidence->frozen.oldest->key.lock == lock.id;
	SAY(&insight->statement, ".");
	return true;
}

/* Returns true if it named who holds @lock now. */
static bool say_queue(const struct selection *selection, struct statement *statement, uint64_t lock)
{
	uint64_t queue = 0, holder = ID_NONE;

	for (size_t at = 0; at < selection->item_of_open.count; at++) {
		const struct open_wait *wait = &selection->last->open.items[at];

		if (wait->key.lock != lock || selection->item_of_open.items[at] == IDMAP_NONE)
			continue;
		queue++;
		if (!wait->holder_uncertain && !id_is_fixed(wait->holder))
			holder = wait->holder;
	}
	if (!queue)
		return false;
	SAY(statement, queue == 1 ? " {} task waits for it now" : " {} tasks wait for it now",
	    FACT(FACT_COUNT, "waiting", queue));
	if (holder != ID_NONE)
		SAY(statement, ", and {} holds it", FACT(FACT_TASK, "holder", holder));
	SAY(statement, ".");
	return holder != ID_NONE;
}

/* A wait in a queue outlasts the holder at its start, so the present holder says more. */
bool rule_dominant_file_lock(struct evidence *evidence, struct insight *insight)
{
	struct statement *statement = &insight->statement;
	const struct open_wait *stuck = evidence->on_locks.oldest;
	struct wait_group lock;
	uint64_t polled = 0;

	if (!say_dominant(evidence, insight, CLASS_FILE,
			  "{} of the waiting for file locks ({}) is for ", &lock))
		return false;
	SAY(statement, ".");
	if (!say_queue(evidence->selection, statement, lock.id))
		say_main_holder(evidence, statement, &lock, " Tasks found it held by {}.",
				" Tasks mostly found it held by {}.");
	array_for_each(item, &evidence->selection->items)
		if (item->key->lock == lock.id && item->key->flags & WAIT_POLLED)
			polled += item->figures.tally.time;
	if (polled > lock.time / 2)
		SAY(statement, " Its waiters poll, so they may sleep on after it is released.");
	else if (stuck && stuck->key.lock == lock.id && !evidence->deadlock)
		insight->repeats = true;
	return true;
}

bool rule_blocked_on(struct evidence *evidence, struct insight *insight)
{
	insight->subject = phrase_blocking(&insight->statement, evidence);
	insight->repeats = evidence->told_of_blocking;
	return true;
}
