/* SPDX-License-Identifier: MIT */
/*
 * The tasks that are still blocked at the end of a report: the open waits for an unknown lock, and
 * those of the class blocked that have lasted a second.
 */
#ifndef LOCKTOP_TUI_REPORT_BLOCKED_H
#define LOCKTOP_TUI_REPORT_BLOCKED_H

#include "tui/format/text.h"
#include "tui/report/report.h"

#define BLOCKED_GROUPS_MAX 10
#define BLOCKED_NAMED_MAX 5

/* Tasks that have the same stack. */
struct blocked_group {
	uint64_t stack;
	const struct open_wait *oldest[BLOCKED_NAMED_MAX];
	size_t named, unnamed; /* how many of its tasks are in that array, and how many are not */
};

/* The groups that have the oldest waits, in that order. */
struct blocked_groups {
	struct blocked_group items[BLOCKED_GROUPS_MAX];
	size_t count;
	size_t left_out; /* the tasks of all other groups */
};

/* Returns the blocked task that follows @after, or the first one, or NULL. */
const struct open_wait *blocked_next(const struct report *report, const struct open_wait *after);

void blocked_group_by_stack(struct blocked_groups *groups, const struct report *report);

/* Describes a wait, as in "backup[990], for 2.00 s: page  /srv/a". It is not cleaned. */
const char *blocked_describe(char out[TEXT_MAX], const struct report *report,
			     const struct open_wait *wait);

#endif
