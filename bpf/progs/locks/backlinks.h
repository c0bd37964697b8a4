/* SPDX-License-Identifier: MIT */
/*
 * A files_struct and a sighand_struct do not point back to their process. A backlink leads from
 * either to a task that uses it, so that all waiters for its locks name the same process.
 *
 * An entry is only a task's address, and is valid while that task points to the struct. So entries
 * need no lock and no removal. The table is unused unless can_read is set.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_BACKLINKS_H
#define LOCKTOP_BPF_PROGS_LOCKS_BACKLINKS_H

#include "bpf/progs/kernel/common.h"
#include "bpf/progs/shared/labels.h"

/* In all of these, @enclosing is ENCLOSING_FILES or ENCLOSING_SIGHAND. */

/* The address of that struct of @task, or 0 once the task has released it. */
uint64_t backlink_target(uint32_t enclosing, uint64_t task);

/* The task that the table has for the struct at @address, or 0. */
uint64_t backlink_find(uint32_t enclosing, uint64_t address);

/* True if the table has @task, which is known to use the struct. This follows no pointer. */
int backlink_is(uint32_t enclosing, uint64_t address, uint64_t task);

/* Adds @task, unless its struct has an entry. With @evict it may replace another struct's entry. */
int backlink_add(uint32_t enclosing, uint64_t task, uint32_t evict);

#endif
