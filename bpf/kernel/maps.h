/* SPDX-License-Identifier: MIT */
/*
 * The maps behind bpf/kernel/tables.h. User space sets their sizes.
 */
#ifndef LOCKTOP_BPF_KERNEL_MAPS_H
#define LOCKTOP_BPF_KERNEL_MAPS_H

#include "bpf/kernel/common.h"
#include "bpf/kernel/tables.h"

extern MAPPED_ARRAY(struct cpu_state) cpu_states SEC(".maps");
extern MAPPED_ARRAY(struct rack) racks SEC(".maps");

extern const volatile uint32_t cpu_count, task_rack_mask;

static __always_inline struct rack *rack_of_thread(uint32_t thread)
{
	return array_at(&racks, cpu_count + (thread & task_rack_mask));
}

#endif
