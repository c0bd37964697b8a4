/* SPDX-License-Identifier: MIT */
/*
 * Judges the reader that an rwsem records. That is the last one to take the lock, and most kernels
 * leave the record in place when the reader leaves.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_READER_H
#define LOCKTOP_BPF_PROGS_LOCKS_READER_H

#include "bpf/progs/kernel/common.h"

/*
 * Whether @task, which an rwsem records, seems to hold it still. The lock's queue begins at
 * @first_waiter, and each waiter has its task at @task_offset.
 */
int reader_seems_present(uint64_t task, uint64_t first_waiter, uint32_t task_offset);

#endif
