// SPDX-License-Identifier: MIT
/* Waits for kernel locks: the user-space half of bpf/progs/sources/contention.bpf.c. */
#include <errno.h>

#include "bpf/core/source.h"
#include "bpf/kernel/memory.h"
#include "bpf/names/kernel_locks.h"
#include "bpf/sources/contention_recover.h"
#include "bpf/waits/stale.h"

static void probe(const struct tracer *tracer, struct machine *machine)
{
	if (tracer_has_tracepoint(tracer, "contention_begin") &&
	    tracer_has_tracepoint(tracer, "contention_end"))
		machine_feature(machine, "tracepoints", SUPPORT_FULL,
				"contention_begin and contention_end exist.");
	else
		machine_feature(
			machine, "tracepoints", SUPPORT_FATAL,
			"The kernel has no contention_begin and contention_end tracepoints. They came with Linux 5.19.");
}

/* The RT locks keep their waiters in a tree, and the others in a list. */
static void configure_queue(struct tracer *tracer, enum wait_type type)
{
	struct programs__rodata *settings = tracer->programs->rodata;
	const char *lock = wait_types[type].lock_struct, *waiter = wait_types[type].waiter_struct;
	uint32_t *first = &settings->first_waiter_offsets[type];

	if (waiter)
		MEMBER_OFFSETS(&tracer->types, AT(*first, lock, "first_waiter", "wait_list"));
	else
		MEMBER_OFFSETS(&tracer->types, AT(*first, lock, "waiters.rb_leftmost",
						  "rtmutex.waiters.rb_leftmost"));
	MEMBER_OFFSETS(&tracer->types, AT(settings->waiter_task_offsets[type],
					  waiter ?: "rt_mutex_waiter", "task"));
}

/* --max-overhead has hooks of its own, so that they cost other runs nothing, even to load. */
#define HOOK(tracer, member, edge)                                                               \
	((tracer)->programs->rodata->spin_quota ? &(tracer)->programs->member.on_capped_##edge : \
						  &(tracer)->programs->member.on_lock_##edge)

static void configure(struct tracer *tracer)
{
	struct programs__rodata *settings = tracer->programs->rodata;
	const struct kernel_types *types = &tracer->types;

	bpf_program__set_autoload(*HOOK(tracer, progs, begin), true);
	bpf_program__set_autoload(*HOOK(tracer, progs, end), true);
	for (enum wait_type type = 0; type < WAIT_TYPES; type++) {
		const struct wait_type_info *info = &wait_types[type];
		long size = info->lock_struct ? kernel_types_size(types, info->lock_struct) : 0;

		settings->lock_sizes[type] = size > 0 ? (uint32_t)size : 0;
		settings->owner_offsets[type] =
			info->owner_member ? (int32_t)kernel_types_offset(types, info->lock_struct,
									  info->owner_member) :
					     -1;
		if (settings->owner_offsets[type] >= 0) {
			settings->sampled_types |= TYPE_BIT(type);
			configure_queue(tracer, type);
		}
	}
	/*
	 * Only kernels whose readers keep the owner up to date have this as a function. That takes
	 * CONFIG_DEBUG_RWSEMS or, on recent kernels, CONFIG_DETECT_HUNG_TASK_BLOCKER.
	 */
	settings->readers_clear_owner =
		btf__find_by_name_kind(types->btf, "is_rwsem_reader_owned", BTF_KIND_FUNC) > 0;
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

static int attach(struct tracer *tracer, struct machine *machine, struct error *error)
{
	describe_spinlocks(tracer, machine);
	describe_context(tracer, machine);
	/* The end hook goes first, so that no wait begins whose end is not seen. */
	if (!tracer_attach(tracer, *HOOK(tracer, progs, end), HOOK(tracer, links, end)) ||
	    !tracer_attach(tracer, *HOOK(tracer, progs, begin), HOOK(tracer, links, begin)))
		return error_system(error, errno == EINVAL ? -EIO : -errno,
				    "cannot attach to the contention tracepoints");
	machine->classes |= tracer->classes & CLASS_BIT(CLASS_KERNEL);
	return 0;
}

static void read_holder(struct tracer *tracer, struct wait_labels *labels)
{
	struct programs *programs = tracer->programs;

	programs->bss->holder_query = *labels;
	if (tracer_run(programs->progs.read_holder))
		*labels = programs->bss->holder_query;
}

static bool recover(void *state, const struct task_snapshot *task, struct wait_labels *labels)
{
	struct recovery *recovery = state;
	struct programs *programs = recovery->tracer->programs;
	struct recovered_wait wait;

	if (!recovery_find_lock(recovery, task, &wait)) {
		if (task_state_is_blocked(task->state) && recovery_is_in_lock_code(recovery, task))
			labels->key.flags = WAIT_LOCK_UNKNOWN;
		return false;
	}
	programs->bss->identity_query.label.address = wait.lock;
	programs->bss->identity_query_type = wait.type;
	programs->bss->identity_query_waiter = task->address;
	tracer_run(programs->progs.identify_lock);
	labels->lock = programs->bss->identity_query.label;
	labels->key.lock = programs->bss->identity_result;
	labels->key.type = (uint8_t)wait.type;
	read_holder(recovery->tracer, labels);
	return true;
}

/*
 * The kernel skips a program that would interrupt itself, and counts that. Only an interrupt can
 * do so, and only to spin, so the count matters only if such waits are wanted.
 */
static uint64_t missed(const struct tracer *tracer)
{
	const struct programs__rodata *settings = tracer->programs->rodata;

	if (!(settings->scope_types & settings->never_sleeping_types) ||
	    (settings->hardirq_bits && (settings->scope_by_task || settings->cgroup_scoped)))
		return 0;
	return tracer_skipped_runs(*HOOK(tracer, progs, begin));
}

const struct source contention_source = {
	/* Only these hooks can tell that a blocked task is waiting for a lock. */
	.needed_for = CLASS_BIT(CLASS_KERNEL) | CLASS_BIT(CLASS_BLOCKED),
	.probe = probe,
	.configure = configure,
	.attach = attach,
	.recovery_new = recovery_new,
	.recover = recover,
	.recovery_free = recovery_free,
	.frames = FRAMES_OF_HOOK,
	.recovered_frames = FRAMES_OF_WAITER,
	.locks_record_holder = true,
	.name_lock = kernel_locks_name,
	.read_holder = read_holder,
	.seems_over = stale_task_has_moved_on,
	.missed = missed,
};
