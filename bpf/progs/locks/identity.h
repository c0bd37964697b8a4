/* SPDX-License-Identifier: MIT */
/*
 * Tells apart the locks that live at one address in turn, and notes what each lies in. That can
 * be done only while a task waits for the lock, which proves it alive. The poller makes the names.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_IDENTITY_H
#define LOCKTOP_BPF_PROGS_LOCKS_IDENTITY_H

#include "bpf/progs/core/maps.h"

/* Fills in @label, and returns the lock's id. While the lock lives, that is the same for every
 * waiter. */
uint64_t lock_identify(struct hook_state *hook, struct lock_label *label, uint64_t address);

#endif
