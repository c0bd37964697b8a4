/* SPDX-License-Identifier: MIT */
/*
 * Finds the file, device or socket that a blocked task waits for.
 *
 * The task's entry in a wait queue lies near the top of its stack, and leads to a page, a buffer or
 * a socket. Without such an entry, the object is the file of the system call that the task is in.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_SLEEP_OBJECT_H
#define LOCKTOP_BPF_PROGS_LOCKS_SLEEP_OBJECT_H

#include "bpf/progs/kernel/common.h"
#include "bpf/progs/shared/labels.h"

/*
 * Sets the lock of @labels to the object of the task at the address @task, which must be off its
 * CPU. The lock's id is ID_NONE if there is no object. An entry also sets the type, since an
 * unwound stack may omit the function that waits.
 */
int sleep_object_find(struct wait_labels *labels, uint64_t task);

#endif
