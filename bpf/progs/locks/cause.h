/* SPDX-License-Identifier: MIT */
/*
 * Finds what is behind a holder's state: the device of its I/O, or the scheduler's group whose CPU
 * limits apply to it. bpf/names/causes.c makes a name from the address.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_CAUSE_H
#define LOCKTOP_BPF_PROGS_LOCKS_CAUSE_H

#include "bpf/progs/kernel/common.h"
#include "model/data/holder_state.h"

/*
 * Returns the address of a block_device or a task_group, or 0. @task is the address of the holder
 * of the lock with the id @lock. Only one CPU at a time may call this.
 */
uint64_t cause_find(uint64_t task, uint64_t lock, enum holder_state state);

#endif
