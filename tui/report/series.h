/* SPDX-License-Identifier: MIT */
/*
 * Cumulative counters for a bounded number of label sets, which carry over from report to report.
 * No counter falls from one report to the next. A zeroed set is empty.
 */
#ifndef LOCKTOP_TUI_REPORT_SERIES_H
#define LOCKTOP_TUI_REPORT_SERIES_H

#include "model/query/selection.h"
#include "tui/format/views.h"

struct counts {
	uint64_t ended, time, spin;
};

struct series {
	char *labels; /* as they are written */
	struct counts total;
	struct counts fresh; /* since the last report */
	uint64_t recent;     /* waiting time, fading with each report */
	bool reported;
};

struct series_list {
	ARRAY(struct series) kept;
	struct idmap index;  /* by labels */
	struct counts other; /* the waits that found no room */
};

struct series_set {
	struct counts types[WAIT_TYPES];
	struct series_list views[VIEWS];
	struct losses lost;
	uint64_t duration, own_cpu;
};

void counts_add(struct counts *counts, const struct figures *figures);

/* Any number of rows may have the same @labels. */
int series_add(struct series_list *list, const char *labels, const struct figures *figures);

/*
 * Call it once for each report, after adding. It keeps the @room series with the most waiting of
 * late, the busiest first, but a new one needs twice as much as the one that it replaces.
 */
void series_commit(struct series_list *list, size_t room);

void series_free(struct series_set *set);

#endif
