/* SPDX-License-Identifier: MIT */
/*
 * What the rules work from, and how they word an insight. Private to model/insights/.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_RULES_H
#define LOCKTOP_MODEL_INSIGHTS_RULES_H

#include "model/insights/insight.h"
#include "model/insights/wait_graph.h"
#include "model/query/table.h"

/* A group of waits. */
struct portion {
	uint64_t id, time, spin;
	const struct wait_key *key; /* one of them, or NULL for no group */
};

struct evidence {
	const struct selection *selection;
	struct portion lock; /* the one with the most waiting */
	struct wait_graph graph;
	bool calm; /* there is too little waiting for its make-up to matter */
	int err;

	/* Room for top_groups_find(). */
	ARRAY(uint64_t) ids;
	ARRAY(struct portion) portions;
	struct idmap index;
};

/* Which group a key's waits count in, or ID_OTHER for none. */
typedef uint64_t grouping(const struct store *store, const struct wait_key *key, uint64_t lock);

/* A group with less than one of this many parts of all groups' time may be overlooked. */
#define PORTION_PARTS 128

/* Fills @best with the @room groups that have the most waiting. Returns the time of all groups. */
uint64_t top_groups_find(struct evidence *evidence, grouping *group, uint64_t lock,
			 struct portion *best, size_t room);

struct rule {
	const char *name;
	enum insight_level level;
	bool when_calm;
	/* Fills in the insight and returns true, or stays silent. */
	bool (*fires)(struct evidence *evidence, struct insight *insight);
};

/* The most urgent comes first. Ends with an entry that has no name. */
extern const struct rule rules[];

/* Appends to the pattern, with one fact for each "{}". */
void insight_say(struct insight *insight, const char *pattern, const struct fact *facts,
		 size_t count);
#define SAY(insight, pattern, ...)                                          \
	insight_say(insight, pattern, (const struct fact[]){ __VA_ARGS__ }, \
		    sizeof((const struct fact[]){ __VA_ARGS__ }) / sizeof(struct fact))

#define FACT(what, label, value)                                     \
	{                                                            \
		.kind = (what), .number = (value), .name = { label } \
	}
#define SHARE(label, value)                                             \
	{                                                               \
		.kind = FACT_SHARE, .share = (value), .name = { label } \
	}
#define TEXT(label, value)                                            \
	{                                                             \
		.kind = FACT_TEXT, .text = (value), .name = { label } \
	}

/* What usually helps with the lock of this name, or NULL. */
const char *advice_for(const char *lock);

#endif
