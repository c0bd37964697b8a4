// SPDX-License-Identifier: MIT
/*
 * Waits for kernel locks, from the tracepoints contention_begin and contention_end.
 *
 * Events and waits do not match one to one. A mutex begins anew for each phase of spinning or
 * sleeping, and a lock can contain another lock, whose events are part of the outer wait.
 */
#include "bpf/progs/core/scope.h"
#include "bpf/progs/core/wait.h"
#include "bpf/progs/locks/holder.h"
#include "bpf/progs/locks/identity.h"
#include "bpf/progs/locks/spin_sample.h"
#include "bpf/progs/locks/turns.h"

/* The flags of contention_begin. */
enum {
	FLAG_SPIN = 0x01,
	FLAG_READ = 0x02,
	FLAG_WRITE = 0x04,
	FLAG_RT = 0x08,
	FLAG_PERCPU = 0x10,
	FLAG_MUTEX = 0x20,
};

/* Added to the index of a slot whose wait had begun before this event. */
#define SLOT_RESUMED (1 << 30)

const volatile uint32_t lock_sizes[TYPE_SET_BITS];

struct task_struct___contention {
	unsigned int __state;
} RELOCATED;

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

static __always_inline uint32_t lock_size(uint32_t type)
{
	return lock_sizes[within(type, TYPE_SET_BITS)];
}

/* Inlined in the loop below, these tests would give the verifier half a million steps to follow. */
__noinline int contention_slot_encloses(const struct slot_bucket *bucket, uint32_t at,
					uint64_t address, uint32_t first, uint32_t last)
{
	const struct wait_labels *outer;

	if (!bucket || at < first || at >= last)
		return false;
	outer = &bucket->slots[within(at, BUCKET_SLOTS)].labels;
	return address - outer->lock.address < lock_size(outer->key.type);
}

/* Whether the thread waits, at a position in [@first, @last), for a lock around that of @event. */
__noinline int contention_bucket_encloses(const struct slot_bucket *bucket,
					  const struct wait_event *event, uint32_t first,
					  uint32_t last)
{
	uint32_t thread;

	if (!bucket || !event)
		return false;
	thread = event->thread;
	for (uint32_t at = 0; at < BUCKET_SLOTS; at++)
		if (unlikely(slot_is_open_for(bucket->states[at], thread)) &&
		    contention_slot_encloses(bucket, at, event->address, first, last))
			return true;
	return false;
}

/* Whether the lock of @event lies inside a sleeping lock that the thread is waiting for. */
__noinline int contention_is_in_sleeping_lock(const struct wait_event *event)
{
	for (uint32_t choice = 0, choices = slot_choices_in_use(); event && choice < choices;
	     choice++)
		if (contention_bucket_encloses(
			    array_at(&buckets,
				     bucket_choice(&bucket_counts, event->thread, choice)),
			    event, 0, BUCKET_SLOTS))
			return true;
	return false;
}

/*
 * Whether an unwanted wait needs a slot all the same, so that no part of it passes for a wanted
 * wait. Its sleep may pass for a blocked task's, its inner lock may be of a wanted type, and a
 * mutex may begin again on another CPU or in another cgroup.
 */
static __always_inline bool has_wanted_parts(const struct wait_event *event)
{
	type_set inner_types = TYPE_BIT(TYPE_SPINLOCK) | TYPE_BIT(TYPE_RT_MUTEX);

	if (type_set_has(scope_types, TYPE_SLEEP) && !type_set_has(scope_types, event->type) &&
	    !wait_never_sleeps(event))
		return true;
	if (!lock_size(event->type))
		return false;
	return scope_by_cpu || cgroup_scoped ||
	       (!type_set_has(scope_types, event->type) && scope_types & inner_types);
}

/* The index of a busy slot for a wait on a spinlock or rwlock, or SLOT_NONE. */
__noinline int contention_spin_slot(struct hook_state *hook, struct wait_event *event)
{
	struct slot_bucket *bucket = event ? array_at(&buckets, event->cpu) : NULL;
	bool ignored;
	int at;

	if (!hook || !bucket)
		return SLOT_NONE;
	event->context = context_of(hook, event->cpu, bpf_get_current_task_btf());
	ignored = event->type == TYPE_SPINLOCK &&
		  contention_bucket_encloses(bucket, event, wait_first_position(event),
					     wait_end_position(event));
	if (!ignored) {
		/* Spins of one context do not nest, so one that is still open missed its end. */
		if (hardirq_bits)
			slot_abandon(hook, bucket, 0, wait_end_position(event));
		else if ((at = slot_find(bucket, event->state)) != SLOT_NONE)
			slot_abandon(hook, bucket, (uint32_t)at, (uint32_t)at + 1);
		ignored = event->type == TYPE_SPINLOCK && event->context == CONTEXT_TASK &&
			  contention_is_in_sleeping_lock(event);
	}
	if (!ignored && !wait_is_wanted(event)) {
		if (!has_wanted_parts(event))
			return SLOT_NONE;
		ignored = true;
	}
	return wait_begin(hook, event, ignored);
}

/*
 * Whether @event is a later phase of a mutex wait. Such a wait always begins with a spin. A task
 * spins again only as the first in the mutex's queue, and has by then set its state for the next
 * sleep, though a wake-up can undo that.
 */
__noinline int contention_is_later_phase(const struct wait_event *event)
{
	struct task_struct___contention *task = (void *)bpf_get_current_task_btf();

	if (!event || event->type != TYPE_MUTEX)
		return false;
	if (!event->spins || task->__state)
		return true;
	return holder_first_waiter(TYPE_MUTEX, event->address) == bpf_get_current_task();
}

/* Marks the open slot at @index as busy if @event continues its wait, and frees it if not. */
__noinline int contention_resume(struct hook_state *hook, const struct wait_event *event, int index)
{
	struct slot_bucket *bucket = slot_bucket_of(index);
	uint64_t at = within((uint64_t)index, BUCKET_SLOTS), now;
	struct slot *slot;
	bool resumes;

	if (!bucket || !event)
		return false;
	slot = &bucket->slots[at];
	/* Where the queue cannot be read, any spin after a sleep is taken for a later phase. */
	resumes = contention_is_later_phase(event) ||
		  (!can_read && event->type == TYPE_MUTEX && (int64_t)slot->spin >= 0);
	if (!resumes || __sync_val_compare_and_swap(&bucket->states[at], event->state, SLOT_BUSY) !=
				event->state) {
		slot_abandon(hook, bucket, (uint32_t)at, (uint32_t)at + 1);
		return false;
	}
	now = bpf_ktime_get_ns();
	slot->spin = slot_spin_at(slot->spin, now) - (event->spins ? now : 0);
	return true;
}

/* Whether @event is part of a wait that found no slot, and so is already counted as lost. */
static __always_inline bool is_part_of_lost_wait(struct hook_state *hook,
						 const struct wait_event *event)
{
	uint64_t offset = event->state - hook->last_lost;

	if (likely(!READ_ONCE(shared_state.lost_sleepers)))
		return false;
	hook->last_lost = 0;
	/* A wait that began untimed has never asked for a slot. */
	if (event->spun)
		return false;
	/* On PREEMPT_RT a reader goes straight on to wait for the rt_mutex inside its lock. */
	if (event->type == TYPE_RT_MUTEX)
		return offset && offset < lock_sizes[TYPE_RWLOCK_RT_READ];
	return contention_is_later_phase(event);
}

/* The index of a busy slot for a sleeping lock's wait, perhaps with SLOT_RESUMED, or SLOT_NONE. */
__noinline int contention_sleep_slot(struct hook_state *hook, struct wait_event *event)
{
	bool wanted;
	int index;

	if (!hook || !event)
		return SLOT_NONE;
	index = slot_find_for_thread(event->state);
	if (index != SLOT_NONE && contention_resume(hook, event, index))
		return index | SLOT_RESUMED;
	if (event->type == TYPE_RT_MUTEX && contention_is_in_sleeping_lock(event))
		return SLOT_NONE;
	wanted = wait_is_wanted(event);
	if ((!wanted && !has_wanted_parts(event)) || is_part_of_lost_wait(hook, event))
		return SLOT_NONE;
	return wait_begin(hook, event, !wanted);
}

/*
 * Notes the lock of a new wait, and the holder at the wait's first sleep. Returns whether to take
 * the stack now: every wait that sleeps or is known to be long gets one, and other spins get one
 * within the budget.
 */
__noinline int contention_describe(struct hook_state *hook, struct slot *slot,
				   const struct wait_event *event, uint32_t resumed)
{
	struct wait_key *key;

	if (!hook || !slot || !event)
		return false;
	key = &slot->labels.key;
	if (!resumed)
		key->lock = identity_of_lock(hook, &slot->labels.lock, event->address, event->type);
	if (!wait_never_sleeps(event))
		turns_note_wait(slot, resumed);
	if (event->spins) {
		if (resumed)
			return false;
		slot->stands_for = (uint16_t)event->stands_for;
		slot->began_untimed = event->spun;
		key->flags = event->stands_for ? WAIT_SAMPLED : 0;
		if (event->spun)
			return true;
		slot->weight = stack_budget_draw(hook);
		key->flags |= slot->weight ? 0 : WAIT_ESTIMATED;
		return slot->weight != 0;
	}
	if (key->flags & WAIT_SLEPT)
		return false;
	slot->weight = 0;
	key->flags = WAIT_SLEPT;
	holder_describe(&slot->labels, true);
	return key->stack == ID_NONE;
}

static __always_inline void open_slot(void *context, struct hook_state *hook,
				      struct wait_event *event)
{
	int found = wait_never_sleeps(event) ? contention_spin_slot(hook, event) :
					       contention_sleep_slot(hook, event);
	struct slot_bucket *bucket = slot_bucket_of(found & ~SLOT_RESUMED);
	uint64_t at = within((uint64_t)found, BUCKET_SLOTS);
	struct slot *slot;

	if (found == SLOT_NONE || !bucket)
		return;
	slot = &bucket->slots[at];
	if (!slot->ignored && contention_describe(hook, slot, event, found & SLOT_RESUMED))
		wait_take_stacks(context, hook, &slot->labels, event);
	if (found & SLOT_RESUMED)
		WRITE_ORDERED(bucket->states[at], event->state);
	else
		wait_publish(bucket, at, event);
}

static __always_inline void begin(void *context, struct wait_event *event)
{
	struct hook_state *hook = wait_enter_hook(SOURCE_CONTENTION, event);

	if (hook) {
		open_slot(context, hook, event);
		wait_leave_hook(hook);
	}
}

/* @error is 0 if the waiter has got the lock. Any time spent here then delays all other waiters. */
static __always_inline void end(uint64_t address, int error)
{
	uint64_t now = bpf_ktime_get_ns();
	uint32_t thread = task_current_thread();
	uint64_t state = slot_open_state(SOURCE_CONTENTION, thread, address);

	if (slot_end(array_at(&buckets, bpf_get_smp_processor_id()), state, now))
		return;
	if (!turns_are_resting(address) && !error)
		turns_of_kernel_lock(slot_by_index(slot_find_for_thread(state)), address, now);
	if (!slot_end(array_at(&buckets, bucket_choice(&bucket_counts, thread, 0)), state, now) &&
	    slot_spares_in_use())
		slot_end_for_thread(state, now);
}

static __always_inline void read_event(struct wait_event *event, const uint64_t *arguments)
{
	uint32_t flags = (uint32_t)arguments[1];

	event->address = arguments[0];
	event->type = contention_type(flags);
	event->spins = flags & FLAG_SPIN;
}

SEC("?tp_btf/contention_begin")
int on_lock_begin(uint64_t *arguments)
{
	struct wait_event event = { 0 };

	read_event(&event, arguments);
	begin(arguments, &event);
	return 0;
}

SEC("?tp_btf/contention_end")
int on_lock_end(uint64_t *arguments)
{
	end(arguments[0], (int)arguments[1]);
	return 0;
}

/* With --max-overhead, these two take the place of those above. */
SEC("?tp_btf/contention_begin")
int on_capped_begin(uint64_t *arguments)
{
	struct wait_event event = { 0 };

	read_event(&event, arguments);
	if (spin_sample_begin(&event))
		begin(arguments, &event);
	return 0;
}

SEC("?tp_btf/contention_end")
int on_capped_end(uint64_t *arguments)
{
	struct wait_event event = { .address = arguments[0], .spins = true };

	if (!spin_sample_end(&event))
		return 0;
	/* The waiter is still in its call to lock, so the stack here shows the same caller. */
	if (event.spun)
		begin(arguments, &event);
	end(arguments[0], (int)arguments[1]);
	return 0;
}
