/* SPDX-License-Identifier: MIT */
/*
 * One line of a table: the waits that share a grouping's value, and the fields that measure them.
 */
#ifndef LOCKTOP_MODEL_QUERY_ROW_H
#define LOCKTOP_MODEL_QUERY_ROW_H

#include "model/base/hash.h"
#include "model/query/selection.h"

#define ROW_NONE IDMAP_NONE

enum row_kind {
	ROW_NORMAL,
	ROW_OTHER, /* it may still have a partial name */
	ROW_NO_STACK,
	ROW_IRQ,
	ROW_SOFTIRQ,
	ROW_READERS,
	ROW_UNKNOWN,
	ROW_BLOCKED, /* unproven waits, which are outside the totals */
};

enum field {
	FIELD_CONTENDED,
	FIELD_WAIT_TOTAL,
	FIELD_WAIT_MAX,
	FIELD_WAIT_MIN,
	FIELD_AVG_WAIT,
	FIELD_SPIN_TOTAL,
	FIELD_SLEEP_TOTAL,
	FIELD_WAITING,
	FIELD_P50,
	FIELD_P99,
	FIELD_CPU_TOTAL,
	FIELD_SPIN_SHARE, /* in parts of SHARE_WHOLE */
	FIELD_CYCLES,
};

#define SHARE_WHOLE 1000000

/* What a cgroup and its descendants used in the window, in one place if the table is split. */
struct row_cpu {
	struct usage usage;
	uint64_t spin;	     /* of the selected waits in all those cgroups */
	bool partial;	     /* the readings cover only part of the window */
	struct wait_key key; /* for a row that has no waits */
	uint64_t split_id;
};

struct row {
	struct grouping_value value; /* a drill-down step that selects this row's waits */
	uint64_t split_id;	     /* the value of the grouping that the table is split by */
	const struct wait_key *key;  /* the one with the most waiting */
	const struct name *name;     /* of what that key has for this grouping, or NULL */
	/* Its flags are those that qualify this row's figures, in this table. */
	struct figures figures;
	struct histogram lengths;  /* empty until table_fill_histograms() */
	const struct row_cpu *cpu; /* of a cgroup, or NULL */
	uint64_t key_time;
	enum row_kind kind;

	/* In a tree. */
	uint32_t parent, children;
	uint16_t depth;
	/* A row of GROUPING_SUBTREE is the path name->text up to path_end; its parent shows up to
	 * path_start. */
	uint16_t path_start, path_end;
	bool expanded, last_child;
	bool has_lengths;
};

typedef ARRAY(struct row) row_array;
typedef ARRAY(uint32_t) row_indexes;

/* Returns false where the row has no such value. */
bool row_value(const struct row *row, enum field field, uint64_t *value);

/* Whether any text or number that identifies the row contains @needle, ignoring case. */
bool row_contains(const struct row *row, const struct store *store, const char *needle);

/* The name of a kind in reports, as in "no_stack". */
const char *row_kind_name(enum row_kind kind);

/* What a row that is not ROW_NORMAL shows for a name, as in "(no stack)". */
const char *row_kind_label(enum row_kind kind);

enum row_kind row_kind_of(const struct store *store, const struct wait_key *key,
			  enum grouping grouping);

/* An id that stays with the row from one refresh to the next. */
static inline uint64_t row_identity(const struct row *row)
{
	return hash_add(hash_pair(row->value.id, row->split_id),
			(uint64_t)row->value.grouping << 1 | (row->kind == ROW_BLOCKED));
}

/* Whether the row gathers tasks or locks of one name that can no longer be told apart. */
static inline bool row_is_partial(const struct row *row)
{
	return row->kind == ROW_OTHER && row->name;
}

static inline bool field_needs_lengths(enum field field)
{
	return field == FIELD_P50 || field == FIELD_P99;
}

#endif
