// SPDX-License-Identifier: MIT
/*
 * A spin that is not drawn takes no slot, and only notes when it began. Multiplying a long spin
 * would make a false spike, so each kind of wait is counted in its own way:
 *
 *     shorter than SHORT_SPIN    a drawn one stands for those that were not drawn
 *     up to a jiffy              a drawn one counts once. Any other is noticed only if the jiffies
 *                                move on during it, so it counts as jiffy / length spins
 *     longer, or it sleeps       it is noticed, and counts once
 *
 * What a storm feels most is a reading of the clock while its lock is held. The end of an untimed
 * spin therefore reads the clock only if the jiffies have moved on.
 */
#include "bpf/progs/locks/spin_sample.h"

#include "bpf/progs/locks/turns.h"

#define MUTEX_SPINNERS 512

/* The most spins that one CPU should time in a generation. */
const volatile uint32_t spin_quota;
const volatile uint64_t jiffy_length; /* in nanoseconds */

/* A lock's first spins are all timed, so that rare locks stay exact. They fit beside the draws. */
#define FIRST_SPINS (spin_quota / (3 * SPUN_LOCKS))

_Static_assert(SPIN_CONTEXTS == CONTEXT_TASK + 1, "each context needs an entry");

struct mutex_spinner mutex_spinners[MUTEX_SPINNERS];

static __always_inline struct untimed_spin *mutex_spin_of(uint32_t thread)
{
	return &mutex_spinners[within(thread, MUTEX_SPINNERS)].spin;
}

static __always_inline struct untimed_spin *spinlock_spin_of(struct hook_state *hook,
							     uint64_t state)
{
	for (uint32_t context = 0; context < SPIN_CONTEXTS; context++)
		if (hook->spins.on_spinlock[context].state == state)
			return &hook->spins.on_spinlock[context];
	return NULL;
}

static __always_inline struct spun_lock *spun_lock_of(struct hook_state *hook, uint64_t address)
{
	return &hook->spins.locks[within(hash_add(HASH_SEED, address) >> 32, SPUN_LOCKS)];
}

/* Whether to time the spin of @event. */
static __always_inline bool draw(struct spin_sample *spins, struct spun_lock *lock,
				 struct wait_event *event)
{
	uint64_t generation = READ_ONCE(shared_state.generation);
	struct budget *budget = &spins->budget;
	uint32_t period;

	if (budget->generation != generation)
		budget_renew(budget, generation, spin_quota, bpf_get_prandom_u32());
	if (lock->generation != (uint32_t)generation) {
		lock->generation = (uint32_t)generation;
		lock->spins = 0;
	}
	/* The last of these marks the lock as estimated, even if no later spin is drawn. */
	if (++lock->spins <= FIRST_SPINS) {
		event->stands_for = lock->spins == FIRST_SPINS && budget->period > 1;
		return true;
	}
	period = budget_draw(budget, spin_quota);
	event->stands_for = period > 1 ? period : 0;
	spins->untimed += !period;
	return period != 0;
}

/* Whether a mutex's event begins a new wait, whose thread's entry is not in use by another. */
static __always_inline bool begins_mutex_wait(struct wait_event *event, struct untimed_spin *spin,
					      uint64_t state)
{
	uint64_t noted = READ_ONCE(spin->state);

	if (noted) {
		if (!slot_is_open_for(noted, slot_thread(state)))
			return false;
		if (noted == state && !event->spins)
			event->spun = bpf_ktime_get_ns() - spin->start;
		WRITE_ONCE(spin->state, 0);
	}
	return event->spins && slot_find_for_thread(state) == SLOT_NONE;
}

/*
 * Spins of one context do not nest, so one that is still noted there, or in a context that
 * interrupts it, missed its end. The end of a later spin must not find it.
 */
static __always_inline void abandon_spins(struct hook_state *hook, uint32_t context)
{
	for (uint32_t inner = 0; inner < SPIN_CONTEXTS && inner <= context; inner++) {
		struct untimed_spin *spin = &hook->spins.on_spinlock[inner];

		if (unlikely(spin->state)) {
			hook->lost_waits += spin->is_wanted;
			spin->state = 0;
		}
	}
}

__noinline int spin_sample_begin(struct wait_event *event)
{
	uint32_t cpu = bpf_get_smp_processor_id(), thread = task_current_thread();
	struct hook_state *hook = hook_state_of(SOURCE_CONTENTION, cpu);
	struct untimed_spin *spin = mutex_spin_of(thread);
	uint64_t state;
	bool is_wanted;

	if (!hook || !event)
		return true;
	state = slot_open_state(SOURCE_CONTENTION, thread, event->address);
	event->cpu = cpu;
	event->context = CONTEXT_TASK;
	if (event->type == TYPE_SPINLOCK) {
		/* The spinlock inside a mutex is part of the wait for that mutex. */
		if (state - spin->state < lock_sizes[TYPE_MUTEX])
			return false;
		event->context = context_of(hook, cpu, bpf_get_current_task_btf());
		spin = &hook->spins.on_spinlock[event->context];
	} else if (event->type != TYPE_MUTEX || !begins_mutex_wait(event, spin, state)) {
		return true;
	}
	abandon_spins(hook, event->context);
	/* A storm that is out of scope must not use up the budget. */
	is_wanted = wait_is_wanted(event);
	if (is_wanted && draw(&hook->spins, spun_lock_of(hook, event->address), event))
		return true;
	/* A thread on another CPU may have taken a mutex's entry meanwhile. */
	if (__sync_val_compare_and_swap(&spin->state, 0, state))
		return true;
	spin->is_wanted = is_wanted;
	spin->jiffies = bpf_jiffies64();
	spin->start = bpf_ktime_get_ns();
	return false;
}

__noinline int spin_sample_end(struct wait_event *event)
{
	struct hook_state *hook = hook_state_of(SOURCE_CONTENTION, bpf_get_smp_processor_id());
	uint32_t thread = task_current_thread();
	struct untimed_spin *spin;
	uint64_t state;

	if (!hook || !event)
		return true;
	state = slot_open_state(SOURCE_CONTENTION, thread, event->address);
	spin = spinlock_spin_of(hook, state);
	event->type = TYPE_SPINLOCK;
	if (!spin) {
		spin = mutex_spin_of(thread);
		event->type = TYPE_MUTEX;
		if (spin->state != state)
			return true;
		turns_miss_one(event->address);
	}
	if (spin->jiffies != bpf_jiffies64())
		event->spun = bpf_ktime_get_ns() - spin->start;
	WRITE_ONCE(spin->state, 0);
	if (event->spun < SHORT_SPIN)
		return false;
	/* The random part rounds up or down, so that the average is right. */
	if (event->spun < jiffy_length)
		event->stands_for =
			(uint32_t)((jiffy_length + bpf_get_prandom_u32() % event->spun) /
				   event->spun);
	return true;
}
