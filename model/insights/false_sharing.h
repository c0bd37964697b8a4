/* SPDX-License-Identifier: MIT */
/*
 * Finds contended kernel locks that share a cache line, and so slow each other down. The result
 * points into the store, and is used on the main thread.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_FALSE_SHARING_H
#define LOCKTOP_MODEL_INSIGHTS_FALSE_SHARING_H

#include "model/query/selection.h"

/* Locks within these bytes also share a line on CPUs with longer cache lines. */
#define CACHELINE_BYTES 64
#define CACHELINE_LOCKS_MAX (CACHELINE_BYTES / 4)

struct line_lock {
	const struct name *name;
	enum wait_type type;
	struct tally tally;
};

struct shared_line {
	uint64_t address;
	uint64_t time; /* the waiting time of all its locks */
	size_t count;
	struct line_lock locks[CACHELINE_LOCKS_MAX]; /* by rising address */
};

/*
 * Describes the cache line of the lock with the id @lock. The line is shared if its count is above
 * 1. All waits in the selection's window count, whatever its query leaves out.
 */
int false_sharing_find(const struct selection *selection, uint64_t lock, struct shared_line *line);

#endif
