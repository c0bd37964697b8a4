// SPDX-License-Identifier: MIT
#include <errno.h>

#include "model/base/hash.h"
#include "model/insights/diagnosis.h"
#include "model/insights/phrases.h"
#include "model/insights/rules.h"
#include "model/store/labels.h"

/* Shares of the waiting of a class. */
#define DOMINANT_SHARE 0.4
#define STALL_SHARE 0.2

/* The tasks that wait for a lock on average, from which its queue is worth a sentence. */
#define QUEUE_TASKS 1

/* Starts a sentence with "60% of the waiting is for ". */
static void say_share(struct evidence *evidence, struct statement *statement, enum wait_class class,
		      uint64_t time)
{
	SAY(statement, "{} of the waiting ",
	    SHARE("share", share_of(time, evidence_total(evidence, CLASS_BIT(class)).time)),
	    fact_unsaid(FACT(FACT_TIME, "wait_total", time)));
	if (evidence->matter != CLASS_BIT(class)) {
		SAY(statement, "for ");
		SAY(statement, wait_classes[class].noun);
		SAY(statement, " ");
	}
	SAY(statement, "is for ");
}

/* Says a sentence on the dominant lock of @class. Returns false if none stands out. */
static bool say_dominant(struct evidence *evidence, struct insight *insight, enum wait_class class,
			 struct wait_group *lock)
{
	struct statement *statement = &insight->statement;
	double share;

	*lock = evidence_keep(
		evidence_groups(evidence, CLASS_BIT(class), top_groups_by_part, PART_LOCK),
		evidence->diagnosis->lock);
	share = share_of(lock->time, evidence_total(evidence, CLASS_BIT(class)).time);
	if (!evidence_reaches(evidence, share, DOMINANT_SHARE))
		return false;
	insight->subject = evidence_lock_row(evidence, lock->key);
	say_share(evidence, statement, class, lock->time);
	phrase_awaited(statement, evidence->selection->store, lock->key, "");
	diagnosis_say_holder(statement, diagnosis_of_lock(evidence, lock));
	diagnosis_say_state(statement, evidence->diagnosis);
	SAY(statement, ".");
	return true;
}

bool rule_dominant_lock(struct evidence *evidence, struct insight *insight)
{
	struct wait_group lock;

	if (!say_dominant(evidence, insight, CLASS_KERNEL, &lock))
		return false;
	insight->repeats = evidence->frozen.oldest && evidence->frozen.oldest->key.lock == lock.id;
	return true;
}

/* Tells of the queue for a diagnosed lock, and of its present holder unless that was named. */
static void say_queue(const struct selection *selection, struct statement *statement,
		      const struct diagnosis *diagnosis)
{
	uint64_t queue = 0, holder = ID_NONE;

	for (size_t at = 0; at < selection->item_of_open.count; at++) {
		const struct open_wait *wait = &selection->last->open.items[at];

		if (wait->key.lock != diagnosis->lock ||
		    selection->item_of_open.items[at] == IDMAP_NONE)
			continue;
		queue++;
		if (!wait->holder_uncertain && !id_is_fixed(wait->holder))
			holder = wait->holder;
	}
	if (!queue)
		return;
	SAY(statement, queue == 1 ? " {} task waits for it now" : " {} tasks wait for it now",
	    FACT(FACT_COUNT, "waiting", queue));
	if (holder != ID_NONE && diagnosis->holder == ID_NONE)
		SAY(statement, ", and {} holds it", FACT(FACT_TASK, "holder", holder));
	else if (holder != ID_NONE && holder != diagnosis->holder)
		SAY(statement, ", and {} holds it", FACT(FACT_TASK, "present_holder", holder));
	SAY(statement, ".");
}

bool rule_dominant_file_lock(struct evidence *evidence, struct insight *insight)
{
	struct statement *statement = &insight->statement;
	const struct open_wait *stuck = evidence->on_locks.oldest;
	struct wait_group lock;
	double queue_min = threshold_after(QUEUE_TASKS, evidence->diagnosis->queued);
	uint64_t polled = 0;

	if (!say_dominant(evidence, insight, CLASS_FILE, &lock))
		return false;
	/* A queue that is often empty would make its sentence come and go. */
	evidence->diagnosis->queued =
		share_of(lock.time, evidence->selection->duration) >= queue_min;
	if (evidence->diagnosis->queued || (stuck && stuck->key.lock == lock.id))
		say_queue(evidence->selection, statement, evidence->diagnosis);
	array_for_each(item, &evidence->selection->items)
		if (item->key->lock == lock.id && item->key->flags & WAIT_POLLED)
			polled += item->figures.tally.time;
	if (polled > lock.time / 2)
		SAY(statement, " Its waiters poll, so they may sleep on after it is released.");
	else if (stuck && stuck->key.lock == lock.id && !evidence->deadlock)
		insight->repeats = true;
	return true;
}

/* The locks of one kind of object are taken in one place, and a program's copies share names. */
static uint64_t by_label(const struct store *store, const struct wait_key *key, uint64_t unused)
{
	const struct name *lock = grouping_name(store, key, GROUPING_LOCK);

	(void)unused;
	return lock && (lock->text || label_site(lock, key)) ?
		       grouping_of(store, key, GROUPING_LOCK_NAME) :
		       ID_OTHER;
}

struct lock_census {
	uint64_t locks;
	const char *object; /* that they all belong to, or NULL */
	bool probable;
};

static struct lock_census count_locks(struct evidence *evidence, const struct wait_group *label)
{
	const struct store *store = evidence->selection->store;
	struct lock_census census = {
		.object = grouping_name(store, label->key, GROUPING_LOCK)->object
	};
	struct idmap seen = { 0 };

	array_for_each(item, &evidence->selection->items) {
		const char *object;

		if (wait_key_class(item->key) != CLASS_USER ||
		    by_label(store, item->key, 0) != label->id)
			continue;
		if (idmap_intern(&seen, item->key->lock, 0) == IDMAP_NONE)
			evidence->err = -ENOMEM;
		object = grouping_name(store, item->key, GROUPING_LOCK)->object;
		if (!object || (census.object && strcmp(object, census.object) != 0))
			census.object = NULL;
		census.probable |= item->key->type == TYPE_FUTEX;
	}
	census.locks = seen.count;
	idmap_free(&seen);
	return census;
}

/* Tells of many user locks that have one label as of one cause. */
static bool say_dominant_label(struct evidence *evidence, struct insight *insight)
{
	const class_set user = CLASS_BIT(CLASS_USER);
	struct wait_group label = evidence_groups(evidence, user, by_label, 0).groups[0];
	struct statement *statement = &insight->statement;
	struct lock_census census;
	const struct name *lock;

	if (!evidence_reaches(evidence, share_of(label.time, evidence_total(evidence, user).time),
			      DOMINANT_SHARE))
		return false;
	lock = grouping_name(evidence->selection->store, label.key, GROUPING_LOCK);
	census = count_locks(evidence, &label);
	insight->subject = (struct grouping_value){ GROUPING_LOCK_NAME, label.id };
	say_share(evidence, statement, CLASS_USER, label.time);
	/* Locks that have lost their identity count as one. */
	if (census.locks > 1)
		SAY(statement, "{} ", FACT(FACT_COUNT, "locks", census.locks));
	SAY(statement, census.probable ? "probable locks " : "locks ");
	if (lock->text)
		SAY(statement, "named {}", TEXT("name", lock->text));
	else
		SAY(statement, "taken in {}", TEXT("site", label_site(lock, label.key)));
	if (census.object)
		SAY(statement, " ({})", TEXT("object", census.object));
	diagnosis_of_label(evidence, &label);
	diagnosis_say_holder(statement, evidence->diagnosis);
	diagnosis_say_state(statement, evidence->diagnosis);
	SAY(statement, ".");
	return true;
}

static bool is_in_chain(const struct chain *chain, uint64_t lock)
{
	for (size_t i = 0; chain && i < chain->count; i++)
		if (chain->waits[i]->key.lock == lock)
			return true;
	return false;
}

bool rule_dominant_user_lock(struct evidence *evidence, struct insight *insight)
{
	const struct open_wait *stuck = evidence->on_locks.oldest;
	struct wait_group lock;

	if (!say_dominant(evidence, insight, CLASS_USER, &lock))
		return say_dominant_label(evidence, insight);
	insight->repeats =
		(stuck && stuck->key.lock == lock.id) || is_in_chain(evidence->deadlock, lock.id);
	return true;
}

/* True if a more urgent rule has told of a lock and its holder. */
static bool has_diagnosis(const struct evidence *evidence)
{
	for (const struct diagnosis *other = evidence->diagnoses; other < evidence->diagnosis;
	     other++)
		if (other->key)
			return true;
	return false;
}

static uint64_t by_lock_of_holder(const struct store *store, const struct wait_key *key,
				  uint64_t holder)
{
	return key->holder == holder ? top_groups_by_part(store, key, PART_LOCK) : ID_OTHER;
}

/* A monitor that reads the maps of many processes stalls each of them on a lock of its own. */
bool rule_dominant_holder(struct evidence *evidence, struct insight *insight)
{
	const struct diagnosis *earlier = evidence->diagnosis;
	struct statement *statement = &insight->statement;
	struct wait_group holder, lock;
	double share;

	if (evidence->deadlock || has_diagnosis(evidence))
		return false;
	holder = evidence_keep(
		evidence_groups(evidence, CLASS_SET_LOCKS, top_groups_by_part, PART_HOLDER),
		earlier->holder);
	share = share_of(holder.time, evidence_total(evidence, CLASS_SET_LOCKS).time);
	if (!evidence_reaches(evidence, share, DOMINANT_SHARE))
		return false;
	lock = evidence_keep(
		evidence_groups(evidence, CLASS_SET_LOCKS, by_lock_of_holder, holder.id),
		earlier->lock);
	if (!lock.key)
		return false;
	insight->subject = (struct grouping_value){ GROUPING_HOLDER, holder.id };
	SAY(statement, "{} of the waiting is for locks such as ", SHARE("share", share),
	    fact_unsaid(FACT(FACT_TIME, "wait_total", holder.time)));
	phrase_awaited(statement, evidence->selection->store, lock.key, "");
	diagnosis_say_holder(statement, diagnosis_of_holder(evidence, lock.key));
	diagnosis_say_state(statement, evidence->diagnosis);
	SAY(statement, ".");
	return true;
}

static uint64_t by_cgroup_pair(const struct store *store, const struct wait_key *key,
			       uint64_t unused)
{
	(void)store, (void)unused;
	if (!wait_crosses_cgroups(key) || key->flags & WAIT_UNCERTAIN)
		return ID_OTHER;
	return hash_pair(key->cgroup, key->holder_cgroup);
}

bool rule_cgroup_stall(struct evidence *evidence, struct insight *insight)
{
	struct wait_group pair =
		evidence_groups(evidence, CLASS_SET_LOCKS, by_cgroup_pair, 0).groups[0];
	double share = share_of(pair.time, evidence_total(evidence, CLASS_SET_LOCKS).time);
	struct statement *statement = &insight->statement;

	if (!evidence_reaches(evidence, share, STALL_SHARE))
		return false;
	insight->subject = (struct grouping_value){ GROUPING_CGROUP, pair.key->cgroup };
	SAY(statement, "Cgroup {} stalls {}, which is {} of the waiting",
	    FACT(FACT_CGROUP, "holder_cgroup", pair.key->holder_cgroup),
	    FACT(FACT_CGROUP, "cgroup", pair.key->cgroup),
	    fact_unsaid(FACT(FACT_TIME, "wait_total", pair.time)), SHARE("share", share));
	if (has_diagnosis(evidence))
		*evidence->diagnosis = (struct diagnosis){ 0 };
	else
		diagnosis_say_state(statement, diagnosis_of_cgroup(evidence, pair.key));
	SAY(statement, ".");
	return true;
}

bool rule_blocked_on(struct evidence *evidence, struct insight *insight)
{
	insight->subject = phrase_blocking(&insight->statement, evidence);
	insight->repeats = evidence->told_of_blocking;
	return true;
}
