/* SPDX-License-Identifier: MIT */
/*
 * Notes who holds the lock that a wait goes to sleep on.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_HOLDER_H
#define LOCKTOP_BPF_PROGS_LOCKS_HOLDER_H

#include "bpf/progs/kernel/common.h"
#include "bpf/progs/shared/labels.h"

/* Fills in the holder of @labels' lock, and its cgroup. */
int holder_describe(struct wait_labels *labels);

#endif
