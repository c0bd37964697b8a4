// SPDX-License-Identifier: MIT
#include "model/insights/evidence.h"

#include <sys/param.h>

#define STUCK_AGE (2 * SECOND)

/* Some programs hand a locked mutex to another thread, which then unlocks it. */
#define ABANDONED_AGE (500 * MILLISECOND)

/* Fewer profiler samples than this in lock code could be chance. */
#define LOCK_CODE_SAMPLES 5

/* The shares from which the words of enum extent apply. "Mostly" is never said of less than half.
 */
#define MOSTLY 0.5
#define WHOLLY 0.9
#define EXTENT_LEEWAY 0.1

struct tally evidence_total(const struct evidence *evidence, class_set classes)
{
	struct tally total = { 0 };

	for_each_class(class, classes)
		tally_merge(&total, &evidence->selection->totals[class].tally);
	if (classes & CLASS_BIT(CLASS_BLOCKED))
		total.time -= evidence->weightless;
	return total;
}

struct top_groups evidence_groups(struct evidence *evidence, class_set classes,
				  group_id_fn *group_id, uint64_t argument)
{
	struct top_groups top;
	int err = top_groups_find(&top, evidence->selection, classes, group_id, argument);

	evidence->err = evidence->err ?: err;
	return top;
}

enum extent evidence_extent(double share, enum extent earlier)
{
	if (share >= WHOLLY - (earlier == EXTENT_WHOLLY ? EXTENT_LEEWAY : 0))
		return EXTENT_WHOLLY;
	return share > MOSTLY + (earlier == EXTENT_PARTLY ? EXTENT_LEEWAY : 0) ? EXTENT_MOSTLY :
										 EXTENT_PARTLY;
}

struct wait_group evidence_keep(struct top_groups top, uint64_t earlier)
{
	for (size_t i = 1; i < ARRAY_SIZE(top.groups); i++)
		if (top.groups[i].id == earlier &&
		    share_of(top.groups[i].time, top.groups[0].time) >= THRESHOLD_KEPT)
			return top.groups[i];
	return top.groups[0];
}

double evidence_share_of_cpus(const struct evidence *evidence, uint64_t time)
{
	const struct selection *selection = evidence->selection;

	return share_of(time, selection->duration * selection->store->machine.online_cpus);
}

static bool is_frozen(const struct evidence *evidence, const struct wait_key *key)
{
	const struct name *lock = grouping_name(evidence->selection->store, key, GROUPING_LOCK);

	return lock && lock->text && !strcmp(lock->text, FROZEN_FILE_SYSTEM);
}

/* Scales @spent to the window. Returns false if too little of the window was watched. */
static bool scale(const struct selection *selection, struct time_spent spent, uint64_t *time)
{
	double scaled = share_of(spent.time, spent.span) * (double)selection->duration;

	if (spent.span <= selection->duration / 2 || scaled >= (double)INT64_MAX)
		return false;
	*time = (uint64_t)scaled;
	return true;
}

static void find_activity(struct evidence *evidence)
{
	const struct selection *selection = evidence->selection;
	const struct filter *filter = selection->filter;
	struct tally total = evidence_total(evidence, CLASS_SET_ALL);
	struct activity activity = { 0 };
	uint64_t cpu, asleep;

	for (const struct interval *interval = selection->first; interval <= selection->last;
	     interval++)
		activity_merge(&activity, &interval->activity);
	if (evidence->classes & CLASS_BIT(CLASS_USER))
		evidence->unseen = activity.unseen;
	/* The activity is that of the scope that was traced, which a replay may have narrowed. */
	if (evidence->hides_waits ||
	    (filter && !filter->scope_applied && filter_limits_tracing(filter)))
		return;
	if (!scale(selection, activity.cpu, &cpu))
		return;
	/* The kernel may count CPU time in ticks, and so miss short spins. */
	evidence->active = (MAX(cpu, total.spin) + tally_sleep(&total)) ?: 1;
	if (scale(selection, activity.asleep, &asleep))
		evidence->untraced_sleep =
			time_increase(tally_sleep(&selection->total.tally), asleep);
}

static bool is_beyond_chance(const struct selection *selection, uint64_t sampled_time)
{
	return sampled_time / LOCK_CODE_SAMPLES >=
	       SECOND / (selection->store->machine.frequency ?: 1);
}

static void find_untraced_spin(struct evidence *evidence)
{
	const struct selection *selection = evidence->selection;
	uint64_t time = 0;

	/* The profiler samples the whole machine. */
	if (selection->filtered || !(evidence->classes & CLASS_BIT(CLASS_KERNEL)))
		return;
	for (const struct interval *interval = selection->first; interval <= selection->last;
	     interval++)
		array_for_each(spot, &interval->hot)
			time += spot->in_lock ? spot->time : 0;
	if (time / 2 >= selection->totals[CLASS_KERNEL].tally.spin &&
	    is_beyond_chance(selection, time))
		evidence->untraced_spin = time;
}

/* Adds up the profiler's samples by the lock that they were spinning on. */
static int sum_spins(hotspots *sums, const struct selection *selection)
{
	hotspots spins = { 0 };
	int err = 0;

	for (const struct interval *interval = selection->first; interval <= selection->last;
	     interval++)
		array_for_each(spot, &interval->hot)
			if (!err && spot->lock != ID_NONE)
				err = array_push(&spins, ((struct hotspot){ .time = spot->time,
									    .lock = spot->lock }));
	err = err ?: hotspots_merge(sums, &spins);
	array_free(&spins);
	return err;
}

static void find_spun_on(struct evidence *evidence)
{
	struct wait_group lock = { 0 };
	hotspots sums = { 0 };

	evidence->err = evidence->err ?: sum_spins(&sums, evidence->selection);
	array_for_each(sum, &sums)
		if (sum->time > lock.spin)
			lock = (struct wait_group){ .id = sum->lock, .spin = sum->time };
	array_free(&sums);
	if (id_is_fixed(lock.id) || !is_beyond_chance(evidence->selection, lock.spin))
		return;
	array_for_each(item, &evidence->selection->items) {
		if (item->key->lock == lock.id) {
			lock.key = item->key;
			lock.time += item->figures.tally.time;
		}
	}
	if (lock.key)
		evidence->spun_on = lock;
}

static bool is_selected(const struct selection *selection, const struct open_wait *wait)
{
	return selection->item_of_open.items[wait - selection->last->open.items] != IDMAP_NONE;
}

static void count_stuck(struct stuck_waits *stuck, const struct open_wait *wait)
{
	stuck->count++;
	if (!stuck->oldest || wait->age > stuck->oldest->age)
		stuck->oldest = wait;
}

/* A blocked task counts if it is in scope, even where the query has no use for its class. */
static bool is_of_interest(const struct evidence *evidence, const struct open_wait *wait)
{
	const struct selection *selection = evidence->selection;
	/* filter_accepts() notes its matches, so it gets a copy. */
	struct filter scope = selection->filter ? *selection->filter : (struct filter){ 0 };

	return is_selected(selection, wait) ||
	       (!evidence->hides_waits && filter_accepts(&scope, selection->store, &wait->key));
}

static void find_stuck(struct evidence *evidence)
{
	array_for_each(wait, &evidence->selection->last->open) {
		bool stuck = wait->age >= evidence->stuck_age;

		if (wait->key.flags & WAIT_LOCK_UNKNOWN ||
		    wait_key_class(&wait->key) == CLASS_BLOCKED) {
			if (stuck && is_of_interest(evidence, wait))
				count_stuck(&evidence->blocked, wait);
		} else if (is_selected(evidence->selection, wait)) {
			if (is_frozen(evidence, &wait->key))
				count_stuck(&evidence->frozen, wait);
			else if (stuck)
				count_stuck(&evidence->on_locks, wait);
			if (wait->holder_gone && wait->age >= ABANDONED_AGE)
				count_stuck(&evidence->abandoned, wait);
		}
	}
}

static void find_deadlock(struct evidence *evidence)
{
	array_for_each(cycle, &evidence->graph.deadlocks) {
		for (size_t i = 0; i < cycle->count; i++) {
			if (is_selected(evidence->selection, cycle->waits[i])) {
				evidence->deadlock = cycle;
				evidence->deadlocked = cycle->waits[i];
				return;
			}
		}
	}
}

void evidence_gather(struct evidence *evidence, const struct selection *selection, bool was_stuck)
{
	const struct filter *filter = selection->filter;

	*evidence = (struct evidence){
		.selection = selection,
		.classes = selection->classes & selection->store->machine.classes,
		.hides_waits =
			filter && (filter->types || filter->locks.count || filter->functions.count),
		.stuck_age = was_stuck ? (uint64_t)(STUCK_AGE * THRESHOLD_KEPT) : STUCK_AGE,
		.leeway = 1,
	};
	array_for_each(item, &selection->items)
		evidence->weightless += wait_has_weight(item->key) ? 0 : item->figures.tally.time;
	find_activity(evidence);
	find_untraced_spin(evidence);
	find_stuck(evidence);
	evidence->graph.classes = selection->classes;
	evidence->err = wait_graph_build(&evidence->graph, selection->last);
	find_deadlock(evidence);
	find_spun_on(evidence);
}

void evidence_free(struct evidence *evidence)
{
	wait_graph_free(&evidence->graph);
}
