/* SPDX-License-Identifier: MIT */
/*
 * A statement is a pattern with facts to fill in, so that it can be shown as words or as numbers.
 * Its facts may point into the store. A zeroed statement is empty.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_STATEMENT_H
#define LOCKTOP_MODEL_INSIGHTS_STATEMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define STATEMENT_FACTS_MAX 20

enum fact_kind {
	FACT_COUNT,
	FACT_ID, /* a number that is never abbreviated */
	FACT_TIME,
	FACT_MOMENT, /* on the wall clock, since the epoch */
	FACT_SHARE,
	FACT_AVERAGE, /* a number of tasks, with a fraction */
	FACT_TEXT,
	FACT_CGROUP_PATH,
	FACT_THAW_COMMAND, /* the text is a mount point for which thaw_command() succeeds */
	/* For these kinds the number is an id, which may be a fixed id or have no name. */
	FACT_LOCK,
	FACT_TASK,
	FACT_CGROUP,
	FACT_CALLER, /* the first frame of a stack */
};

struct fact {
	enum fact_kind kind;
	bool unsaid; /* it has no "{}", and is only for programs */
	union {
		uint64_t number;
		double share; /* or the average */
		const char *text;
	};
	char name[24];
};

#define STATEMENT_MEMBERS                                        \
	char pattern[768]; /* with "{}" for each fact in turn */ \
	struct fact facts[STATEMENT_FACTS_MAX];                  \
	size_t fact_count

struct statement {
	STATEMENT_MEMBERS;
};

#define FACT(what, label, value) \
	((struct fact){ .kind = (what), .number = (value), .name = { label } })
#define SHARE(label, value) \
	((struct fact){ .kind = FACT_SHARE, .share = (value), .name = { label } })
#define AVERAGE(label, value) \
	((struct fact){ .kind = FACT_AVERAGE, .share = (value), .name = { label } })
#define TEXT(label, value) ((struct fact){ .kind = FACT_TEXT, .text = (value), .name = { label } })

static inline struct fact fact_unsaid(struct fact fact)
{
	fact.unsaid = true;
	return fact;
}

/* Appends to the pattern, with one fact for each "{}". */
#define SAY(statement, pattern, ...)                                                 \
	statement_append(                                                            \
		statement, pattern, (const struct fact[]){ { 0 }, __VA_ARGS__ } + 1, \
		sizeof((const struct fact[]){ { 0 }, __VA_ARGS__ }) / sizeof(struct fact) - 1)

void statement_append(struct statement *statement, const char *pattern, const struct fact *facts,
		      size_t count);

#endif
