// SPDX-License-Identifier: MIT
#include "bpf/sources/contention.h"

#include <errno.h>

#include <bpf/bpf.h>

#include "bpf/kernel/memory.h"
#include "model/data/limits.h"
#include "model/symbols/frames.h"

#define SOFTIRQ_OFFSET 0x100 /* set only while one is served, not while they are disabled */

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
	/* The counts of interrupts and NMIs moved up a byte when disabling them got a count too. */
	settings->hardirq_bits = kernel_types_percpu(types, "local_interrupt_disable_state") >= 0 ?
					 0x7f000000 :
					 0x00ff0000;
}

static void configure_locks(struct tracer *tracer)
{
	static const char *const structs[WAIT_TYPES] = {
		[TYPE_RWLOCK_READ] = "qrwlock",
		[TYPE_RWLOCK_WRITE] = "qrwlock",
		[TYPE_MUTEX] = "mutex",
		[TYPE_RWSEM_READ] = "rw_semaphore",
		[TYPE_RWSEM_WRITE] = "rw_semaphore",
		[TYPE_SEMAPHORE] = "semaphore",
		[TYPE_RT_MUTEX] = "rt_mutex_base",
		[TYPE_RWLOCK_RT_READ] = "rwbase_rt",
		[TYPE_RWLOCK_RT_WRITE] = "rwbase_rt",
		[TYPE_PCPU_SEM_READ] = "percpu_rw_semaphore",
		[TYPE_PCPU_SEM_WRITE] = "percpu_rw_semaphore",
	};
	struct programs__rodata *settings = tracer->programs->rodata;
	struct owner_layout *owners = &settings->owner_layout;

	for (size_t type = 0; type < WAIT_TYPES; type++) {
		long size = structs[type] ? kernel_types_size(&tracer->types, structs[type]) : 0;

		settings->lock_sizes[type] = size > 0 ? (uint32_t)size : 0;
	}
	MEMBER_OFFSETS(&tracer->types, AT(owners->rwsem_owner, "rw_semaphore", "owner"),
		       AT(owners->rt_mutex_owner, "rt_mutex_base", "owner"),
		       AT(owners->rwbase_owner, "rwbase_rt", "rtmutex.owner"),
		       AT(settings->mutex_first_waiter, "mutex", "first_waiter", "wait_list"),
		       AT(settings->mutex_waiter_task, "mutex_waiter", "task"));
}

void contention_configure(struct tracer *tracer, const struct collector_config *config)
{
	struct programs__rodata *settings = tracer->programs->rodata;

	settings->stack_frames = config->max_stack + FRAMES_OVERHEAD;
	settings->all_stacks = config->all_stacks;
	settings->user_stacks = config->user_stacks;
	configure_context(tracer);
	configure_locks(tracer);
}

static void describe_spinlocks(struct tracer *tracer, struct machine *machine)
{
	uint64_t key = symbols_address(tracer->symbols, "virt_spin_lock_key");
	int32_t enabled = 0;

	if (kernel_types_size(&tracer->types, "qspinlock") < 0) {
		machine->spinlocks_silent = true;
		machine_feature(
			machine, "spinlocks", SUPPORT_MISSING,
			"Spinlock waits cannot be seen: only queued spinlocks report them (CONFIG_QUEUED_SPINLOCKS). --frequency shows their cost.");
	} else if (key && !kernel_memory_read(tracer, key, &enabled, sizeof(enabled)) && enabled) {
		machine->spinlocks_silent = true;
		machine_feature(
			machine, "spinlocks", SUPPORT_MISSING,
			"Spinlock waits cannot be seen: this guest uses test-and-set locks. Have the host offer paravirtual spinlocks, or use --frequency to see their cost.");
	} else {
		machine_feature(
			machine, "spinlocks", SUPPORT_FULL,
			"Queued spinlocks report waits; native ones leave out the first waiter.");
	}
}

static void describe_context(const struct tracer *tracer, struct machine *machine)
{
	if (!tracer->programs->rodata->hardirq_bits)
		machine_feature(
			machine, "interrupts", SUPPORT_LIMITED,
			"Waits in interrupts count for the interrupted task. Telling them apart takes CONFIG_FAIR_GROUP_SCHED and no lockdown.");
	else if (kernel_types_size(&tracer->types, "rwbase_rt") >= 0)
		machine_feature(
			machine, "interrupts", SUPPORT_FULL,
			"Waits in interrupts are told apart. PREEMPT_RT runs softirqs as tasks.");
	else
		machine_feature(machine, "interrupts", SUPPORT_FULL,
				"Waits in interrupts and softirqs are told apart.");
}

int contention_attach(struct tracer *tracer, struct machine *machine, struct error *error)
{
	describe_spinlocks(tracer, machine);
	describe_context(tracer, machine);
	/* In this order, no wait begins whose end is not seen. */
	if (!TRACER_ATTACH(tracer, on_lock_end) || !TRACER_ATTACH(tracer, on_lock_begin))
		return error_system(error, errno == EINVAL ? -EIO : -errno,
				    "cannot attach to the contention tracepoints");
	return 0;
}

uint64_t contention_missed(const struct tracer *tracer)
{
	const struct programs__rodata *settings = tracer->programs->rodata;
	const uint32_t spinning =
		1U << TYPE_SPINLOCK | 1U << TYPE_RWLOCK_READ | 1U << TYPE_RWLOCK_WRITE;
	struct bpf_prog_info info = { 0 };
	uint32_t size = sizeof(info);

	/* Only an interrupt gets in while the hook runs, and what that waits for may not be wanted.
	 */
	if (!(settings->scope_types & spinning) ||
	    (settings->hardirq_bits && (settings->scope_by_task || settings->cgroup_scoped)))
		return 0;

	bpf_obj_get_info_by_fd(bpf_program__fd(tracer->programs->progs.on_lock_begin), &info,
			       &size);
	return info.recursion_misses;
}
