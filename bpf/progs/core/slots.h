/* SPDX-License-Identifier: MIT */
/*
 * Finds slots and makes room in them, for the begin hook.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_SLOTS_H
#define LOCKTOP_BPF_PROGS_CORE_SLOTS_H

#include "bpf/progs/core/maps.h"

#define SLOT_NONE (-1)

/* By type, in bytes, and 0 for a lock with no other lock inside it. */
extern const volatile uint32_t lock_sizes[BUCKET_SLOTS];

/* Marks a slot in [@first, @last) as busy and returns it, once any wait that it held is in a row.
 */
int slot_claim(struct cpu_state *cpu, struct slot_bucket *bucket, uint32_t first, uint32_t last);

/* The slot that is in the open @state, or SLOT_NONE. */
int slot_find(const struct slot_bucket *bucket, uint64_t state);

/* Whether the thread of @state has a wait in [@first, @last) on a lock that contains @address. */
int slot_surrounds(const struct slot_bucket *bucket, uint64_t state, uint64_t address,
		   uint32_t first, uint32_t last);

/* Frees the open slots in [@first, @last), whose end was missed. */
int slot_abandon(struct cpu_state *cpu, struct slot_bucket *bucket, uint32_t first, uint32_t last);

/*
 * The same for a wait that may sleep, in all the buckets of its thread. The first two return the
 * slot's place, which is its number among the slots of all buckets, or SLOT_NONE.
 */
int sleeper_claim(struct cpu_state *cpu, uint32_t thread);
int sleeper_find(uint64_t state);
int sleeper_surrounds(uint64_t state, uint64_t address);

#endif
