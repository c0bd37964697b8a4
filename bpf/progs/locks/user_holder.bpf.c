// SPDX-License-Identifier: MIT
#include "bpf/progs/locks/user_holder.h"

#include "bpf/progs/core/slots.h"
#include "bpf/progs/core/task_iterator.h"
#include "bpf/progs/kernel/cgroup.h"
#include "bpf/progs/kernel/process.h"
#include "bpf/progs/kernel/task.h"

/* One search among a file's mappers serves the lock's other waiters for this many nanoseconds. */
#define SEARCH_LIFETIME 2000000
#define QUERY_STEPS_MAX 8192

struct owner_entry owner_entries[OWNER_ENTRIES] CACHE_ALIGNED;

/* User space puts a wait here and runs read_user_holder, which adds the holder. */
struct wait_labels user_holder_query CACHE_ALIGNED;

static struct user_holder queried __attribute__((used));

static __always_inline struct owner_entry *entry_of(uint64_t lock)
{
	return &owner_entries[within(owner_index(lock), OWNER_ENTRIES)];
}

/* A note of the owner field as it is now. The current task must be of the waiter's process. */
static __always_inline uint64_t read_owner(const struct wait_labels *labels)
{
	const struct lock_label *lock = &labels->lock;
	uint32_t field;

	if (bpf_probe_read_user(&field, sizeof(field),
				(void *)(lock->address + lock->futex.owner_offset)))
		return owner_note(labels->key.lock, OWNER_UNKNOWN, 0);
	return owner_note(labels->key.lock, OWNER_READ, field & OWNER_TID_MASK);
}

static __always_inline void keep_note(uint64_t note)
{
	struct owner_entry *entry = entry_of(note);

	entry->since = bpf_ktime_get_ns();
	WRITE_ONCE(entry->note, note);
}

/* Whether the table already has what read_owner() has just found. */
static __always_inline bool is_noted(uint64_t note)
{
	return owner_note_evidence(note) == OWNER_READ &&
	       owner_note_has_read(READ_ONCE(entry_of(note)->note), note, owner_note_id(note));
}

__noinline int user_holder_note_sleep(const struct wait_labels *labels)
{
	uint64_t note;

	if (!can_read || !labels || !labels->lock.futex.has_owner)
		return 0;
	note = read_owner(labels);
	if (!is_noted(note))
		keep_note(note);
	return 0;
}

/* The woken thread gets the lock, or else it sleeps again and notes who did. */
__noinline int user_holder_note_wake(const struct wait_labels *labels, uint32_t thread)
{
	if (!labels || !labels->lock.futex.has_owner)
		return 0;
	keep_note(labels->lock.futex.kind == USER_LOCK_READ ?
			  owner_note(labels->key.lock, OWNER_READ, 0) :
			  owner_note(labels->key.lock, OWNER_WOKEN, thread));
	return 0;
}

static __always_inline int find_in_process(struct user_holder *holder, uint64_t waiter, uint32_t id)
{
	uint64_t mm = mappings_of(waiter);

	if (!mm)
		return HOLDING_UNKNOWN;
	holder->task = process_find_task_in(process_namespace(waiter), id);
	return mappings_of(holder->task) == mm ? HOLDING_TASK : HOLDING_GONE;
}

/* Processes in several namespaces may share a lock, and then several threads may have the id. */
static __always_inline int find_among_mappers(struct user_holder *holder,
					      const struct wait_labels *labels, uint64_t waiter,
					      uint32_t id)
{
	struct mapper_search *search = &holder->mappers;
	uint64_t now = bpf_ktime_get_ns();

	if (holder->searched_lock != labels->key.lock || search->id != id ||
	    now - holder->searched_at > SEARCH_LIFETIME) {
		search->id = id;
		mappings_find_mapper(search, mappings_find_file(waiter, labels->lock.address));
		holder->steps = search->steps;
		holder->searched_lock = labels->key.lock;
		holder->searched_at = bpf_ktime_get_ns();
	}
	holder->task = search->task;
	if (!search->certain)
		return HOLDING_UNKNOWN;
	return search->task ? HOLDING_TASK : HOLDING_GONE;
}

static __always_inline uint64_t birth_of(uint64_t task)
{
	return BPF_CORE_READ((struct task_struct___process *)task, start_time);
}

static __always_inline bool is_asleep(uint64_t task)
{
	return BPF_CORE_READ((struct task_struct___process *)task, __state) & TASK_INTERRUPTIBLE;
}

/* Whether the holder is still in a wait for @lock, and is not stuck on a lock that it had before.
 */
static __always_inline bool is_being_handed(const struct user_holder *holder, uint64_t lock)
{
	struct task_struct___process *task = (void *)holder->task;
	const struct slot *slot = slot_by_index(slot_find_open((uint32_t)BPF_CORE_READ(task, pid),
							       USER_LOCK_TYPES, WAIT_LOCK_UNKNOWN));

	return slot && slot->labels.key.lock == lock &&
	       (holder->evidence == OWNER_WOKEN || slot->woken || !is_asleep(holder->task));
}

__noinline int user_holder_find(struct user_holder *holder, const struct wait_labels *labels,
				uint64_t waiter)
{
	const struct owner_entry *entry;
	uint64_t note, since;
	uint32_t id;
	int holding;

	if (!can_read || !holder || !labels)
		return HOLDING_UNKNOWN;
	holder->steps = 0;
	/* Once a waiter has been woken, the lock can change hands without a trace. */
	if (!is_asleep(waiter)) {
		holder->task = waiter;
		return waiter ? HOLDING_HANDOFF : HOLDING_UNKNOWN;
	}
	entry = entry_of(labels->key.lock);
	note = READ_ONCE(entry->note);
	since = entry->since;
	if (mappings_of(waiter) == mappings_of(bpf_get_current_task())) {
		uint64_t fresh = read_owner(labels);

		if (owner_note_id(fresh) && !is_noted(fresh)) {
			note = fresh;
			since = UINT64_MAX;
		}
	}
	holder->evidence = owner_note_evidence(note);
	id = owner_note_id(note);
	if (!owner_note_is_of(note, labels->key.lock) || holder->evidence == OWNER_UNKNOWN)
		return HOLDING_UNKNOWN;
	if (!id)
		return labels->lock.futex.kind == USER_LOCK_WRITE ? HOLDING_READERS :
								    HOLDING_UNKNOWN;
	if (holder->evidence == OWNER_WOKEN) {
		/* A wait whose site had no verdict yet has left an earlier wake-up in the table. */
		holder->task = since >= labels->time ? process_find_task(id) : 0;
		holding = holder->task ? HOLDING_TASK : HOLDING_UNKNOWN;
	} else if (labels->lock.futex.inode) {
		holding = find_among_mappers(holder, labels, waiter, id);
	} else {
		holding = find_in_process(holder, waiter, id);
	}
	if (holding != HOLDING_TASK)
		return holding;
	if (birth_of(holder->task) > since)
		return HOLDING_UNKNOWN;
	return is_being_handed(holder, labels->key.lock) ? HOLDING_HANDOFF : HOLDING_TASK;
}

/* Never attached: user space runs it, for an open wait. */
SEC("?raw_tp")
int read_user_holder(void *context __attribute__((unused)))
{
	struct wait_labels *labels = &user_holder_query;
	int holding;

	queried.mappers.steps_max = QUERY_STEPS_MAX;
	holding = user_holder_find(&queried, labels,
				   process_find_task_in(pid_namespace, labels->task.tid));
	labels->lock.futex.owner_gone =
		holding == HOLDING_GONE && queried.evidence == OWNER_CONFIRMED;
	if (holding == HOLDING_READERS)
		labels->key.holder = ID_READERS;
	if (holding != HOLDING_TASK || !process_task_exists(queried.task))
		return 0;
	labels->key.holder = task_describe((void *)queried.task, TASK_BARE, &labels->holder);
	labels->key.holder_cgroup = cgroup_id_read(queried.task);
	if (queried.evidence == OWNER_WOKEN)
		labels->key.flags |= WAIT_UNCERTAIN;
	return 0;
}
