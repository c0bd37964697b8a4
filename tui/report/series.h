/* SPDX-License-Identifier: MIT */
/*
 * Cumulative counters for a bounded number of label sets, which carry over from report to report.
 * No counter ever falls. A zeroed set is empty.
 */
#ifndef LOCKTOP_TUI_REPORT_SERIES_H
#define LOCKTOP_TUI_REPORT_SERIES_H

#include "model/selection.h"
#include "tui/views.h"

struct series {
	char *labels; /* as they are written; NULL for the waits that found no room */
	uint64_t ended, time, spin;
	uint64_t recent; /* waiting time, fading with each report */
};

typedef ARRAY(struct series) series_list;

struct series_set {
	struct series types[LOCK_TYPES];
	series_list views[VIEWS];
	struct losses lost;
	uint64_t duration, own_cpu;
};

void series_count(struct series *series, const struct figures *figures);

/*
 * Counts @figures for @labels. Beyond @room series, they take the place of one that has had far
 * less waiting of late, or else go to the series without labels.
 */
int series_add(series_list *list, size_t room, const char *labels, const struct figures *figures);

/* Call it once for each report, before adding. */
void series_age(series_list *list);

void series_free(struct series_set *set);

#endif
