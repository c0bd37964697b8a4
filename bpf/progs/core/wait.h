/* SPDX-License-Identifier: MIT */
/*
 * Begins and ends waits, for any source. Hooks may run with a lock held and interrupts off, so
 * nothing here allocates memory or takes a lock.
 *
 * A hook that begins a wait fills in a wait_event and then makes these calls:
 *
 *     wait_enter_hook()    guards against re-entry
 *     wait_is_wanted()     applies the scope and the filter of types
 *     wait_begin()         claims a slot, and describes the waiter there
 *     ...                  the source describes the lock and its holder, and sets the key's flags
 *     wait_take_stacks()   if stack_budget_draw() or the source says so
 *     wait_publish()       starts the clock, and opens the slot
 *     wait_leave_hook()
 *
 * A hook that ends a wait only stores the time as its slot's state; see bpf/progs/core/slots.h.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_WAIT_H
#define LOCKTOP_BPF_PROGS_CORE_WAIT_H

#include "bpf/progs/core/context.h"
#include "bpf/progs/core/own_stack.h"
#include "bpf/progs/core/slots.h"
#include "bpf/progs/core/stacks.h"
#include "bpf/progs/core/user_stacks.h"
#include "bpf/progs/kernel/task.h"

struct wait_event {
	/* Set by the source. */
	uint64_t address; /* any number that the event which ends the wait also has */
	uint32_t type;	  /* enum wait_type */
	bool spins;
	uint32_t stands_for; /* this many spins if it is one of a sample, or else 0 */
	uint64_t spun;	     /* how long the wait has already spun without a slot */

	/* Set by wait_enter_hook(). */
	uint64_t state; /* of the wait's slot while it is open */
	uint32_t cpu, thread;
	uint32_t context; /* CONTEXT_TASK; a source whose hooks run in interrupts corrects it */
};

extern const volatile type_set never_sleeping_types;

static __always_inline bool wait_never_sleeps(const struct wait_event *event)
{
	return type_set_has(never_sleeping_types, event->type);
}

/*
 * Each context has its own range of positions in a CPU's bucket. Interrupts come first, since they
 * end first and the search for a wait's end starts there.
 */
#define SLOTS_PER_INTERRUPT 3

static __always_inline uint32_t wait_first_position(const struct wait_event *event)
{
	return event->context * SLOTS_PER_INTERRUPT;
}

static __always_inline uint32_t wait_end_position(const struct wait_event *event)
{
	return event->context == CONTEXT_TASK ? BUCKET_SLOTS :
						wait_first_position(event) + SLOTS_PER_INTERRUPT;
}

/*
 * Returns NULL, and counts the wait as lost, if this interrupts another hook of the same source. It
 * also returns NULL, and tells the poller, on a CPU that has no hook state.
 */
static __always_inline struct hook_state *wait_enter_hook(enum wait_source source,
							  struct wait_event *event)
{
	struct hook_state *hook;

	event->cpu = bpf_get_smp_processor_id();
	event->thread = task_current_thread();
	event->state = slot_open_state(source, event->thread, event->address);
	event->context = CONTEXT_TASK;
	hook = hook_state_of(source, event->cpu);
	if (unlikely(!hook)) {
		if (!READ_ONCE(shared_state.untraced_cpu))
			WRITE_ONCE(shared_state.untraced_cpu, event->cpu);
		return NULL;
	}
	if (hook->sequence & 1) {
		hook->lost_waits++;
		return NULL;
	}
	/* The barrier makes the poller see the odd sequence, or this hook the new generation. */
	WRITE_ORDERED(hook->sequence, hook->sequence + 1);
	hook->generation = READ_ONCE(shared_state.generation);
	return hook;
}

static __always_inline void wait_leave_hook(struct hook_state *hook)
{
	WRITE_ONCE(hook->sequence, hook->sequence + 1);
}

int wait_is_wanted(const struct wait_event *event);

/* Fills in the current task as the waiter. wait_begin() calls this. */
int wait_describe_waiter(struct wait_labels *labels, const struct wait_event *event);

/*
 * Returns the index of a busy slot for the current task's new wait. Without room it returns
 * SLOT_NONE and counts the wait as lost. An @ignored wait is neither described nor ever counted.
 */
int wait_begin(struct hook_state *hook, const struct wait_event *event, uint32_t ignored);

static __always_inline void wait_take_user_stack(struct hook_state *hook,
						 struct wait_labels *labels)
{
	if (user_stacks)
		labels->key.user_stack = user_stack_take(hook, labels->task.pid);
}

/* @context is the program's own argument, which bpf_get_stack() needs. */
static __always_inline void wait_take_stacks(void *context, struct hook_state *hook,
					     struct wait_labels *labels,
					     const struct wait_event *event)
{
	labels->key.stack =
		own_stack_take(context, hook, hash_pair(event->type, labels->lock.offset));
	hook->lost_stacks += labels->key.stack == ID_NONE;
	if (event->context == CONTEXT_TASK)
		wait_take_user_stack(hook, labels);
}

/* Opens the slot of a wait that began at the time @start, or begins now if that is 0. */
static __always_inline void wait_publish_since(struct slot_bucket *bucket, uint64_t position,
					       const struct wait_event *event, uint64_t start)
{
	struct slot *slot = &bucket->slots[position];

	slot->labels.time = bpf_ktime_get_ns();
	slot->start = start ?: slot->labels.time - event->spun;
	slot->spin = event->spins ? -slot->start : event->spun;
	WRITE_ORDERED(bucket->states[position], event->state);
}

/* The clock starts here, last of all, so that none of the hook's own work counts as waiting. */
static __always_inline void wait_publish(struct slot_bucket *bucket, uint64_t position,
					 const struct wait_event *event)
{
	wait_publish_since(bucket, position, event, 0);
}

#endif
