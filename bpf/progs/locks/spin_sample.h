/* SPDX-License-Identifier: MIT */
/*
 * Keeps the hooks for kernel locks within --max-overhead, by timing only a sample of short spins.
 * Each function takes the event of one hook, and returns whether that hook has to go on with it.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_SPIN_SAMPLE_H
#define LOCKTOP_BPF_PROGS_LOCKS_SPIN_SAMPLE_H

#include "bpf/progs/core/wait.h"

/* The size in bytes of each type of lock that has another lock inside it, and 0 for the rest. */
extern const volatile uint32_t lock_sizes[TYPE_SET_BITS];

/* Sets stands_for if the spin is one of a sample, and spun if an untimed spin goes on to sleep. */
int spin_sample_begin(struct wait_event *event);

/* Needs only the address. It fills in the rest for an untimed spin that is to be counted. */
int spin_sample_end(struct wait_event *event);

#endif
