/* SPDX-License-Identifier: MIT */
/*
 * Notes who holds the lock that a wait goes to sleep on.
 */
#ifndef LOCKTOP_BPF_KERNEL_HOLDER_H
#define LOCKTOP_BPF_KERNEL_HOLDER_H

#include "bpf/kernel/common.h"
#include "bpf/kernel/labels.h"

/* Fills in the holder of @labels' lock, and its cgroup. */
int holder_describe(struct wait_labels *labels);

#endif
