/* SPDX-License-Identifier: MIT */
/*
 * Sums waiting time by call path, for flame graphs. The caller owns the paths, which start zeroed.
 */
#ifndef LOCKTOP_TUI_REPORT_FLAME_H
#define LOCKTOP_TUI_REPORT_FLAME_H

#include "tui/format/views.h"

struct flame_path {
	char *frames; /* outermost first, cleaned, without offsets, with ';' between them */
	uint64_t time, spin;
	bool estimated;
};

/* Each path occurs once, and paths with a common prefix of frames are adjacent. */
typedef ARRAY(struct flame_path) flame_paths;

/*
 * A path ends with the lock's type. Outside the caller view it starts with the row's title. In the
 * holder view it has the holder's frames instead of the waiter's.
 */
int flame_build(flame_paths *paths, const struct selection *selection, enum view_id view);
void flame_free(flame_paths *paths);

#endif
