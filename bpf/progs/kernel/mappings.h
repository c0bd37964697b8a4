/* SPDX-License-Identifier: MIT */
/*
 * Looks at what processes have mapped, without their locks. Tasks are bare addresses here, so
 * can_read must be true. A tree may change under a walk, which then misses some of it.
 */
#ifndef LOCKTOP_BPF_PROGS_KERNEL_MAPPINGS_H
#define LOCKTOP_BPF_PROGS_KERNEL_MAPPINGS_H

#include "bpf/progs/kernel/common.h"

struct task_struct___mappings {
	struct mm_struct___mappings *mm;
} RELOCATED;

/* A search among the processes that map a file, for threads with one id in their own namespace. */
struct mapper_search {
	uint32_t id;
	uint32_t steps_max; /* a mapping takes up to three */

	uint64_t task; /* such a thread, or 0 */
	uint32_t steps;
	bool certain; /* there is no other, and no process was left out */

	/* The state of the walk. */
	bool doubtful;
	uint64_t node, previous;
	uint64_t namespace, candidate;
};

/* The mm_struct of @task, which is 0 once it has exited. */
static __always_inline uint64_t mappings_of(uint64_t task)
{
	return (uint64_t)BPF_CORE_READ((struct task_struct___mappings *)task, mm);
}

/* The address_space of the file that @task has mapped at @address, or 0. */
uint64_t mappings_find_file(uint64_t task, uint64_t address);

/* Carries out @search, whose id and steps_max are set, for the address_space @file. */
int mappings_find_mapper(struct mapper_search *search, uint64_t file);

#endif
