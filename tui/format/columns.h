/* SPDX-License-Identifier: MIT */
/*
 * The table of columns, which the screen, the option parser and every report use. The functions
 * keep no state, and write into the caller's buffers.
 */
#ifndef LOCKTOP_TUI_FORMAT_COLUMNS_H
#define LOCKTOP_TUI_FORMAT_COLUMNS_H

#include "model/query/table.h"
#include "tui/format/text.h"

enum column_id {
	COLUMN_END, /* ends a list of columns */
	COLUMN_CONTENDED,
	COLUMN_WAIT_TOTAL,
	COLUMN_WAIT_MAX,
	COLUMN_WAIT_MIN,
	COLUMN_AVG_WAIT,
	COLUMN_SPIN_TOTAL,
	COLUMN_SLEEP_TOTAL,
	COLUMN_WAITING,
	COLUMN_P50,
	COLUMN_P99,
	COLUMN_CPU_TOTAL,
	COLUMN_SPIN_SHARE,
	COLUMN_CYCLES,
	COLUMN_CHANGE,
	COLUMN_BEFORE,
	COLUMN_RATE,
	COLUMN_SHARE,
	COLUMN_CLASS,
	COLUMN_POLLED,
	COLUMN_TYPE,
	COLUMN_CALLER,
	COLUMN_TID,
	COLUMN_PID,
	COLUMN_COMM,
	COLUMN_NS_TID,
	COLUMN_NS_PID,
	COLUMN_COMMAND,
	COLUMN_ADDRESS,
	COLUMN_NAME,
	COLUMN_HOLDER,
	COLUMN_HOLDER_STATE,
	COLUMN_OBJECT,
	COLUMN_CGROUP,
	COLUMN_CGROUP_ID,
	COLUMN_LABEL,
	COLUMN_CPU,
	COLUMN_NODE,
	COLUMN_SOCKET,
	COLUMNS
};

enum unit {
	UNIT_COUNT,
	UNIT_TIME,
	UNIT_SHARE,
	UNIT_RATE, /* seconds of waiting a second, in value.share */
	UNIT_ID,   /* a number that is never abbreviated */
	UNIT_FLAG, /* 0 or 1 */
	UNIT_TEXT,
};

struct value {
	bool known;
	uint64_t number;
	double share;
	char text[TEXT_MAX]; /* not yet cleaned with text_clean() */
};

struct column {
	const char *name;    /* in options, JSON and CSV */
	const char *alias;   /* also accepted in options, or NULL */
	const char *heading; /* on the screen */
	const char *title;   /* in text reports; perf's title if perf has one */
	enum unit unit;
	int position; /* on the screen, after the view's name; ties are ordered by id */
	int width;    /* on the screen, or 0 for a text that takes what it is given */
	const char *help;
	enum field field; /* sorted by, and shown if get is NULL */
	bool (*get)(const struct table *table, const struct row *row, struct value *value);
};

extern const struct column columns[COLUMNS];

/* The column with this name or alias in any letter case, or COLUMN_END. */
enum column_id column_find(const char *name);

/* The column that shows the CPU, node or socket of a split table; COLUMN_END without a split. */
enum column_id column_of_split(enum grouping split);

void column_value(enum column_id id, const struct table *table, const struct row *row,
		  struct value *value);

/*
 * Formats a value with its unit, or as "-" if it is unknown. The prefix "~" marks an estimate, ">"
 * a lower bound and "?" a guess.
 */
void column_describe(enum column_id id, const struct table *table, const struct row *row,
		     char out[TEXT_MAX]);

/* Like column_describe(), but cleaned for the terminal. Returns the width. */
int column_format(enum column_id id, const struct table *table, const struct row *row,
		  char out[TEXT_MAX]);

/* Whether any listed row of @table has a value in this column. */
bool column_is_known(enum column_id id, const struct table *table);

/* The column that people see in place of @id. For a lock's name, that is its label. */
static inline enum column_id column_for_people(enum column_id id, const struct row *row)
{
	return id == COLUMN_NAME && wait_key_names_lock(row->key) ? COLUMN_LABEL : id;
}

/* @list ends with COLUMN_END. */
static inline bool column_is_among(enum column_id id, const enum column_id *list)
{
	while (*list && *list != id)
		list++;
	return *list;
}

/* Appends @id to a list that began zeroed, unless it is there already. */
static inline void column_add(enum column_id list[COLUMNS], enum column_id id)
{
	while (*list && *list != id)
		list++;
	*list = id;
}

/* True for counts, times and shares; false for the columns that identify a row. */
static inline bool column_is_figure(enum column_id id)
{
	return id != COLUMN_END && columns[id].unit < UNIT_ID;
}

static inline bool column_is_sortable(enum column_id id)
{
	return id != COLUMN_END && (!columns[id].get || id == COLUMN_CHANGE);
}

/* True for the columns that have values only with --baseline. */
static inline bool column_compares(enum column_id id)
{
	return columns[id].unit == UNIT_RATE;
}

#endif
