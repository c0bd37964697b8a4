// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sys/param.h>

#include "model/base/str.h"
#include "model/insights/false_sharing.h"
#include "model/insights/rules.h"

/* Shares of the waiting for kernel locks. */
#define NOTABLE_SHARE 0.2
#define LINE_SHARE 0.1

/* Shares of one lock's waiting. */
#define REMOTE_SHARE 0.25
#define SPIN_SHARE 0.5
#define UNTRACED_SHARE 0.25

static struct top_groups find_groups(struct evidence *evidence, group_id_fn *group_id,
				     uint64_t argument)
{
	return evidence_groups(evidence, CLASS_BIT(CLASS_KERNEL), group_id, argument);
}

static const struct tally *total_of(const struct evidence *evidence)
{
	return &evidence->selection->totals[CLASS_KERNEL].tally;
}

static double share_of_all(const struct evidence *evidence, uint64_t time)
{
	return share_of(time, total_of(evidence)->time);
}

static uint64_t by_socket(const struct store *store, const struct wait_key *key, uint64_t lock)
{
	return key->lock == lock ? grouping_of(store, key, GROUPING_SOCKET) : ID_OTHER;
}

bool rule_across_sockets(struct evidence *evidence, struct insight *insight)
{
	struct wait_group lock = find_groups(evidence, top_groups_by_part, PART_LOCK).groups[0];
	struct top_groups sockets;
	double remote;

	/* Only a lock that is spun on has its cache line pulled back and forth. */
	if (!evidence_reaches(evidence, share_of_all(evidence, lock.time), NOTABLE_SHARE) ||
	    !evidence_reaches(evidence, share_of(lock.spin, lock.time), SPIN_SHARE))
		return false;
	sockets = find_groups(evidence, by_socket, lock.id);
	remote = share_of(sockets.time - sockets.groups[0].time, sockets.time);
	if (!evidence_reaches(evidence, remote, REMOTE_SHARE))
		return false;
	insight->subject = (struct grouping_value){ GROUPING_LOCK, lock.id };
	SAY(&insight->statement,
	    "{} is fought over between sockets: {} of its waiting is outside socket {}. Keep its users on one.",
	    FACT(FACT_LOCK, "lock", lock.id), SHARE("remote_share", remote),
	    FACT(FACT_COUNT, "socket", sockets.groups[0].id));
	return true;
}

static bool is_inside(const struct name *inner, const struct name *outer)
{
	const char *rest =
		inner->text && outer->text ? str_after_prefix(inner->text, outer->text) : NULL;

	return rest && strchr(".+", *rest);
}

static uint64_t by_line(const struct store *store, const struct wait_key *key, uint64_t unused)
{
	const struct name *name = grouping_name(store, key, GROUPING_LOCK);

	(void)unused;
	return name && !name->partial ? name->address / CACHELINE_BYTES : ID_OTHER;
}

static bool report_shared_line(struct evidence *evidence, struct insight *insight,
			       const struct shared_line *line)
{
	const struct line_lock *first = line->locks;

	for (const struct line_lock *lock = first + 1; lock < first + line->count; lock++) {
		if (is_inside(lock->name, first->name) ||
		    !evidence_reaches(evidence, share_of(lock->tally.time, line->time),
				      LINE_SHARE) ||
		    !evidence_reaches(evidence, share_of(first->tally.time, line->time),
				      LINE_SHARE))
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

bool rule_shared_line(struct evidence *evidence, struct insight *insight)
{
	struct top_groups lines;
	struct shared_line line;

	if (evidence->selection->filtered)
		return false;
	lines = find_groups(evidence, by_line, 0);
	for (size_t i = 0; i < ARRAY_SIZE(lines.groups); i++) {
		if (!evidence_reaches(evidence, share_of_all(evidence, lines.groups[i].time),
				      LINE_SHARE))
			break;
		if (false_sharing_find(evidence->selection, lines.groups[i].key->lock, &line))
			evidence->err = -ENOMEM;
		else if (report_shared_line(evidence, insight, &line))
			return true;
	}
	return false;
}

bool rule_untraced_lock_spinning(struct evidence *evidence, struct insight *insight)
{
	const struct wait_group *lock = &evidence->spun_on;

	if (!evidence->lock_spins_unseen ||
	    !evidence_reaches(evidence, share_of(lock->spin, lock->time), UNTRACED_SHARE))
		return false;
	insight->subject = (struct grouping_value){ GROUPING_LOCK, lock->id };
	SAY(&insight->statement,
	    "Tasks spin on {} for an estimated {} that is not traced, on top of its {} of waiting.",
	    FACT(FACT_LOCK, "lock", lock->id), FACT(FACT_TIME, "untraced_spin", lock->spin),
	    FACT(FACT_TIME, "wait_total", lock->time));
	return true;
}

bool rule_untraced_spinning(struct evidence *evidence, struct insight *insight)
{
	if (!evidence->spins_unseen)
		return false;
	SAY(&insight->statement,
	    "Lock code takes {} of all CPU time, though traced spins take {}. The hotspots show where.",
	    SHARE("lock_share", MIN(evidence_share_of_cpus(evidence, evidence->untraced_spin), 1)),
	    SHARE("spin_share", evidence_share_of_cpus(evidence, total_of(evidence)->spin)));
	return true;
}

bool rule_no_problem(struct evidence *evidence, struct insight *insight)
{
	const struct selection *selection = evidence->selection;
	const struct tally *total = total_of(evidence);

	/* Its figures are those of the whole machine. */
	if (!evidence->all_clear || selection->filtered ||
	    !(evidence->classes & CLASS_BIT(CLASS_KERNEL)))
		return false;
	insight->repeats = true;
	if (selection->store->machine.spinlocks_silent)
		SAY(&insight->statement,
		    "Sleeping locks are not a problem here: tasks slept {} on them in {}. Spinlocks cannot be seen.",
		    FACT(FACT_TIME, "sleep_total", tally_sleep(total)),
		    FACT(FACT_TIME, "duration", selection->duration));
	else
		SAY(&insight->statement,
		    "Kernel locks are not a problem here: spinning took {} of all CPU time, and tasks slept {} in {}.",
		    SHARE("spin_share", evidence_share_of_cpus(evidence, total->spin)),
		    FACT(FACT_TIME, "sleep_total", tally_sleep(total)),
		    FACT(FACT_TIME, "duration", selection->duration));
	return true;
}
