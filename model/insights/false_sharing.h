/* SPDX-License-Identifier: MIT */
/*
 * Finds contended locks that share a cache line, and so slow each other down.
 * What is found points into the store.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_FALSE_SHARING_H
#define LOCKTOP_MODEL_INSIGHTS_FALSE_SHARING_H

#include "model/query/selection.h"

/* Locks that share this much also share a longer line. */
#define CACHELINE_BYTES 64
#define CACHELINE_LOCKS_MAX (CACHELINE_BYTES / 4)

struct line_lock {
	const struct name *name;
	enum wait_type type;
	struct tally tally;
};

struct shared_line {
	uint64_t address;
	uint64_t time; /* of waiting, for all its locks */
	size_t count;
	struct line_lock locks[CACHELINE_LOCKS_MAX]; /* by rising address */
};

/*
 * Describes the line of the lock with the id @lock, which is shared if it gets a count above 1.
 * All waits in the selection's window count, whatever its query leaves out.
 */
int false_sharing_find(const struct selection *selection, uint64_t lock, struct shared_line *line);

#endif
