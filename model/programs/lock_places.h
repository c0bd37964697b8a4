/* SPDX-License-Identifier: MIT */
/*
 * Names a user-space lock by where it lies: a global by its symbol, or by its file and offset if
 * that is stripped, and a shared lock by its file. A lock on the heap has no name. It runs in a
 * helper process, as the reader's handler of READ_LOCK_PLACE.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_LOCK_PLACES_H
#define LOCKTOP_MODEL_PROGRAMS_LOCK_PLACES_H

#include <limits.h>

#include "model/programs/address_space.h"

struct lock_place_request {
	uint64_t address;
	uint32_t kind; /* enum user_lock_kind */
	uint32_t is_shared;
	char comm[16]; /* of the process, which stands in for a shared lock's file if it has none */
};

/* Each text is "" where there is none. The reply ends with the NUL of the last. */
struct lock_place {
	char name[256];
	char object[PATH_MAX]; /* of a shared lock: its file, as the process sees it */
};

size_t lock_places_find(struct address_space *space, const void *request, size_t size, void *reply);

#endif
