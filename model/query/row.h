/* SPDX-License-Identifier: MIT */
/*
 * One line of a table: the waits that have the same value of a grouping, and the fields that
 * measure them. Rows belong to their table, point into the store, and are used on the main thread.
 */
#ifndef LOCKTOP_MODEL_QUERY_ROW_H
#define LOCKTOP_MODEL_QUERY_ROW_H

#include "model/base/hash.h"
#include "model/query/holding.h"

#define ROW_NONE IDMAP_NONE

enum row_kind {
	ROW_NORMAL,
	ROW_OTHER, /* waits that lost detail; the row may still have a partial name */
	ROW_NO_STACK,
	ROW_IRQ,
	ROW_SOFTIRQ,
	ROW_READERS,
	ROW_UNKNOWN,
	ROW_BLOCKED, /* waits with WAIT_LOCK_UNKNOWN, which no total includes */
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
	FIELD_CHANGE, /* up or down, in nanoseconds a second */
};

#define SHARE_WHOLE 1000000

/*
 * The CPU time that a cgroup and its descendants used in the window. In a split table, it covers
 * one CPU, node or socket.
 */
struct row_cpu {
	struct usage usage;
	uint64_t spin;	     /* of the selected waits in all those cgroups */
	bool partial;	     /* the readings cover only part of the window */
	struct wait_key key; /* for a row that has no waits */
	uint64_t split_id;
};

enum change_kind {
	CHANGE_UNKNOWN, /* there is no baseline, or it did not trace the row's class */
	CHANGE_MATCHED,
	CHANGE_NEW,
	CHANGE_VANISHED, /* only the baseline has the row, so its figures are 0 */
};

/* A row against the baseline, in the classes that both sides traced. */
struct row_change {
	enum change_kind kind;
	/* Rows that the baseline cannot tell apart divide its figures, as they do their own. */
	bool shared;
	bool sampled; /* the baseline's figures come from a sample of its spins */
	struct tally before;
	double rate_before, rate; /* in seconds of waiting a second */
};

struct row {
	const struct store
		*store; /* of its key and name: the baseline's, if the row has vanished */
	struct grouping_value value; /* a drill-down step that selects this row's waits */
	uint64_t split_id;	     /* the CPU, node or socket, if the table is split */
	const struct wait_key *key;  /* the row's key with the most waiting */
	const struct name *name;     /* that key's name for this grouping, or NULL */
	/* Only the flags that are relevant to this grouping are set. */
	struct figures figures;
	struct histogram lengths;      /* empty until table_fill_histograms() */
	const struct row_cpu *cpu;     /* of a cgroup, or NULL */
	const struct holding *holding; /* of a lock or a holder, or NULL */
	uint64_t key_time;	       /* the waiting time of key */
	enum row_kind kind;
	struct row_change change;

	/* The position of the row in a tree. */
	uint32_t parent, children;
	uint16_t depth;
	/*
	 * For GROUPING_SUBTREE, the row's path is name->text up to path_end, and its parent's path
	 * ends at path_start.
	 */
	uint16_t path_start, path_end;
	bool expanded, last_child;
	bool has_lengths;
};

typedef ARRAY(struct row) row_array;
typedef ARRAY(uint32_t) row_indexes;

/* Returns false where the row has no such value. */
bool row_value(const struct row *row, enum field field, uint64_t *value);

/* Whether any text or number that identifies the row contains @needle, ignoring case. */
bool row_contains(const struct row *row, const char *needle);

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

static inline bool row_has_vanished(const struct row *row)
{
	return row->change.kind == CHANGE_VANISHED;
}

/* In seconds of waiting a second; negative if the row got better. */
static inline double row_change(const struct row *row)
{
	return row->change.rate - row->change.rate_before;
}

/* True if the row merges tasks or locks that have the same name and have lost their identity. */
static inline bool row_is_partial(const struct row *row)
{
	return row->kind == ROW_OTHER && row->name;
}

/*
 * A file lock or a blocked wait is known by its object, and by an address only for lack of one. A
 * user lock's address is one in the process that is its object.
 */
static inline bool row_has_address(const struct row *row)
{
	if (!row->name || row->name->partial || row->children || row_has_vanished(row))
		return false;
	return wait_key_class(row->key) == CLASS_KERNEL ||
	       (row->name->address && (!row->name->object || wait_key_names_lock(row->key)));
}

static inline bool field_needs_lengths(enum field field)
{
	return field == FIELD_P50 || field == FIELD_P99;
}

#endif
