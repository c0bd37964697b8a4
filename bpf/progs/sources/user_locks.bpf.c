// SPDX-License-Identifier: MIT
/*
 * Waits for user-space locks: sleeps on a futex that is a lock, from the switch-out until the task
 * runs again, which is how long the program sees them take. The wake-up in between gives the blame.
 *
 * The verdict on a sleep's site decides what becomes of it:
 *
 *     idle          nothing, apart from a second question now and then
 *     a lock        it takes a slot
 *     raw           it is noted apart, and takes a slot at its wake-up if that shows a lock
 *     none yet      it takes a slot if there is plenty of room, and the poller holds it back
 */
#include "bpf/progs/sources/user_locks.h"

#include "bpf/progs/core/scope.h"
#include "bpf/progs/core/user_stacks.h"
#include "bpf/progs/core/wait.h"
#include "bpf/progs/locks/futex_sites.h"
#include "bpf/progs/locks/raw_sleeps.h"
#include "bpf/progs/locks/user_holder.h"
#include "bpf/progs/locks/wakers.h"

/* Sleeps without a verdict get only this part of their thread's primary bucket. */
#define UNJUDGED_SLOTS (BUCKET_SLOTS / 2)

/* Each lock's first wait in a generation is unwound, up to this limit for one CPU. */
#define FIRST_STACKS_MAX 256
#define LOCKS_SEEN 512

struct first_stacks {
	uint64_t generation;
	uint32_t taken;
	uint32_t seen[LOCKS_SEEN]; /* a lock's id, mixed with the generation of its last stack */
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, uint32_t);
	__type(value, struct first_stacks);
} first_stacks SEC(".maps");

/* What the switch-out works on. Its BPF stack is needed for unwinding. */
struct new_sleep {
	struct futex_sleep sleep;
	struct wait_event event;
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, uint32_t);
	__type(value, struct new_sleep);
} new_sleeps SEC(".maps");

/* Waits of which both the wake-up and the switch-in were missed. */
uint64_t user_waits_missed;

/*
 * The weight of a stack for a wait for @lock, or 0 for no stack. The estimator needs one for each
 * lock, whatever @weight the budget gave.
 */
__noinline uint32_t user_locks_weigh_stack(struct hook_state *hook, uint64_t lock, uint32_t weight)
{
	struct first_stacks *first = array_at(&first_stacks, 0);
	uint32_t *seen, mark;

	if (!hook || !first)
		return weight;
	if (first->generation != hook->generation) {
		first->generation = hook->generation;
		first->taken = 0;
	}
	seen = &first->seen[within(lock >> 32, LOCKS_SEEN)];
	mark = (uint32_t)(lock + hook->generation);
	if (!weight && (*seen == mark || first->taken++ >= FIRST_STACKS_MAX))
		return 0;
	*seen = mark;
	return weight ?: 1;
}

/* Until the site can be walked, a stack has to be copied, which is allowed only a few times. */
static __always_inline void take_stack(struct hook_state *hook, struct slot *slot,
				       const struct futex_sleep *sleep)
{
	struct wait_key *key = &slot->labels.key;

	slot->weight = sleep->is_provisional ?
			       user_locks_weigh_stack(hook, key->lock ^ key->task, 0) :
			       user_locks_weigh_stack(hook, key->lock, stack_budget_draw(hook));
	if (slot->weight)
		key->stack = user_stack_take_uncut(hook, slot->labels.task.pid);
	if (key->stack == ID_NONE)
		key->flags |= WAIT_ESTIMATED;
}

/* The address of the lock that the futex at @address belongs to, or 0. */
__noinline uint64_t user_locks_follow(const struct lock_path *path, uint64_t address)
{
	if (!path)
		return 0;
	address = (address & path->mask) + path->add;
	for (int at = 0; at < LOCK_PATH_READS && at < path->reads; at++) {
		uint64_t word;

		if (bpf_probe_read_user(&word, sizeof(word), (void *)address))
			return 0;
		address = word + path->offsets[at];
	}
	return path->narrow ? (uint32_t)address : address;
}

/* Fills in all that the busy @slot says about the current task's sleep, apart from its stack. */
__noinline int user_locks_describe(struct slot *slot, const struct wait_event *event,
				   const struct futex_sleep *sleep, const struct known_site *site)
{
	struct wait_labels *labels;
	uint64_t lock;

	if (!slot || !event || !sleep)
		return 0;
	labels = &slot->labels;
	slot->woken = slot->weight = slot->ignored = 0;
	labels->key = (struct wait_key){ .cpu = (uint16_t)event->cpu,
					 .type = TYPE_FUTEX,
					 .flags = WAIT_SLEPT };
	wait_describe_waiter(labels, event);
	futex_describe(&labels->lock, bpf_get_current_task(), &sleep->arguments);
	if (site) {
		lock = user_locks_follow(&site->verdict.path, sleep->arguments.address);
		user_lock_apply(labels, &site->verdict, lock);
		return 0;
	}
	labels->lock.futex.site = sleep->site;
	labels->key.lock = hash_pair(sleep->site, sleep->arguments.address);
	labels->key.flags |= WAIT_LOCK_UNKNOWN;
	return 0;
}

static __always_inline void note_raw_sleep(struct hook_state *hook, const struct wait_event *event,
					   const struct futex_sleep *sleep,
					   const struct known_site *site)
{
	struct raw_sleep *raw = raw_sleep_claim(event->thread);

	if (!raw)
		return;
	user_locks_describe(&raw->slot, event, sleep, site);
	raw_sleeps_remember(&raw->slot.labels.lock);
	/* Most raw sleeps are idle, and not worth a stack. */
	if (raw_sleeps_have_shown_lock(&raw->slot.labels.lock))
		take_stack(hook, &raw->slot, sleep);
	else
		raw->slot.labels.key.flags |= WAIT_ESTIMATED;
	raw->slot.switch_count = sleep->switches;
	raw->slot.start = bpf_ktime_get_ns();
	WRITE_ORDERED(raw->state, event->state);
}

static __always_inline int claim_unjudged(struct hook_state *hook, uint32_t thread)
{
	uint32_t bucket = bucket_choice(&bucket_counts, thread, 0);
	int at = slot_claim(hook, array_at(&buckets, bucket), 0, UNJUDGED_SLOTS);

	return at == SLOT_NONE ? SLOT_NONE : (int)bucket * BUCKET_SLOTS + at;
}

/* A waker that has passed sched_waking still holds the pi_lock, or has changed the task's state. */
static __always_inline bool task_may_be_woken(void *any)
{
	struct task_struct___user *task = any;

	return (bpf_core_field_exists(task->pi_lock.raw_lock.val) &&
		READ_ONCE(task->pi_lock.raw_lock.val.counter)) ||
	       !(READ_ONCE(task->__state) & TASK_INTERRUPTIBLE);
}

/* @site is NULL if it has no verdict yet. */
static __always_inline void begin_user_wait(struct hook_state *hook, const struct wait_event *event,
					    const struct futex_sleep *sleep,
					    const struct known_site *site)
{
	int index = site ? wait_begin(hook, event, false) : claim_unjudged(hook, event->thread);
	struct slot_bucket *bucket = slot_bucket_of(index);
	uint64_t at = within((uint64_t)index, BUCKET_SLOTS);
	struct slot *slot;

	if (!bucket) {
		if (!site)
			futex_site_skip(sleep);
		return;
	}
	slot = &bucket->slots[at];
	slot->generation = hook->generation;
	slot->switch_count = sleep->switches;
	user_locks_describe(slot, event, sleep, site);
	if (!site)
		raw_sleeps_remember(&slot->labels.lock);
	if (sleep->stack == ID_NONE || sleep->is_cut) {
		take_stack(hook, slot, sleep);
	} else {
		slot->labels.key.stack = sleep->stack;
		slot->weight = 1;
	}
	user_holder_note_sleep(&slot->labels);
	wait_publish(bucket, at, event);
	if (task_may_be_woken(bpf_get_current_task_btf()))
		__sync_val_compare_and_swap(&bucket->states[at], event->state,
					    event->state | SLOT_MAYBE_WOKEN);
}

static __always_inline bool is_in_scope(void)
{
	return scope_has_cpu(bpf_get_smp_processor_id()) &&
	       scope_has_task(bpf_get_current_task_btf());
}

__noinline int user_locks_sleep(uint32_t switches)
{
	struct new_sleep *new = array_at(&new_sleeps, 0);
	struct futex_sleep *sleep;
	struct wait_event *event;
	struct hook_state *hook;
	struct known_site *site;

	/* This ends a wait whose switch-in was missed. */
	user_locks_run(task_current_thread(), switches);
	if (!can_read || !new || !is_in_scope())
		return 0;
	*new = (struct new_sleep){ .sleep.switches = (uint16_t)switches, .event.type = TYPE_FUTEX };
	sleep = &new->sleep;
	event = &new->event;
	if (!futex_read_own_call(&sleep->arguments) || !futex_may_lock(sleep->arguments.operation))
		return 0;
	futex_site_identify(sleep);
	site = bpf_map_lookup_elem(&futex_sites, &sleep->site);
	if (site && site->is_judged) {
		event->type = user_lock_type(site->verdict.kind);
		if (site->verdict.kind == USER_LOCK_NONE ?
			    READ_ONCE(shared_state.generation) < site->doubted_from :
			    !type_set_has(scope_types, event->type))
			return 0;
	}
	hook = wait_enter_hook(SOURCE_USER_LOCKS, event);
	if (!hook)
		return 0;
	if (!site || !site->is_judged) {
		if (site || futex_site_ask(hook, sleep))
			begin_user_wait(hook, event, sleep, NULL);
	} else if (site->verdict.kind == USER_LOCK_NONE) {
		site->doubted_from = UINT64_MAX;
		sleep->questions = site->questions;
		futex_site_ask(hook, sleep);
	} else if (event->type == TYPE_FUTEX) {
		note_raw_sleep(hook, event, sleep, site);
	} else {
		begin_user_wait(hook, event, sleep, site);
	}
	wait_leave_hook(hook);
	return 0;
}

/* The address of the futex that the current task is waking, or 0 for a timeout or a signal. */
__noinline uint64_t user_locks_woken_futex(struct hook_state *hook)
{
	struct futex_arguments arguments = { 0 };

	if (!hook ||
	    context_of(hook, bpf_get_smp_processor_id(), bpf_get_current_task_btf()) !=
		    CONTEXT_TASK ||
	    !futex_read_own_call(&arguments))
		return 0;
	return futex_wakes(arguments.operation) ? arguments.address : 0;
}

static __always_inline void note_wake(struct hook_state *hook, int index, uint32_t thread,
				      uint64_t futex)
{
	struct slot_bucket *bucket = slot_bucket_of(index);
	uint64_t at = within((uint64_t)index, BUCKET_SLOTS), state;
	struct slot *slot;

	if (!bucket)
		return;
	slot = &bucket->slots[at];
	state = READ_ONCE(bucket->states[at]);
	if (!slot_is_open_for(state, thread) || slot->woken ||
	    __sync_val_compare_and_swap(&bucket->states[at], state, SLOT_BUSY) != state)
		return;
	slot->labels.time = slot->woken = bpf_ktime_get_ns();
	wakers_blame(hook, slot, slot->woken, futex != 0);
	if (futex)
		user_holder_note_wake(&slot->labels, thread);
	if (slot->labels.key.flags & WAIT_LOCK_UNKNOWN &&
	    raw_sleeps_show_lock(&slot->labels.lock, futex)) {
		slot->labels.lock.futex.waker_waited = true;
		slot->labels.key.lock++; /* which gives such waits a row of their own */
	}
	WRITE_ORDERED(bucket->states[at], state);
}

__noinline int user_locks_wake(uint32_t thread, uint32_t on_cpu)
{
	int index = slot_find_open(thread, USER_LOCK_TYPES, 0);
	struct raw_sleep *raw = index == SLOT_NONE ? raw_sleep_take(thread) : NULL;
	struct wait_event event = { 0 };
	struct hook_state *hook;
	uint64_t futex;

	if (!can_read || (index == SLOT_NONE && !raw && !on_cpu))
		return 0;
	hook = wait_enter_hook(SOURCE_USER_LOCKS, &event);
	futex = user_locks_woken_futex(hook);
	if (raw) {
		index = raw_sleep_promote(hook, raw, thread, futex);
		WRITE_ORDERED(raw->state, SLOT_FREE);
	} else if (index == SLOT_NONE && futex) {
		wakers_note_early(thread);
	}
	if (hook) {
		note_wake(hook, index, thread, futex);
		wait_leave_hook(hook);
	}
	return 0;
}

/*
 * A wake-up can pass before the slot is open, so the switch-in does not rely on it. If the task has
 * been switched since it fell asleep, the wait's own switch-in was missed, and it ends at its
 * wake-up.
 */
__noinline int user_locks_run(uint32_t thread, uint32_t switches)
{
	int index = slot_find_open(thread, USER_LOCK_TYPES, 0);
	struct slot_bucket *bucket = slot_bucket_of(index);
	uint64_t at = within((uint64_t)index, BUCKET_SLOTS), state, end;
	struct raw_sleep *raw;
	struct slot *slot;

	if (!bucket) {
		raw = raw_sleep_take(thread);
		if (raw)
			WRITE_ORDERED(raw->state, SLOT_FREE);
		return 0;
	}
	slot = &bucket->slots[at];
	state = READ_ONCE(bucket->states[at]);
	end = slot->switch_count == (uint16_t)switches || slot->labels.key.flags & WAIT_AT_LEAST ?
		      bpf_ktime_get_ns() :
		      futex_wake_time(slot, state);
	if (!slot_is_open_for(state, thread))
		return 0;
	if (!slot->woken)
		wakers_blame_early(slot, thread);
	if (__sync_val_compare_and_swap(&bucket->states[at], state, end ?: SLOT_FREE) == state &&
	    !end && !(slot->labels.key.flags & WAIT_LOCK_UNKNOWN))
		__sync_fetch_and_add(&user_waits_missed, 1);
	return 0;
}
