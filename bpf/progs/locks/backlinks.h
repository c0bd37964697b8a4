/* SPDX-License-Identifier: MIT */
/*
 * A files_struct and a sighand_struct do not point back at their process. This table leads from
 * either to a task that uses it, so that all waiters for its locks agree on whose it is.
 *
 * An entry is only a task's address, and counts while that task points at the struct. So entries
 * need no lock and no removal. Only where can_read holds.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_BACKLINKS_H
#define LOCKTOP_BPF_PROGS_LOCKS_BACKLINKS_H

#include "bpf/progs/kernel/common.h"
#include "bpf/progs/shared/labels.h"

/* In all of these, @home is ENCLOSING_FILES or ENCLOSING_SIGHAND. */

/* The address of that struct of @task. It is 0 once the task has let go of it. */
uint64_t backlink_target(uint32_t enclosing, uint64_t task);

/* The task that is entered for the struct at @address, or 0. */
uint64_t backlink_find(uint32_t enclosing, uint64_t address);

/* Whether that is @task, which is known to use the struct. This follows no pointer. */
int backlink_is(uint32_t enclosing, uint64_t address, uint64_t task);

/* Enters @task, unless its struct has an entry. With @evict it may take another struct's place. */
int backlink_add(uint32_t enclosing, uint64_t task, uint32_t evict);

#endif
