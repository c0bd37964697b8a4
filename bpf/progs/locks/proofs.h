/* SPDX-License-Identifier: MIT */
/*
 * Applies the proofs to the slab object around a lock.
 *
 * Some structs, such as a pipe, have no pointer to their file. They are reached from a descriptor
 * among the arguments of the waiter or the holder. It is remembered for all CPUs, so that other
 * waiters, such as poll() or an interrupt, get the same label for as long as it stays open.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_PROOFS_H
#define LOCKTOP_BPF_PROGS_LOCKS_PROOFS_H

#include "bpf/progs/kernel/common.h"
#include "bpf/progs/shared/hook_state.h"

/* Completes the label if a proof holds for the slab object, which has @room bytes. */
int proofs_identify(struct lock_cache_entry *cached, uint32_t room, uint64_t waiter);

/* False if proofs_identify() may now find something else than it did for @cached. */
int proofs_are_current(const struct lock_cache_entry *cached);

#endif
