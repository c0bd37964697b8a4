/* SPDX-License-Identifier: MIT */
/*
 * Notes who holds the lock that a wait goes to sleep on.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_HOLDER_H
#define LOCKTOP_BPF_PROGS_LOCKS_HOLDER_H

#include "bpf/progs/kernel/common.h"
#include "bpf/progs/shared/labels.h"

/* Fills in the holder of @labels' lock, and its cgroup. @alone is as for holder_reader(). */
int holder_describe(struct wait_labels *labels, uint32_t alone);

/* The address of the task that holds the @lock of @type, ID_READERS or ID_NONE. */
uint64_t holder_of(uint32_t type, uint64_t lock);

/*
 * The address of a task that probably holds @lock for reading, or 0. If @alone is set, it must be
 * the only reader: at the start of a wait, the last of several may be about to leave.
 */
uint64_t holder_reader(uint32_t type, uint64_t lock, uint32_t alone);

/* The address of the first task in the queue of @lock. It may be anything if the queue is empty. */
uint64_t holder_first_waiter(uint32_t type, uint64_t lock);

#endif
