/* SPDX-License-Identifier: MIT */
/*
 * A moment in a recording, as a user types it for --since, --until or the screen. Times are
 * wall-clock nanoseconds since 1970. The main thread makes these calls.
 */
#ifndef LOCKTOP_TUI_CLI_WHEN_H
#define LOCKTOP_TUI_CLI_WHEN_H

#include "tui/cli/values.h"

enum when_kind {
	WHEN_UNSET,
	WHEN_DATE,	  /* "2026-12-25 03:10" */
	WHEN_TIME_OF_DAY, /* "03:10" */
	WHEN_BEFORE_END,  /* "15m" */
};

struct when {
	enum when_kind kind;
	uint64_t ns; /* since 1970, since midnight or before the end, according to the kind */
	bool has_zone;
	long zone; /* seconds east of UTC */
};

/* True if the moment depends on when the recording starts and ends. */
static inline bool when_needs_recording(const struct when *when)
{
	return when->kind == WHEN_TIME_OF_DAY || when->kind == WHEN_BEFORE_END;
}

/* Returns 0, or -EINVAL with an error that lists the forms. */
int when_parse(const struct argument *argument, struct when *when);

/*
 * Returns the moment in a recording that lasts from @first to @last. A time of day is the latest
 * one within the recording, or else the nearest one outside it.
 */
uint64_t when_resolve(const struct when *when, uint64_t first, uint64_t last);

/*
 * Resolves the two ends of a range, either of which may be unset. A time of day at one end falls
 * within a day of the other end. The range may come out reversed.
 */
void when_resolve_range(const struct when *since, const struct when *until, uint64_t first,
			uint64_t last, uint64_t *from, uint64_t *to);

#endif
