/* SPDX-License-Identifier: MIT */
/*
 * The maps and variables that the core shares with the poller. They are all arrays that user space
 * sizes and then maps, so neither side takes a lock or makes a system call to use them.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_MAPS_H
#define LOCKTOP_BPF_PROGS_CORE_MAPS_H

#include "bpf/progs/kernel/common.h"
#include "bpf/progs/shared/hook_state.h"

extern MAPPED_ARRAY(struct hook_state) hook_states SEC(".maps");
extern MAPPED_ARRAY(struct slot_bucket) buckets SEC(".maps");

extern const volatile struct bucket_counts bucket_counts;
extern struct shared_state shared_state;

/* Returns NULL for a CPU that came online too late to get a state. */
static __always_inline struct hook_state *hook_state_of(enum wait_source source, uint32_t cpu)
{
	if (unlikely(cpu >= bucket_counts.cpus))
		return NULL;
	return array_at(&hook_states, hook_state_number(source, cpu, bucket_counts.cpus));
}

#endif
