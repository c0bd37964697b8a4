/* SPDX-License-Identifier: MIT */
/*
 * Names a lock at a kernel address, by trying in turn the places where it may lie: a struct that
 * the hook recognized, per-CPU data, a page table, a zone, an LRU, a slab object, a global variable
 * or the futex hash table. It runs on the poller's thread, as a source's name_lock operation.
 */
#ifndef LOCKTOP_BPF_NAMES_KERNEL_LOCKS_H
#define LOCKTOP_BPF_NAMES_KERNEL_LOCKS_H

#include "bpf/names/locks.h"

bool kernel_locks_name(struct naming *naming);

#endif
