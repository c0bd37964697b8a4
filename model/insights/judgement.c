// SPDX-License-Identifier: MIT
#include "model/insights/judgement.h"

#include <sys/param.h>

#include "model/query/cgroup_cpu.h"
#include "model/query/timeline.h"

/* Less waiting than this is calm, however short the window. */
#define NOTABLE_TIME (10 * MILLISECOND)

/* Being stuck this long is a fault by itself, but for a file or user lock it may be intended. */
#define SEVERE_AGE (10 * SECOND)

/* Severe waiting for this long is notable, however long and calm the rest of the window is. */
#define BURST_MIN (2 * SECOND)

/* Up to this many missed waits, or a tenth of those seen, still allow an all-clear. */
#define LOST_FEW 100

/* A share of all CPU time. It is high, since lock code also runs without contention. */
#define LOCK_CODE_SHARE 0.1

/* Untraced sleep is worth a word if it is this many tasks, and this many times the active time. */
#define SLEEP_TASKS 6
#define SLEEP_RATIO 4

/* A class matters if its topic does, and it has this share of the topic's waiting. */
#define CLASS_SHARE 0.2

/* Waiting must reach both: tasks that wait on average, and a share of the active time. */
struct threshold {
	double tasks, share;
};

static const struct threshold worth_noting = { 0.05, 0.01 };

static const struct topic_scale {
	class_set classes;
	struct threshold notable, severe;
	/* What makes a victim. */
	struct threshold cgroup;
	double task_share, lock_sleepers;
} scales[TOPICS] = {
	[TOPIC_LOCKS] = { CLASS_SET_LOCKS, .notable = { 0.05, 0.05 }, .severe = { 1.5, 0.3 },
			  .cgroup = { 0.25, 0.2 }, .task_share = 0.5, .lock_sleepers = 1 },
	[TOPIC_BLOCKED] = { CLASS_BIT(CLASS_BLOCKED), .notable = { 0.25, 0.2 },
			    .severe = { 4, 0.5 }, .cgroup = { 1, 0.5 }, .task_share = 0.9,
			    .lock_sleepers = 2 },
};

/* Notes @sign if @ratio, which is a figure divided by its threshold, is high enough. */
static bool test(struct judgement *judgement, unsigned int sign, double ratio)
{
	if (ratio < (judgement->earlier_signs & SIGN_BIT(sign) ? THRESHOLD_KEPT : 1))
		return false;
	judgement->signs |= SIGN_BIT(sign);
	return true;
}

/* How @time compares with @threshold. If @active is not known, the tasks alone decide. */
static double ratio_to(const struct evidence *evidence, struct threshold threshold, uint64_t time,
		       uint64_t active)
{
	double ratio = MIN(share_of(time, evidence->selection->duration) / threshold.tasks,
			   share_of(time, NOTABLE_TIME));

	return active ? MIN(ratio, share_of(time, active) / threshold.share) : ratio;
}

static bool find_cgroup_victim(struct judgement *judgement, struct evidence *evidence,
			       enum topic topic)
{
	struct topic_weight *weight = &judgement->topics[topic];
	struct top_groups top =
		evidence_groups(evidence, weight->classes, top_groups_by_part, PART_CGROUP);
	struct cgroup_cpu all = { 0 };

	evidence->err =
		evidence->err ?: cgroup_cpu_gather(&all, evidence->selection, GROUPING_NONE);
	for (size_t i = 0; i < ARRAY_SIZE(top.groups) && top.groups[i].key; i++) {
		const struct wait_group *group = &top.groups[i];

		array_for_each(cpu, &all.cgroups) {
			uint64_t active =
				MAX(cpu->usage.time, group->spin) + group->time - group->spin;

			if (!weight->victim.group.key && cpu->key.cgroup == group->id &&
			    !cpu->partial && cpu->usage.known & USAGE_TIME &&
			    test(judgement, SIGN_VICTIM + topic,
				 ratio_to(evidence, scales[topic].cgroup, group->time, active)))
				weight->victim = (struct victim){ PART_CGROUP, *group,
								  share_of(group->time, active) };
		}
	}
	cgroup_cpu_free(&all);
	return weight->victim.group.key;
}

/* Tries the task or lock with the most waiting. On many CPUs, a lock's spinners add up unfelt. */
static bool find_victim(struct judgement *judgement, struct evidence *evidence, enum topic topic,
			enum key_part part, double tasks)
{
	struct topic_weight *weight = &judgement->topics[topic];
	struct wait_group top =
		evidence_groups(evidence, weight->classes, top_groups_by_part, part).groups[0];
	uint64_t time = part == PART_LOCK ? top.time - top.spin : top.time;

	if (!test(judgement, SIGN_VICTIM + topic,
		  ratio_to(evidence, (struct threshold){ .tasks = tasks }, time, 0)))
		return false;
	weight->victim =
		(struct victim){ part, top, share_of(time, evidence->selection->duration) };
	return true;
}

static void weigh_topic(struct judgement *judgement, struct evidence *evidence, enum topic topic)
{
	const struct topic_scale *scale = &scales[topic];
	struct topic_weight *weight = &judgement->topics[topic];
	uint64_t time = evidence_total(evidence, scale->classes).time, active = evidence->active;

	*weight = (struct topic_weight){ .classes = scale->classes & evidence->classes,
					 .time = time,
					 .tasks = share_of(time, evidence->selection->duration),
					 .share = share_of(time, active) };
	if (test(judgement, SIGN_NOTABLE + topic, ratio_to(evidence, scale->notable, time, active)))
		weight->level = test(judgement, SIGN_SEVERE + topic,
				     ratio_to(evidence, scale->severe, time, active)) ?
					VERDICT_SEVERE :
					VERDICT_NOTABLE;
	else if (weight->tasks >= scale->notable.tasks &&
		 (find_cgroup_victim(judgement, evidence, topic) ||
		  find_victim(judgement, evidence, topic, PART_TASK, scale->task_share) ||
		  find_victim(judgement, evidence, topic, PART_LOCK, scale->lock_sleepers)))
		weight->level = VERDICT_NOTABLE;
	judgement->level = MAX(judgement->level, weight->level);
}

/* The waiting for @classes in @interval if it is severe beside the usual activity, or else 0. */
static uint64_t severe_time_in(const struct evidence *evidence, const struct interval *interval,
			       class_set classes)
{
	const struct threshold severe = scales[TOPIC_LOCKS].severe;
	double usual = share_of(evidence->active, evidence->selection->duration), tasks;

	/* The totals cost less than the selection, and rule out most intervals. */
	if (timeline_waiters(interval, NULL, classes) < severe.tasks)
		return 0;
	tasks = timeline_waiters(interval, evidence->selection, classes);
	return tasks >= severe.tasks && tasks >= severe.share * (usual + tasks) ?
		       (uint64_t)(tasks * (double)(interval->end - interval->start)) :
		       0;
}

/* Finds the burst with the most waiting, if locks are calm on average. */
static void find_burst(struct judgement *judgement, const struct evidence *evidence)
{
	const struct topic_weight *locks = &judgement->topics[TOPIC_LOCKS];
	const struct selection *selection = evidence->selection;
	struct burst burst = { 0 };

	if (locks->level || !locks->classes)
		return;
	for (const struct interval *interval = selection->first; interval <= selection->last;
	     interval++) {
		uint64_t time = severe_time_in(evidence, interval, locks->classes),
			 length = interval->end - interval->start;

		if (!time || !burst.time || interval->start > interval[-1].end)
			burst = (struct burst){ .wall = interval->wall - length };
		burst.duration += length;
		burst.time += time;
		if (burst.duration >= BURST_MIN && burst.time > judgement->burst.time)
			judgement->burst = burst;
	}
	if (!judgement->burst.time)
		return;
	judgement->level = MAX(judgement->level, VERDICT_NOTABLE);
	for_each_class(class, locks->classes)
		if (share_of(selection->totals[class].tally.time, judgement->burst.time) >=
		    CLASS_SHARE)
			judgement->noted |= CLASS_BIT(class);
}

static void weigh_class(struct judgement *judgement, const struct evidence *evidence,
			enum wait_class class)
{
	const struct topic_weight *weight =
		&judgement->topics[class == CLASS_BLOCKED ? TOPIC_BLOCKED : TOPIC_LOCKS];
	const struct wait_key *victim = weight->victim.group.key;
	struct tally total = evidence_total(evidence, CLASS_BIT(class));

	if ((victim && wait_key_class(victim) == class) ||
	    (weight->level && test(judgement, SIGN_MATTERS + class,
				   share_of(total.time, weight->time) / CLASS_SHARE)))
		judgement->matter |= CLASS_BIT(class);
	if (test(judgement, SIGN_NOTED + class,
		 ratio_to(evidence, worth_noting, total.time, evidence->active)) ||
	    total.max >= evidence->stuck_age)
		judgement->noted |= CLASS_BIT(class);
}

/* These signs only choose the words, which must not change back and forth either. */
static void weigh_words(struct judgement *judgement)
{
	const struct topic_weight *locks = &judgement->topics[TOPIC_LOCKS];
	uint64_t blocked = judgement->topics[TOPIC_BLOCKED].time;

	test(judgement, SIGN_QUEUE, locks->tasks);
	test(judgement, SIGN_ALARMING_SHARE, locks->share / scales[TOPIC_LOCKS].notable.share);
	test(judgement, SIGN_MORE_BLOCKED, share_of(blocked, locks->time + 1));
}

static bool is_stuck_for_long(const struct evidence *evidence)
{
	return evidence->selection->totals[CLASS_KERNEL].oldest >= SEVERE_AGE ||
	       (evidence->blocked.oldest && evidence->blocked.oldest->age >= SEVERE_AGE);
}

uint64_t judgement_few_lost(uint64_t seen)
{
	return MAX(LOST_FEW, seen / 10);
}

void judgement_make(struct judgement *judgement, struct evidence *evidence, uint32_t earlier_signs)
{
	const struct selection *selection = evidence->selection;
	struct tally total = evidence_total(evidence, CLASS_SET_ALL);

	*judgement = (struct judgement){ .earlier_signs = earlier_signs };
	for (enum topic topic = 0; topic < TOPICS; topic++)
		weigh_topic(judgement, evidence, topic);
	for_each_class(class, CLASS_SET_ALL)
		weigh_class(judgement, evidence, class);
	find_burst(judgement, evidence);
	weigh_words(judgement);
	judgement->noted |= judgement->matter;
	if (evidence->deadlocked)
		judgement->noted |= CLASS_BIT(wait_key_class(&evidence->deadlocked->key));
	if (evidence->abandoned.count)
		judgement->noted |= CLASS_BIT(CLASS_USER);

	if (total.max >= evidence->stuck_age || evidence->blocked.count)
		judgement->signs |= SIGN_BIT(SIGN_STUCK);
	test(judgement, SIGN_LOST,
	     share_of(selection->lost.waits, judgement_few_lost(total.count) + 1));
	test(judgement, SIGN_UNTRACED_SPIN,
	     evidence_share_of_cpus(evidence, evidence->untraced_spin) / LOCK_CODE_SHARE);
	test(judgement, SIGN_UNTRACED_LOCK_SPIN,
	     ratio_to(evidence, scales[TOPIC_LOCKS].notable, evidence->spun_on.spin,
		      evidence->active));
	test(judgement, SIGN_UNTRACED_SLEEP,
	     MIN(share_of(evidence->untraced_sleep, selection->duration) / SLEEP_TASKS,
		 share_of(evidence->untraced_sleep, evidence->active) / SLEEP_RATIO));

	/* What cannot be judged is not calm either. */
	if (evidence->deadlock || evidence->abandoned.count || evidence->frozen.count ||
	    is_stuck_for_long(evidence))
		judgement->level = VERDICT_SEVERE;
	else if (!evidence->classes ||
		 judgement->signs &
			 (SIGN_BIT(SIGN_STUCK) | SIGN_BIT(SIGN_LOST) |
			  SIGN_BIT(SIGN_UNTRACED_SPIN) | SIGN_BIT(SIGN_UNTRACED_LOCK_SPIN)))
		judgement->level = MAX(judgement->level, VERDICT_NOTABLE);
}
