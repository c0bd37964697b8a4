/* SPDX-License-Identifier: MIT */
/*
 * The rules for glibc's mutexes and rwlocks, and for the locks of its malloc and stdio. They use
 * names where a program has them, and otherwise its code. They run in a helper process.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_GLIBC_LOCKS_H
#define LOCKTOP_MODEL_PROGRAMS_GLIBC_LOCKS_H

#include "model/programs/futex_site.h"

/* Judges a FUTEX_WAIT or FUTEX_WAIT_BITSET that glibc, or a static program, makes by itself. */
struct lock_verdict glibc_locks_judge(const struct futex_site *site);

/* How many of the first two @frames of a static program's stack are glibc's, by their code. */
size_t glibc_locks_own_frames(const struct site_frame frames[2]);

#endif
