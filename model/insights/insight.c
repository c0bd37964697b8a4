// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "model/insights/rules.h"

/* Below both of these, kernel locks are not worth looking into. */
#define CALM_SPIN_SHARE 0.01 /* of all CPUs */
#define CALM_SPINNERS 0.25   /* on average */
#define CALM_SLEEPERS 0.02

void insight_say(struct insight *insight, const char *pattern, const struct fact *facts,
		 size_t count)
{
	size_t used = strlen(insight->pattern);

	if (insight->fact_count + count > INSIGHT_FACTS_MAX)
		return;
	snprintf(insight->pattern + used, sizeof(insight->pattern) - used, "%s", pattern);
	for (size_t i = 0; i < count; i++)
		insight->facts[insight->fact_count++] = facts[i];
}

static bool is_calm(const struct selection *selection)
{
	const struct tally *total = &selection->totals[CLASS_KERNEL].tally;
	double duration = (double)selection->duration, spin = (double)total->spin;

	return spin < duration * CALM_SPIN_SHARE * selection->store->machine.online_cpus &&
	       spin < duration * CALM_SPINNERS &&
	       (double)(total->time - total->spin) < duration * CALM_SLEEPERS;
}

static uint64_t by_lock(const struct store *store, const struct wait_key *key, uint64_t lock)
{
	(void)store, (void)lock;
	return id_is_fixed(key->lock) || wait_key_is_partial(key, PART_LOCK) ? ID_OTHER : key->lock;
}

int insights_find(struct insights *insights, const struct selection *selection)
{
	struct evidence evidence = { .selection = selection };

	insights->count = 0;
	if (!selection->last || !selection->duration)
		return 0;
	evidence.calm = is_calm(selection);
	evidence.err = wait_graph_build(&evidence.graph, selection->last);
	if (!evidence.err && !evidence.calm)
		top_groups_find(&evidence, by_lock, ID_NONE, &evidence.lock, 1);
	for (const struct rule *rule = rules;
	     !evidence.err && rule->name && insights->count < INSIGHTS_MAX; rule++) {
		struct insight *insight = &insights->items[insights->count];

		*insight = (struct insight){ .rule = rule->name, .level = rule->level };
		if ((rule->when_calm || !evidence.calm) && rule->fires(&evidence, insight))
			insights->count++;
	}
	array_free(&evidence.ids);
	array_free(&evidence.portions);
	idmap_free(&evidence.index);
	wait_graph_free(&evidence.graph);
	return evidence.err;
}

const char *insight_level_name(enum insight_level level)
{
	static const char *const names[] = { [INSIGHT_CALM] = "calm",
					     [INSIGHT_NOTE] = "note",
					     [INSIGHT_WARNING] = "warning",
					     [INSIGHT_ALARM] = "alarm" };

	return names[level];
}
