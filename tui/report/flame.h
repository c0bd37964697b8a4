/* SPDX-License-Identifier: MIT */
/*
 * Waiting time by call path, for flame graphs. A zeroed flame is empty.
 */
#ifndef LOCKTOP_TUI_REPORT_FLAME_H
#define LOCKTOP_TUI_REPORT_FLAME_H

#include "tui/report/report.h"

struct flame_path {
	char *frames; /* outermost first, cleaned, without offsets, with ';' between them */
	uint64_t time, spin;
	bool estimated;
};

/* Sorted so that the paths below any frame are neighbours. Each occurs once. */
typedef ARRAY(struct flame_path) flame_paths;

/*
 * A path ends in the lock's type. In any view but the callers' it starts with the row's title,
 * and in the holders' it is the holder's path.
 */
int flame_build(flame_paths *paths, const struct report *report, enum view_id view);
void flame_free(flame_paths *paths);

#endif
