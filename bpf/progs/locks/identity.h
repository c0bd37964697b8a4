/* SPDX-License-Identifier: MIT */
/*
 * Gives each lock an id that differs from those of earlier locks at the same address, and finds the
 * struct that it lies in. That is safe only while a task waits for the lock, which proves it alive.
 * The poller turns the result into a name.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_IDENTITY_H
#define LOCKTOP_BPF_PROGS_LOCKS_IDENTITY_H

#include "bpf/progs/core/maps.h"

/* Fills in @label, and returns the lock's id, which is the same for every waiter. */
uint64_t identity_of_lock(struct hook_state *hook, struct lock_label *label, uint64_t address,
			  uint32_t type);

#endif
