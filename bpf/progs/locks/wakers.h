/* SPDX-License-Identifier: MIT */
/*
 * Blames the waits for a user-space lock on the threads that release it. A thread that wakes a
 * waiter answers for all waiting since that lock's previous wake-up. The last waker alone would be
 * the wrong choice, since the quick holders after a slow one wake most of its queue.
 *
 * A wait has only one holder. So it takes the waker that answers for a random moment of the wait,
 * and over many waits each waker gets its due.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_WAKERS_H
#define LOCKTOP_BPF_PROGS_LOCKS_WAKERS_H

#include "bpf/progs/core/maps.h"

/* Gives the wait in @slot, which is woken @now, a holder. The current task @releases its lock, or
 * not. */
int wakers_blame(struct hook_state *hook, struct slot *slot, uint64_t now, uint32_t releases);

/*
 * A short hold often ends before its waiter has left the CPU. The first notes that the current task
 * wakes such a @thread. The second then blames it for the wait in @slot, though without a stack.
 */
int wakers_note_early(uint32_t thread);
int wakers_blame_early(struct slot *slot, uint32_t thread);

#endif
