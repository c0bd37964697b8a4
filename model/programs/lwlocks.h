/* SPDX-License-Identifier: MIT */
/*
 * The rule for PostgreSQL's lightweight locks, and their names. A backend waits on a semaphore of
 * its own, and publishes a number for the lock's tranche, which may be one lock or many of a kind.
 * That number stands for the lock. It runs in a helper process.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_LWLOCKS_H
#define LOCKTOP_MODEL_PROGRAMS_LWLOCKS_H

#include "model/programs/futex_site.h"

struct lock_verdict lwlocks_judge(const struct futex_site *site);

/* Writes a name such as "LWLock WALWrite". Returns false if the tranche's name is not found. */
bool lwlocks_name(struct address_space *space, uint64_t number, char *name, size_t size);

#endif
