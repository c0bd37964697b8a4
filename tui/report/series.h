/* SPDX-License-Identifier: MIT */
/*
 * Cumulative counters for a bounded number of label sets, which a report keeps from one interval to
 * the next. No counter ever decreases. A zeroed set is empty.
 */
#ifndef LOCKTOP_TUI_REPORT_SERIES_H
#define LOCKTOP_TUI_REPORT_SERIES_H

#include "model/query/selection.h"
#include "tui/format/views.h"

enum counter {
	COUNTER_ENDED,
	COUNTER_TIME,
	COUNTER_SPIN,
	COUNTERS
};

struct counts {
	uint64_t values[COUNTERS];
};

struct series {
	char *labels; /* in the syntax of OpenMetrics */
	struct counts total;
	struct counts pending; /* since the last report */
	uint64_t recent;       /* waiting time, which decays with each report */
	bool reported;
};

struct series_list {
	ARRAY(struct series) kept;
	struct idmap index;  /* by labels */
	struct counts other; /* the waits that have no series of their own */
};

struct series_set {
	struct counts types[WAIT_TYPES];
	struct series_list views[VIEWS][WAIT_CLASSES]; /* for each value of the class label */
	struct losses lost;
	uint64_t duration, own_cpu;
};

void counts_add(struct counts *counts, const struct figures *figures);

/* Adds a row to the series with these @labels, creating the series if needed. */
int series_add(struct series_list *list, const char *labels, const struct figures *figures);

/*
 * Call this once for each report, after adding its rows. It keeps the @limit series with the most
 * recent waiting, busiest first. A new series needs twice the waiting of one that it replaces.
 */
void series_commit(struct series_list *list, size_t limit);

void series_free(struct series_set *set);

#endif
