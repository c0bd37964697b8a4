// SPDX-License-Identifier: MIT
/*
 * The two hooks. Either may run with a lock held and interrupts off, so they allocate nothing and
 * take no lock. bpf/progs/shared/hook_state.h says how a wait gets from here to the poller.
 */
#include "bpf/progs/core/context.h"
#include "bpf/progs/core/scope.h"
#include "bpf/progs/core/slots.h"
#include "bpf/progs/core/stacks.h"
#include "bpf/progs/locks/holder.h"
#include "bpf/progs/locks/identity.h"

/* The flags of contention_begin. */
enum {
	FLAG_SPIN = 0x01,
	FLAG_READ = 0x02,
	FLAG_WRITE = 0x04,
	FLAG_RT = 0x08,
	FLAG_PERCPU = 0x10,
	FLAG_MUTEX = 0x20,
};

/* Each context has its own part of a CPU's bucket. Inner ones come first, where the end hook looks
 * first. */
#define SLOTS_PER_INTERRUPT 3

const volatile uint32_t hardirq_bits, softirq_bits;
const volatile int64_t preempt_count_distance;

/* The offsets of the pointer to a mutex's first waiter, and of the task within that waiter. */
const volatile uint32_t mutex_first_waiter, mutex_waiter_task;

struct task_struct___contention {
	unsigned int __state;
} RELOCATED;

struct event {
	uint64_t address;
	uint64_t state; /* of its slot while it is open */
	uint32_t cpu, thread;
	uint32_t type, context;
	bool spins;
};

__noinline uint32_t contention_type(uint32_t flags)
{
	switch (flags) {
	case FLAG_SPIN:
		return TYPE_SPINLOCK;
	case FLAG_SPIN | FLAG_READ:
		return TYPE_RWLOCK_READ;
	case FLAG_SPIN | FLAG_WRITE:
		return TYPE_RWLOCK_WRITE;
	case FLAG_MUTEX:
	case FLAG_MUTEX | FLAG_SPIN:
		return TYPE_MUTEX;
	case FLAG_READ:
		return TYPE_RWSEM_READ;
	case FLAG_WRITE:
		return TYPE_RWSEM_WRITE;
	case 0:
		return TYPE_SEMAPHORE;
	case FLAG_RT:
		return TYPE_RT_MUTEX;
	case FLAG_RT | FLAG_READ:
		return TYPE_RWLOCK_RT_READ;
	case FLAG_RT | FLAG_WRITE:
		return TYPE_RWLOCK_RT_WRITE;
	case FLAG_PERCPU | FLAG_READ:
		return TYPE_PCPU_SEM_READ;
	case FLAG_PERCPU | FLAG_WRITE:
		return TYPE_PCPU_SEM_WRITE;
	default:
		return TYPE_UNKNOWN;
	}
}

__noinline int contention_wanted(const struct event *event)
{
	if (!event || !(scope_types >> (event->type & 31) & 1) || !scope_has_cpu(event->cpu))
		return false;
	return event->context == CONTEXT_TASK ? scope_has_task(bpf_get_current_task_btf()) :
						scope_has_interrupts();
}

/*
 * Whether an unwanted wait needs a slot all the same, lest a part of it pass for a wanted one. Its
 * inner lock may be of a wanted type, and a mutex may begin again on another CPU or in another
 * cgroup.
 */
static __always_inline bool has_wanted_parts(const struct event *event)
{
	uint32_t inner_types = 1U << TYPE_SPINLOCK | 1U << TYPE_RT_MUTEX;

	if (!lock_sizes[within(event->type, BUCKET_SLOTS)])
		return false;
	return scope_by_cpu || cgroup_scoped ||
	       (!(scope_types >> (event->type & 31) & 1) && scope_types & inner_types);
}

/* All of a new wait's slot but its stacks, its holder and its start. */
__noinline int contention_describe(struct cpu_state *cpu, struct slot *slot,
				   const struct event *event)
{
	struct wait_key *key;
	void *task;

	if (!cpu || !slot || !event)
		return 0;
	key = &slot->labels.key;
	*key = (struct wait_key){ .cpu = (uint16_t)event->cpu, .type = (uint8_t)event->type };
	key->lock = lock_identify(cpu, &slot->labels.lock, event->address);
	task = bpf_get_current_task_btf();
	key->task = task_describe(task, TASK_TYPED, &slot->labels.task);
	if (event->context == CONTEXT_TASK)
		key->cgroup = cgroup_id_of(task);
	else
		key->task = key->cgroup = event->context == CONTEXT_HARDIRQ ? ID_IRQ : ID_SOFTIRQ;
	return 0;
}

/*
 * contention_spin_slot() and contention_task_slot() decide what a begin event means. They return
 * the place of the slot to go on with, which they have marked busy, or SLOT_NONE.
 */
#define SLOT_RESUMED (1 << 29) /* added to a slot whose wait had begun before */
#define SLOT_INNER (1 << 30)   /* or otherwise not to be counted */
#define SLOT_INDEX(found) ((uint32_t)(found) & (SLOT_RESUMED - 1))

__noinline int contention_spin_slot(struct cpu_state *cpu, struct event *event)
{
	struct slot_bucket *bucket = event ? array_at(&buckets, event->cpu) : NULL;
	uint32_t first, last;
	bool inner;
	int at;

	if (!cpu || !bucket)
		return SLOT_NONE;
	event->context = context_of(cpu, event->cpu, bpf_get_current_task_btf());
	first = event->context * SLOTS_PER_INTERRUPT;
	last = event->context == CONTEXT_TASK ? BUCKET_SLOTS : first + SLOTS_PER_INTERRUPT;

	inner = event->type == TYPE_SPINLOCK &&
		slot_surrounds(bucket, event->state, event->address, first, last);
	if (!inner) {
		/* Nothing else spins within a spin of the same context, so what is open there
		 * missed its end. */
		if (hardirq_bits)
			slot_abandon(cpu, bucket, 0, last);
		else if ((at = slot_find(bucket, event->state)) != SLOT_NONE)
			slot_abandon(cpu, bucket, (uint32_t)at, (uint32_t)at + 1);
		inner = event->type == TYPE_SPINLOCK && event->context == CONTEXT_TASK &&
			sleeper_surrounds(event->state, event->address);
	}
	if (!inner && !contention_wanted(event)) {
		if (!has_wanted_parts(event))
			return SLOT_NONE;
		inner = true;
	}
	at = slot_claim(cpu, bucket, first, last);
	if (at == SLOT_NONE) {
		cpu->lost_waits += !inner;
		return SLOT_NONE;
	}
	return ((int)event->cpu * BUCKET_SLOTS + at) | (inner ? SLOT_INNER : 0);
}

/*
 * Whether @event is a later phase of a wait. Only a mutex has those: it begins with a spin, and
 * again for each sleep and each further spin. A task spins again only as the first in the queue,
 * and has by then set its state for the next sleep, though a wake-up can undo that.
 */
__noinline int contention_is_later_phase(const struct event *event)
{
	struct task_struct___contention *task = (void *)bpf_get_current_task_btf();

	if (!event || event->type != TYPE_MUTEX)
		return false;
	if (!event->spins || task->__state)
		return true;
	return can_read && read_word(read_word(event->address + mutex_first_waiter) +
				     mutex_waiter_task) == bpf_get_current_task();
}

/* Marks the open slot at @place as busy if @event continues its wait, and frees it if not. */
__noinline int contention_resume(struct cpu_state *cpu, const struct event *event,
				 uint32_t slot_index)
{
	struct slot_bucket *bucket = array_at(&buckets, slot_index / BUCKET_SLOTS);
	uint64_t at = within(slot_index, BUCKET_SLOTS);
	bool resumes;

	if (!bucket || !event)
		return false;
	/* Without the lock's queue to go by, a spin after a sleep must pass for a later phase. */
	resumes = contention_is_later_phase(event) ||
		  (!can_read && event->type == TYPE_MUTEX && (int64_t)bucket->slots[at].spin >= 0);
	if (resumes && __sync_val_compare_and_swap(&bucket->states[at], event->state, SLOT_BUSY) ==
			       event->state)
		return true;
	slot_abandon(cpu, bucket, (uint32_t)at, (uint32_t)at + 1);
	return false;
}

/* Whether @event is part of a wait that found no slot, and so is already counted as lost. */
static __always_inline bool is_part_of_lost_wait(struct cpu_state *cpu, const struct event *event)
{
	uint64_t offset = event->state - cpu->last_lost;

	if (likely(!READ_ONCE(shared_state.lost_sleepers)))
		return false;
	cpu->last_lost = 0;
	/* On PREEMPT_RT a reader goes straight on to wait for the mutex within its lock. */
	if (event->type == TYPE_RT_MUTEX)
		return offset && offset < lock_sizes[TYPE_RWLOCK_RT_READ];
	return contention_is_later_phase(event);
}

__noinline int contention_task_slot(struct cpu_state *cpu, struct event *event)
{
	bool wanted;
	int slot_index;

	if (!cpu || !event)
		return SLOT_NONE;
	slot_index = sleeper_find(event->state);
	if (slot_index != SLOT_NONE && contention_resume(cpu, event, (uint32_t)slot_index))
		return slot_index | SLOT_RESUMED;
	if (event->type == TYPE_RT_MUTEX && sleeper_surrounds(event->state, event->address))
		return SLOT_NONE;
	wanted = contention_wanted(event);
	if ((!wanted && !has_wanted_parts(event)) || is_part_of_lost_wait(cpu, event))
		return SLOT_NONE;
	slot_index = sleeper_claim(cpu, event->thread);
	if (slot_index != SLOT_NONE)
		return slot_index | (wanted ? 0 : SLOT_INNER);
	if (wanted) {
		__sync_fetch_and_add(&shared_state.lost_sleepers, 1);
		cpu->last_lost = event->state;
	}
	return SLOT_NONE;
}

/* A mutex wait changes between spinning and sleeping. */
__noinline int contention_change_phase(struct slot *slot, uint32_t spins)
{
	uint64_t now = bpf_ktime_get_ns();

	if (slot)
		slot->spin = slot_spin_at(slot->spin, now) - (spins ? now : 0);
	return 0;
}

/* Whether the wait is to get its stack now. */
__noinline int contention_enter_phase(struct cpu_state *cpu, struct slot *slot,
				      const struct event *event, uint32_t resumed)
{
	struct wait_key *key;

	if (!cpu || !slot || !event)
		return false;
	key = &slot->labels.key;
	if (event->spins) {
		if (resumed)
			return false;
		slot->weight = stack_budget_draw(cpu);
		key->flags = slot->weight ? 0 : WAIT_ESTIMATED;
		return slot->weight != 0;
	}
	if (key->flags & WAIT_SLEPT)
		return false;
	slot->weight = 0;
	key->flags = WAIT_SLEPT;
	holder_describe(&slot->labels);
	return key->stack == ID_NONE;
}

static __always_inline void take_stacks(void *context, struct cpu_state *cpu, struct slot *slot,
					const struct event *event)
{
	struct wait_labels *labels = &slot->labels;
	long bytes = bpf_get_stack(context, cpu->stacks.frames, stack_bytes(), 0);

	labels->key.stack = stack_intern(cpu, bytes, 0, 0);
	cpu->lost_stacks += labels->key.stack == ID_NONE;
	if (!user_stacks || event->context != CONTEXT_TASK)
		return;
	bytes = bpf_get_stack(context, cpu->stacks.frames, stack_bytes(), BPF_F_USER_STACK);
	labels->key.user_stack = stack_intern(
		cpu, bytes, process_instance_id(bpf_get_current_task_btf(), TASK_TYPED),
		labels->task.pid);
}

static __always_inline void begin(void *context, struct cpu_state *cpu, struct event *event)
{
	int found = event->type <= TYPE_RWLOCK_WRITE ? contention_spin_slot(cpu, event) :
						       contention_task_slot(cpu, event);
	struct slot_bucket *bucket = array_at(&buckets, SLOT_INDEX(found) / BUCKET_SLOTS);
	uint64_t at = within((uint64_t)found, BUCKET_SLOTS);
	struct slot *slot;

	if (found == SLOT_NONE || !bucket)
		return;
	slot = &bucket->slots[at];

	if (found & SLOT_RESUMED) {
		contention_change_phase(slot, event->spins);
	} else {
		slot->generation = cpu->generation;
		slot->inner = found & SLOT_INNER;
		slot->labels.key.type = (uint8_t)event->type;
		slot->labels.lock.address = event->address;
		if (!(found & SLOT_INNER))
			contention_describe(cpu, slot, event);
	}
	if (!slot->inner && contention_enter_phase(cpu, slot, event, found & SLOT_RESUMED))
		take_stacks(context, cpu, slot, event);

	/* The clock starts last, so that none of the work above counts as waiting. */
	if (!(found & SLOT_RESUMED)) {
		slot->labels.time = slot->start = bpf_ktime_get_ns();
		slot->spin = event->spins ? -slot->start : 0;
	}
	WRITE_ORDERED(bucket->states[at], event->state);
}

SEC("tp_btf/contention_begin")
int on_lock_begin(uint64_t *arguments)
{
	struct event event = {
		.cpu = bpf_get_smp_processor_id(),
		.thread = task_current_thread(),
		.context = CONTEXT_TASK,
	};
	struct cpu_state *cpu = array_at(&cpu_states, event.cpu);
	uint32_t flags = (uint32_t)arguments[1];
	uint64_t sequence;

	if (!cpu)
		return 0;
	sequence = cpu->sequence;
	/* Since Linux 6.1 the kernel itself keeps a program from interrupting itself. */
	if (sequence & 1) {
		cpu->lost_waits++;
		return 0;
	}
	WRITE_ORDERED(cpu->sequence, sequence + 1);
	cpu->generation = READ_ONCE(shared_state.generation);

	event.address = arguments[0];
	event.state = slot_open_state(event.thread, event.address);
	event.type = contention_type(flags);
	event.spins = flags & FLAG_SPIN;
	begin(arguments, cpu, &event);

	WRITE_ONCE(cpu->sequence, sequence + 2);
	return 0;
}

static __always_inline bool end_in(struct slot_bucket *bucket, uint64_t state, uint64_t now)
{
	if (!bucket)
		return false;
#pragma unroll
	for (int at = 0; at < BUCKET_SLOTS; at++) {
		if (bucket->states[at] == state) {
			WRITE_ONCE(bucket->states[at], now);
			return true;
		}
	}
	return false;
}

__noinline int contention_end_in_spare(uint64_t state, uint64_t now)
{
	uint32_t slot_index = (uint32_t)sleeper_find(state);
	struct slot_bucket *bucket = array_at(&buckets, slot_index / BUCKET_SLOTS);

	if (bucket)
		WRITE_ONCE(bucket->states[within(slot_index, BUCKET_SLOTS)], now);
	return 0;
}

/* The lock is held here, so every nanosecond delays all of its other waiters. */
SEC("tp_btf/contention_end")
int on_lock_end(uint64_t *arguments)
{
	uint64_t now = bpf_ktime_get_ns();
	uint32_t thread = task_current_thread();
	uint64_t state = slot_open_state(thread, arguments[0]);

	if (!end_in(array_at(&buckets, bpf_get_smp_processor_id()), state, now) &&
	    !end_in(array_at(&buckets, bucket_choice(&bucket_counts, thread, 0)), state, now) &&
	    spare_buckets_in_use())
		contention_end_in_spare(state, now);
	return 0;
}
