// SPDX-License-Identifier: MIT
#include "bpf/core/hooks.h"

#include "bpf/core/wait_maps.h"
#include "model/data/limits.h"
#include "model/symbols/frames.h"

/* The preempt count has this bit only while a softirq runs, not while softirqs are disabled. */
#define SOFTIRQ_OFFSET 0x100

/* The nanoseconds that it costs to time one spin. The benchmark measures less, with warm caches. */
#define SPIN_COST 500

_Static_assert(STACK_DEPTH_MAX + FRAMES_OVERHEAD <= STACK_FRAMES_MAX, "stacks do not fit");

static long find_preempt_count(const struct kernel_types *types)
{
	long hot = kernel_types_percpu(types, "pcpu_hot"),
	     member = kernel_types_offset(types, "pcpu_hot", "preempt_count");

	return hot >= 0 && member >= 0 ? hot + member :
					 kernel_types_percpu(types, "__preempt_count");
}

static void configure_context(struct tracer *tracer)
{
	const struct kernel_types *types = &tracer->types;
	struct programs__rodata *settings = tracer->programs->rodata;
	long count = find_preempt_count(types), runqueue = kernel_types_percpu(types, "runqueues");

	if (kernel_types_offset(types, "thread_info", "preempt_count") < 0 &&
	    (!tracer->can_read || count < 0 || runqueue < 0 ||
	     kernel_types_offset(types, "cfs_rq", "rq") < 0))
		return;
	settings->preempt_count_distance = count - runqueue;
	settings->softirq_bits = SOFTIRQ_OFFSET;
	/* Kernels that count how often interrupts are disabled have these bits a byte higher. */
	settings->hardirq_bits = kernel_types_percpu(types, "local_interrupt_disable_state") >= 0 ?
					 0x7f000000 :
					 0x00ff0000;
}

void hooks_configure(struct tracer *tracer, const struct collector_config *config)
{
	struct programs__rodata *settings = tracer->programs->rodata;

	settings->stack_frames = config->max_stack + FRAMES_OVERHEAD;
	settings->spin_quota = (uint32_t)(config->max_overhead / 100 * DRAIN_PERIOD / SPIN_COST);
	settings->jiffy_length = clock_jiffy_length();
	settings->all_stacks = config->all_stacks;
	settings->user_stacks = config->user_stacks;
	for (enum wait_type type = 0; type < WAIT_TYPES; type++)
		if (wait_types[type].never_sleeps)
			settings->never_sleeping_types |= TYPE_BIT(type);
	configure_context(tracer);
}
