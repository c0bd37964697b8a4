/* SPDX-License-Identifier: MIT */
/*
 * The maps behind bpf/progs/shared/hook_state.h. User space sets their sizes.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_MAPS_H
#define LOCKTOP_BPF_PROGS_CORE_MAPS_H

#include "bpf/progs/kernel/common.h"
#include "bpf/progs/shared/hook_state.h"

extern MAPPED_ARRAY(struct cpu_state) cpu_states SEC(".maps");
extern MAPPED_ARRAY(struct slot_bucket) buckets SEC(".maps");

extern const volatile struct bucket_counts bucket_counts;
extern struct shared_state shared_state;

static __always_inline bool spare_buckets_in_use(void)
{
	return unlikely(READ_ONCE(shared_state.spare_claims) !=
			READ_ONCE(shared_state.spares_free_at));
}

/* How many of its choices of bucket can hold a wait of a thread now. */
static __always_inline uint32_t bucket_choices_in_use(void)
{
	return spare_buckets_in_use() ? BUCKET_CHOICES : 1;
}

#endif
