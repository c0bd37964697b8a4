/* SPDX-License-Identifier: MIT */
/*
 * Finds out what keeps a lock from one of its waiters, for the holder sampler.
 */
#ifndef LOCKTOP_BPF_PROGS_HOLDERS_OBSERVE_H
#define LOCKTOP_BPF_PROGS_HOLDERS_OBSERVE_H

#include "bpf/progs/shared/holder_tick.h"

/*
 * Fills in @seen for the wait in the slot at @index, which was found in the open @state. Returns
 * false if that wait has ended, or if there is no telling who has the lock. Takes from @credit what
 * the search cost beyond the WAIT_COST of any wait.
 */
int observe_wait(struct holder_observation *seen, int index, uint64_t state, int64_t *credit);

/* The unit of cost is a look at the states of one bucket. */
#define WAIT_COST INT64_C(4)

#endif
