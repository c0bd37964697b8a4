// SPDX-License-Identifier: MIT
#include "model/base/hash.h"
#include "model/insights/phrases.h"
#include "model/insights/rules.h"

/* Shares of the waiting of a class. */
#define DOMINANT_SHARE 0.4
#define STALL_SHARE 0.2

/* A share of one lock's waiting. */
#define HOLDER_SHARE 0.5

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

/* Starts a sentence on the lock with the most waiting of @class. Returns false if none stands out.
 */
static bool say_dominant(struct evidence *evidence, struct insight *insight, enum wait_class class,
			 const char *start, struct wait_group *lock)
{
	struct statement *statement = &insight->statement;
	struct wait_group holder;
	double share;

	*lock = evidence_groups(evidence, CLASS_BIT(class), top_groups_by_part, PART_LOCK)
			.groups[0];
	share = share_of(lock->time, evidence_total(evidence, CLASS_BIT(class)).time);
	if (!evidence_reaches(evidence, share, DOMINANT_SHARE))
		return false;
	insight->subject = evidence_lock_row(evidence, lock->key);
	SAY(statement, start, SHARE("share", share), FACT(FACT_TIME, "wait_total", lock->time));
	phrase_awaited(statement, evidence->selection->store, lock->key, "");
	holder = evidence_groups(evidence, CLASS_BIT(class), top_groups_by_holder, lock->id)
			 .groups[0];
	if (share_of(holder.time, lock->time) >= HOLDER_SHARE)
		SAY(statement, ", held by {} for {} of that", FACT(FACT_TASK, "holder", holder.id),
		    SHARE("holder_share", share_of(holder.time, lock->time)));
	SAY(statement, ".");
	return true;
}

bool rule_dominant_lock(struct evidence *evidence, struct insight *insight)
{
	struct wait_group lock;

	return say_dominant(evidence, insight, CLASS_KERNEL,
			    evidence->matter == CLASS_BIT(CLASS_KERNEL) ?
				    "{} of the waiting ({}) is for " :
				    "{} of the waiting for kernel locks ({}) is for ",
			    &lock);
}

bool rule_dominant_file_lock(struct evidence *evidence, struct insight *insight)
{
	uint64_t queue = 0, polled = 0;
	struct wait_group lock;

	if (!say_dominant(evidence, insight, CLASS_FILE,
			  "{} of the waiting for file locks ({}) is for ", &lock))
		return false;
	array_for_each(item, &evidence->selection->items) {
		if (item->key->lock == lock.id) {
			queue += item->figures.waiting;
			polled += item->key->flags & WAIT_POLLED ? item->figures.tally.time : 0;
		}
	}
	if (queue)
		SAY(&insight->statement,
		    queue == 1 ? " {} task waits for it now." : " {} tasks wait for it now.",
		    FACT(FACT_COUNT, "waiting", queue));
	if (polled > lock.time / 2)
		SAY(&insight->statement,
		    " Its waiters poll, so they may sleep on after it is released.");
	return true;
}

bool rule_blocked_on(struct evidence *evidence, struct insight *insight)
{
	insight->subject = phrase_blocking(&insight->statement, evidence);
	insight->repeats = evidence->told_of_blocking;
	return true;
}
