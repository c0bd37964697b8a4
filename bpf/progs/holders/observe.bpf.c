// SPDX-License-Identifier: MIT
#include "bpf/progs/holders/observe.h"

#include "bpf/progs/core/slots.h"
#include "bpf/progs/holders/task_state.h"
#include "bpf/progs/kernel/cgroup.h"
#include "bpf/progs/kernel/task.h"
#include "bpf/progs/locks/file_holder.h"
#include "bpf/progs/locks/file_request.h"
#include "bpf/progs/locks/holder.h"
#include "bpf/progs/locks/user_holder.h"

/* This many steps through a file's locks or a task's descriptors make one unit of cost. */
#define STEPS_PER_COST 4

/* The most steps through the processes that share a user lock. */
#define MAPPER_STEPS_MAX 256

/* One of each is enough, since only one clock ticks at a time. */
static struct wait_labels file_labels;
static struct user_holder user_holder __attribute__((used));

static __always_inline bool is_awake(uint32_t state)
{
	return state == HOLDER_RUNNING || state == HOLDER_RUNNABLE || state == HOLDER_THROTTLED;
}

/* The state of a lock that is there for the taking by a task in @state. */
static __always_inline uint8_t handoff_state(uint32_t state)
{
	return is_awake(state) && state != HOLDER_RUNNING ? HOLDER_WAITER_RUNNABLE : HOLDER_HANDOFF;
}

/* Makes @task the holder. Returns false if it has exited, and left its address in the lock. */
__noinline int observe_task(struct holder_observation *seen, uint64_t task)
{
	if (!seen || !process_task_exists(task))
		return false;
	seen->state = (uint8_t)task_state_of(task);
	seen->holder = task_describe((void *)task, TASK_BARE, &seen->label);
	seen->holder_cgroup = cgroup_id_read(task);
	seen->task = task;
	seen->on_clock = task == bpf_get_current_task();
	if (seen->state == HOLDER_RUNNING)
		seen->cpu = task_cpu_of(task);
	return true;
}

/* A waiter that sleeps although the lock is free is queued behind one that has been woken. */
static __always_inline bool observe_free_lock(struct holder_observation *seen, uint64_t lock,
					      uint32_t thread)
{
	uint32_t state = task_state_of(process_find_task(thread));

	if (!is_awake(state)) {
		uint64_t first = holder_first_waiter(seen->type, lock);

		if (process_task_exists(first))
			state = task_state_of(first);
	}
	seen->state = handoff_state(state);
	return true;
}

/* Whether @owner still waits for @lock, and is not stuck on a lock that it held already. */
static __always_inline bool was_handed(uint64_t owner, uint64_t lock)
{
	const struct slot *slot = slot_by_index(slot_find_for_thread(
		slot_open_state(SOURCE_CONTENTION, task_thread_of(owner), lock)));

	return slot && slot->labels.key.holder != slot->labels.key.task;
}

/* A reader is counted among the holders before it is woken, so one that is awake has the lock. */
static __always_inline bool observe_readers(struct holder_observation *seen, uint64_t lock,
					    uint32_t thread)
{
	uint64_t reader;

	if (seen->type == TYPE_RWSEM_READ) {
		uint32_t state = task_state_of(process_find_task(thread));

		if (is_awake(state)) {
			seen->state = handoff_state(state);
			return true;
		}
	}
	reader = holder_reader(seen->type, lock, false);
	if (reader && task_thread_of(reader) != thread) {
		if (was_handed(reader, lock)) {
			seen->state = handoff_state(task_state_of(reader));
			return true;
		}
		seen->uncertain = true;
		return observe_task(seen, reader);
	}
	seen->holder = ID_READERS;
	seen->state = HOLDER_READERS;
	return true;
}

static __always_inline bool observe_kernel_lock(struct holder_observation *seen, uint64_t lock,
						uint32_t thread)
{
	uint64_t owner = holder_of(seen->type, lock);

	if (owner == ID_NONE)
		return observe_free_lock(seen, lock, thread);
	if (owner == ID_READERS)
		return observe_readers(seen, lock, thread);
	if (was_handed(owner, lock)) {
		seen->state = handoff_state(task_state_of(owner));
		return true;
	}
	if (!observe_task(seen, owner))
		return false;
	/* It has run to release the lock, and the state that was read may be a later one. */
	if (seen->state != HOLDER_RUNNING && holder_of(seen->type, lock) != owner) {
		seen->state = HOLDER_RUNNING;
		seen->cpu = task_cpu_of(owner);
	}
	return true;
}

/*
 * The kernel wakes a request as it releases the lock in its way, and the requests behind that one
 * sleep on. Given a CPU, it takes the lock within microseconds. Nothing wakes a task that polls.
 */
static __always_inline bool observe_free_file_lock(struct holder_observation *seen, uint32_t thread,
						   bool polls)
{
	uint32_t state = task_state_of(process_find_task(thread));

	seen->state = is_awake(state) || polls ? handoff_state(state) : HOLDER_WAITER_RUNNABLE;
	return state != HOLDER_STOPPED && state != HOLDER_FROZEN;
}

static __always_inline bool observe_file_lock(struct holder_observation *seen,
					      const struct slot *slot, uint32_t thread,
					      int64_t *credit)
{
	struct file_blocker blocker = { 0 };
	uint64_t holder;

	/* A task that polls need not keep the file open between its tries. */
	if (!file_request_has_inode(&slot->labels.lock))
		return false;
	file_labels.key = (struct wait_key){ .type = seen->type };
	file_labels.lock = slot->labels.lock;
	file_holder_find(&file_labels, &blocker);
	holder = blocker.task;
	/* The job may be the waiter itself, with a descriptor that it inherited. */
	if (file_holder_follow_job(&blocker) && task_thread_of(blocker.task) != thread)
		holder = blocker.task;
	*credit -= WAIT_COST + blocker.steps / STEPS_PER_COST;
	if (!blocker.owner)
		return blocker.steps < FILE_LOCKS_SEARCHED &&
		       observe_free_file_lock(seen, thread, slot->labels.key.flags & WAIT_POLLED);
	if (!observe_task(seen, holder))
		return false;
	/* A main thread that stands for its process has only these states in common with it. */
	seen->uncertain = file_labels.key.flags & WAIT_UNCERTAIN;
	return !seen->uncertain || seen->state == HOLDER_STOPPED || seen->state == HOLDER_FROZEN;
}

/* Of a lock without an owner field only the hand-offs would be known, which would mislead. */
static __always_inline bool observe_user_lock(struct holder_observation *seen,
					      const struct slot *slot, uint32_t thread,
					      int64_t *credit)
{
	int holding;

	if (!slot->labels.lock.futex.has_owner)
		return false;
	user_holder.mappers.steps_max = MAPPER_STEPS_MAX;
	holding = user_holder_find(&user_holder, &slot->labels, process_find_task(thread));
	*credit -= user_holder.steps / STEPS_PER_COST;
	if (holding == HOLDING_TASK)
		return observe_task(seen, user_holder.task);
	if (holding == HOLDING_HANDOFF) {
		seen->state = handoff_state(task_state_of(user_holder.task));
		return true;
	}
	seen->holder = ID_READERS;
	seen->state = HOLDER_READERS;
	return holding == HOLDING_READERS;
}

__noinline int observe_wait(struct holder_observation *seen, int index, uint64_t state,
			    int64_t *credit)
{
	struct slot_bucket *bucket = slot_bucket_of(index);
	uint64_t at = within((uint64_t)index, BUCKET_SLOTS);
	const struct slot *slot;
	bool found;

	if (!seen || !credit || !bucket)
		return false;
	slot = &bucket->slots[at];
	*seen = (struct holder_observation){ .lock = slot->labels.key.lock,
					     .waiter = slot->labels.key.task,
					     .first_holder = slot->labels.key.holder,
					     .start = slot->start,
					     .slot_index = (uint32_t)index,
					     .type = slot->labels.key.type };
	/* No tick sees an untimed spin, however long it lasts. */
	seen->scale = (uint16_t)slot_scale(slot, 0);
	if (type_set_has(USER_LOCK_TYPES, seen->type))
		found = sampled_types & USER_LOCK_TYPES &&
			observe_user_lock(seen, slot, slot_thread(state), credit);
	else if (!type_set_has(FILE_TYPES, seen->type))
		found = observe_kernel_lock(seen, slot->labels.lock.address, slot_thread(state));
	else
		found = sampled_types & FILE_TYPES && !slot_is_overdue(slot, bpf_ktime_get_ns()) &&
			observe_file_lock(seen, slot, slot_thread(state), credit);

	/*
	 * A waiter keeps its lock in existence, so what was read counts only if the wait is still
	 * open. The exchange changes nothing, but orders those reads before the checks.
	 */
	return found && __sync_val_compare_and_swap(&bucket->states[at], state, state) == state &&
	       READ_ONCE(slot->start) == seen->start;
}
