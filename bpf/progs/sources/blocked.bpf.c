// SPDX-License-Identifier: MIT
/*
 * Blocked tasks: uninterruptible sleeps that are no waits for a lock, from the switch-out to the
 * wake-up.
 *
 * The switch-out only opens a slot, since it runs under the run queue's lock. The stack and the
 * object are taken at the wake-up, when the wait's length shows whether it is worth the cost. The
 * poller takes those of a wait that stays open, and finds each wait's type from its stack.
 */
#include "bpf/progs/core/task_iterator.h"
#include "bpf/progs/core/wait.h"
#include "bpf/progs/kernel/cgroup.h"
#include "bpf/progs/locks/sleep_object.h"
#include "bpf/progs/sources/user_locks.h"

/* A wait of this many nanoseconds is always unwound. */
#define LONG_WAIT 10000000

/* So is one of this length, and each thread's first, up to a limit for one CPU and generation. */
#define MEDIUM_WAIT 1000000
#define EXTRA_STACKS_MAX 256
#define THREADS_SEEN 256

#define SIGKILL_BIT (1 << 8)

struct sigpending___blocked {
	struct {
		unsigned long sig[1];
	} RELOCATED signal;
} RELOCATED;

struct task_struct___blocked {
	unsigned int __state, flags;
	int pid;
	int on_cpu;
	unsigned int in_iowait : 1;
	int softirq_disable_cnt;
	char comm[COMM_BYTES];
	struct raw_spinlock___task pi_lock;
	struct sigpending___blocked pending;
} RELOCATED;

struct extra_stacks {
	uint64_t generation;
	uint32_t taken;
	/* Each is a thread's id, mixed with the generation of its last stack. */
	uint32_t seen[THREADS_SEEN];
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, uint32_t);
	__type(value, struct extra_stacks);
} extra_stacks SEC(".maps");

const volatile type_set blocked_types, kernel_lock_types;

/* Frozen tasks and those that wait for a spinlock on PREEMPT_RT have states of their own. */
static __always_inline bool is_blocked(uint32_t state)
{
	return (state & (TASK_UNINTERRUPTIBLE | TASK_NOLOAD)) == TASK_UNINTERRUPTIBLE;
}

/* Whether the thread's sleep is part of a wait for a kernel lock. */
static __always_inline bool waits_for_lock(struct hook_state *hook, const struct wait_event *event)
{
	int index = slot_find_open(event->thread, kernel_lock_types | blocked_types, 0);
	struct hook_state *contention;

	if (index != SLOT_NONE) {
		/* An earlier sleep that is still open missed both its wake-up and its switch-in. */
		index = slot_find_open(event->thread, blocked_types, 0);
		if (likely(index == SLOT_NONE))
			return true;
		slot_abandon(hook, slot_bucket_of(index), (uint32_t)index % BUCKET_SLOTS,
			     (uint32_t)index % BUCKET_SLOTS + 1);
		return slot_find_open(event->thread, kernel_lock_types, 0) != SLOT_NONE;
	}
	/* A lock wait that found no slot is known only by the note that its hook left here. */
	contention = slot_spares_in_use() ? hook_state_of(SOURCE_CONTENTION, event->cpu) : NULL;
	return contention && slot_is_open_for(contention->last_lost, event->thread);
}

/*
 * A waker on another CPU may have passed sched_waking before the slot was open. It then either
 * still holds the task's pi_lock, or has changed the task's state, so they are read in that order.
 * Others take that lock too, which leaves it to the switch-in to decide.
 */
static __always_inline void check_early_wake(struct task_struct___blocked *task, uint64_t *state,
					     uint64_t open, uint64_t start)
{
	if (bpf_core_field_exists(task->pi_lock.raw_lock.val) &&
	    READ_ONCE(task->pi_lock.raw_lock.val.counter))
		__sync_val_compare_and_swap(state, open, open | SLOT_MAYBE_WOKEN);
	else if (!is_blocked(READ_ONCE(task->__state)))
		__sync_val_compare_and_swap(state, open, start + 1);
}

static __always_inline void begin_sleep(struct hook_state *hook, struct wait_event *event,
					struct task_struct___blocked *task)
{
	struct slot_bucket *bucket;
	struct slot *slot;
	uint64_t at;
	int index;

	if (!wait_is_wanted(event) || waits_for_lock(hook, event))
		return;
	index = wait_begin(hook, event, false);
	bucket = slot_bucket_of(index);
	if (!bucket)
		return;
	at = within((uint64_t)index, BUCKET_SLOTS);
	slot = &bucket->slots[at];
	slot->labels.lock = (struct lock_label){ 0 };
	slot->labels.key.flags = WAIT_SLEPT | WAIT_ESTIMATED;
	wait_take_user_stack(hook, &slot->labels);
	wait_publish(bucket, at, event);
	check_early_wake(task, &bucket->states[at], event->state, slot->start);
}

/* A task that runs again with its wait still open was not seen to be woken. */
__noinline int blocked_end_unwoken(int index)
{
	struct slot_bucket *bucket = slot_bucket_of(index);
	uint64_t at = within((uint64_t)index, BUCKET_SLOTS), state;

	if (!bucket)
		return 0;
	state = READ_ONCE(bucket->states[at]);
	if (state & SLOT_OPEN)
		__sync_val_compare_and_swap(&bucket->states[at], state,
					    state & SLOT_MAYBE_WOKEN ? bucket->slots[at].start + 1 :
								       bpf_ktime_get_ns());
	return 0;
}

static __always_inline int blocked_switch(uint64_t *arguments)
{
	struct task_struct___blocked *task = (void *)arguments[1], *next = (void *)arguments[2];
	bool preempted = (uint8_t)arguments[0];
	struct wait_event event = { 0 };
	struct hook_state *hook;
	int index = next->pid ? slot_find_open((uint32_t)next->pid, blocked_types, 0) : SLOT_NONE;

	if (unlikely(index != SLOT_NONE))
		blocked_end_unwoken(index);
	/* A pending signal can have kept the task runnable, which only its present state shows. */
	if (likely(!is_blocked((uint32_t)arguments[3])) || preempted || !task->__state)
		return 0;
	/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): within libbpf's macro */
	event.type = BPF_CORE_READ_BITFIELD(task, in_iowait) ? TYPE_IO : TYPE_SLEEP;
	hook = wait_enter_hook(SOURCE_BLOCKED, &event);
	if (hook) {
		begin_sleep(hook, &event, task);
		wait_leave_hook(hook);
	}
	return 0;
}

/*
 * Whether to unwind the wait of @slot, which lasted @length. Only a stack that is drawn from the
 * budget, or is its thread's first, gets a weight and so stands for the waits that have none.
 */
__noinline int blocked_deserves_stack(struct hook_state *hook, struct slot *slot, uint32_t thread,
				      uint64_t length)
{
	struct extra_stacks *extra = array_at(&extra_stacks, 0);
	uint32_t *seen, mark;

	if (!hook || !slot || !extra || length >= LONG_WAIT)
		return true;
	if (extra->generation != hook->generation) {
		extra->generation = hook->generation;
		extra->taken = 0;
	}
	seen = &extra->seen[within(thread, THREADS_SEEN)];
	mark = thread + (uint32_t)hook->generation * THREAD_IDS;
	if (extra->taken < EXTRA_STACKS_MAX && (length >= MEDIUM_WAIT || *seen != mark)) {
		extra->taken++;
		slot->weight = length < MEDIUM_WAIT;
		if (slot->weight)
			*seen = mark;
		return true;
	}
	slot->weight = stack_budget_draw(hook);
	return slot->weight != 0;
}

/* These kernel threads do the work of interrupts, which on PREEMPT_RT is nearly all of it. */
static __always_inline bool serves_interrupts(struct task_struct___blocked *task)
{
	uint32_t prefix = *(uint32_t *)task->comm;

	if (bpf_core_field_exists(task->softirq_disable_cnt) &&
	    (uint32_t)task->softirq_disable_cnt & softirq_bits)
		return true;
	return task->flags & PF_KTHREAD &&
	       (prefix == *(const uint32_t *)"irq/" || prefix == *(const uint32_t *)"ksoftirqd");
}

__noinline int blocked_blame_waker(struct hook_state *hook, struct wait_labels *labels)
{
	struct task_struct___blocked *waker = (void *)bpf_get_current_task_btf();

	if (!hook || !labels || !hardirq_bits || !waker->pid ||
	    context_of(hook, bpf_get_smp_processor_id(), waker) != CONTEXT_TASK ||
	    serves_interrupts(waker))
		return 0;
	labels->key.holder = task_describe(waker, TASK_TYPED, &labels->holder);
	labels->key.holder_cgroup = cgroup_id_of(waker);
	labels->key.flags |= WAIT_UNCERTAIN;
	return 0;
}

/* A task that is still on its CPU has no stack to take, and one older than locktop has its own. */
static __always_inline void describe_sleep(struct hook_state *hook, struct slot *slot,
					   struct task_struct___blocked *task, uint64_t now)
{
	struct wait_key *key = &slot->labels.key;
	long bytes;

	/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): within libbpf's macro */
	if ((bpf_core_field_exists(task->on_cpu) && BPF_CORE_READ_BITFIELD(task, on_cpu)) ||
	    key->stack != ID_NONE ||
	    !blocked_deserves_stack(hook, slot, (uint32_t)task->pid, now - slot->start))
		return;
	bytes = bpf_get_task_stack((void *)task, hook->stacks.frames, stack_bytes(), 0);
	key->stack = stack_intern(hook, bytes, 0, 0);
	if (key->stack == ID_NONE) {
		hook->lost_stacks++;
		return;
	}
	key->flags &= (uint8_t)~WAIT_ESTIMATED;
	sleep_object_find(&slot->labels, as_number((uint64_t)task));
}

static __always_inline void end_sleep(struct hook_state *hook, int index,
				      struct task_struct___blocked *task, uint64_t now)
{
	struct slot_bucket *bucket = slot_bucket_of(index);
	uint64_t at = within((uint64_t)index, BUCKET_SLOTS), state;

	if (!bucket)
		return;
	state = READ_ONCE(bucket->states[at]) & ~(uint64_t)SLOT_MAYBE_WOKEN;
	/* The switch-out may be adding SLOT_MAYBE_WOKEN just now. */
	if (!(state & SLOT_OPEN) ||
	    (__sync_val_compare_and_swap(&bucket->states[at], state, SLOT_BUSY) != state &&
	     __sync_val_compare_and_swap(&bucket->states[at], state | SLOT_MAYBE_WOKEN,
					 SLOT_BUSY) != (state | SLOT_MAYBE_WOKEN)))
		return;
	describe_sleep(hook, &bucket->slots[at], task, now);
	/* Whoever kills a task did not keep it waiting. */
	if (!(task->pending.signal.sig[0] & SIGKILL_BIT))
		blocked_blame_waker(hook, &bucket->slots[at].labels);
	WRITE_ORDERED(bucket->states[at], now);
}

static __always_inline int blocked_waking(uint64_t *arguments)
{
	struct task_struct___blocked *task = (void *)arguments[0];
	struct wait_event event = { 0 };
	struct hook_state *hook;
	int index;

	if (likely(!is_blocked(task->__state)))
		return 0;
	index = slot_find_open((uint32_t)task->pid, blocked_types, 0);
	hook = index == SLOT_NONE ? NULL : wait_enter_hook(SOURCE_BLOCKED, &event);
	if (hook) {
		end_sleep(hook, index, task, bpf_ktime_get_ns());
		wait_leave_hook(hook);
	}
	return 0;
}

SEC("?tp_btf/sched_switch")
int on_switch(uint64_t *arguments)
{
	return blocked_switch(arguments);
}

SEC("?tp_btf/sched_waking")
int on_waking(uint64_t *arguments)
{
	return blocked_waking(arguments);
}

/* Each hook slows every switch, so with the class user these two take the place of those above. */
SEC("?tp_btf/sched_switch")
int on_user_switch(uint64_t *arguments)
{
	user_locks_switch(arguments);
	return blocked_types ? blocked_switch(arguments) : 0;
}

SEC("?tp_btf/sched_waking")
int on_user_waking(uint64_t *arguments)
{
	user_locks_waking(arguments);
	return blocked_types ? blocked_waking(arguments) : 0;
}
