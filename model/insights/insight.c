// SPDX-License-Identifier: MIT
#include "model/insights/insight.h"

#include "model/insights/judgement.h"
#include "model/insights/rules.h"

#define ALWAYS 0

/* The most urgent rule comes first, but see rule_at(). */
static const struct rule {
	const char *name;
	enum insight_level level;
	class_set classes; /* one of these must matter, unless this is ALWAYS */
	rule_fn *fires;
} rules[] = {
	{ "deadlock", INSIGHT_ALARM, ALWAYS, rule_deadlock },
	{ "dead_owner", INSIGHT_ALARM, ALWAYS, rule_dead_owner },
	{ "frozen_file_system", INSIGHT_ALARM, ALWAYS, rule_frozen_file_system },
	{ "stuck_task", INSIGHT_ALARM, ALWAYS, rule_stuck_task },
	{ "blocked_tasks", INSIGHT_WARNING, ALWAYS, rule_blocked_tasks },
	{ "dominant_file_lock", INSIGHT_WARNING, CLASS_BIT(CLASS_FILE), rule_dominant_file_lock },
	{ "dominant_lock", INSIGHT_WARNING, CLASS_BIT(CLASS_KERNEL), rule_dominant_lock },
	{ "dominant_user_lock", INSIGHT_WARNING, CLASS_BIT(CLASS_USER), rule_dominant_user_lock },
	{ "dominant_holder", INSIGHT_WARNING, CLASS_SET_LOCKS, rule_dominant_holder },
	{ "cgroup_stall", INSIGHT_WARNING, CLASS_SET_LOCKS, rule_cgroup_stall },
	{ "blocked_on", INSIGHT_WARNING, CLASS_BIT(CLASS_BLOCKED), rule_blocked_on },
	{ "past_stall", INSIGHT_WARNING, ALWAYS, rule_past_stall },
	{ "slow_holder", INSIGHT_NOTE, ALWAYS, rule_slow_holder },
	{ "untraced_lock_spinning", INSIGHT_NOTE, ALWAYS, rule_untraced_lock_spinning },
	{ "across_sockets", INSIGHT_NOTE, CLASS_BIT(CLASS_KERNEL), rule_across_sockets },
	{ "shared_line", INSIGHT_NOTE, CLASS_BIT(CLASS_KERNEL), rule_shared_line },
	{ "known_lock", INSIGHT_NOTE, CLASS_BIT(CLASS_KERNEL), rule_known_lock },
	{ "known_user_lock", INSIGHT_NOTE, CLASS_BIT(CLASS_USER), rule_known_user_lock },
	{ "untraced_spinning", INSIGHT_NOTE, ALWAYS, rule_untraced_spinning },
	{ "no_problem", INSIGHT_CALM, ALWAYS, rule_no_problem },
};

_Static_assert(ARRAY_SIZE(rules) <= INSIGHTS_MAX, "there is no room for every rule's insight");

/* Puts @insight after those of its kind, so that the ones that repeat the verdict come last. */
static void add_insight(struct insights *insights, const struct insight *insight)
{
	size_t at = insight->repeats ? insights->total : insights->count++;

	memmove(&insights->items[at + 1], &insights->items[at],
		(insights->total++ - at) * sizeof(*insight));
	insights->items[at] = *insight;
}

static bool is_of_dominant_lock(const struct rule *rule)
{
	return rule->fires == rule_dominant_file_lock || rule->fires == rule_dominant_lock ||
	       rule->fires == rule_dominant_user_lock;
}

/* The rules on dominant locks trade places, so that the one for the @leading class comes first. */
static const struct rule *rule_at(size_t position, enum wait_class leading)
{
	const struct rule *rule = &rules[position], *first = rules, *chosen;

	while (!is_of_dominant_lock(first))
		first++;
	for (chosen = first; chosen->classes != CLASS_BIT(leading);)
		chosen++;
	return rule == first ? chosen : rule == chosen ? first : rule;
}

/* The class of locks with the most waiting, unless the @earlier one has nearly as much. */
static enum wait_class find_leading(const struct selection *selection, enum wait_class earlier)
{
	enum wait_class leading = earlier;
	double most = (double)selection->totals[earlier].tally.time / THRESHOLD_KEPT;

	for_each_class(class, CLASS_SET_LOCKS) {
		if ((double)selection->totals[class].tally.time > most) {
			most = (double)selection->totals[class].tally.time;
			leading = class;
		}
	}
	return leading;
}

static void apply_rules(struct insights *insights, struct evidence *evidence, uint32_t earlier)
{
	evidence->diagnoses = insights->diagnoses;
	for (size_t i = 0; !evidence->err && i < ARRAY_SIZE(rules); i++) {
		const struct rule *rule = rule_at(i, insights->leading);
		struct insight insight = { .rule = rule->name,
					   .level = rule->level,
					   .classes = rule->classes };

		evidence->diagnosis = &insights->diagnoses[i];
		evidence->leeway = earlier & 1U << i ? THRESHOLD_KEPT : 1;
		if ((rule->classes == ALWAYS || rule->classes & evidence->matter) &&
		    rule->fires(evidence, &insight)) {
			add_insight(insights, &insight);
			insights->fired |= 1U << i;
		} else {
			*evidence->diagnosis = (struct diagnosis){ 0 };
		}
	}
}

int insights_find(struct insights *insights, const struct selection *selection)
{
	bool follows = selection->last && insights->end >= selection->first->start &&
		       insights->end <= selection->last->end;
	uint32_t signs = follows ? insights->verdict.signs : 0,
		 fired = follows ? insights->fired : 0;
	struct diagnosis diagnoses[INSIGHTS_MAX] = { 0 };
	struct blocking blocking = follows ? insights->blocking : (struct blocking){ 0 };
	enum wait_class leading = find_leading(selection, follows ? insights->leading : CLASS_FILE);
	struct evidence evidence;

	if (follows)
		memcpy(diagnoses, insights->diagnoses, sizeof(diagnoses));
	*insights = (struct insights){ .blocking = blocking, .leading = leading };
	if (!selection->last || !selection->duration) {
		SAY(&insights->verdict.headline, "Nothing has been measured yet.");
		return 0;
	}
	insights->end = selection->last->end;
	memcpy(insights->diagnoses, diagnoses, sizeof(diagnoses));
	evidence_gather(&evidence, selection, signs & SIGN_BIT(SIGN_STUCK));
	evidence.blocking = &insights->blocking;
	verdict_find(&insights->verdict, &evidence, signs);
	apply_rules(insights, &evidence, fired);
	evidence_free(&evidence);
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
