// SPDX-License-Identifier: MIT
/*
 * Waits for flock, POSIX and OFD locks and for leases. These programs need can_read.
 *
 * The kernel reports the result of each attempt to take a lock. A blocking request makes an attempt
 * whenever it is woken, so its wait lasts from the first that is deferred to the first that is not.
 * A program that polls has its attempts refused instead, and waits from the first of those.
 *
 * A thread has at most one wait on a file, so the inode is the address by which its slot is found.
 */
#include <linux/errno.h>

#include "bpf/progs/core/wait.h"
#include "bpf/progs/locks/file_holder.h"
#include "bpf/progs/locks/file_request.h"
#include "bpf/progs/locks/turns.h"

#define FILE_LOCK_DEFERRED 1

/* A request that comes back within this many nanoseconds of an interruption is the same wait. */
#define RESUME_GAP_MAX 10000000

#define REFUSALS 8192
#define THREAD_NOTES 1024

struct task_struct___file_locks {
	unsigned int flags;
} RELOCATED;

/* A thread's last refused try on a file. It is no wait unless another follows. */
struct refusal {
	uint64_t key, start, time;
	bool writes;
	bool advanced; /* the thread's last lock on the file came later, and is for writing */
};

struct thread_note {
	uint64_t interrupted_at; /* the end of its last wait, if that may yet be resumed */
	uint32_t thread;	 /* to which that time belongs */
	bool breaks_for_writing; /* the kind of its request to break a lease */
};

/* A collision in these tables can miss a polled wait, or count a resumed wait as two. */
static struct refusal refusals[REFUSALS] CACHE_ALIGNED;
static struct thread_note thread_notes[THREAD_NOTES] CACHE_ALIGNED;

/* An attempt that did not get the lock. */
struct attempt {
	struct lock_label lock;
	uint64_t polled_since; /* 0 for a blocking request */
	uint32_t type;
};

static __always_inline struct thread_note *note_of(uint32_t thread)
{
	return &thread_notes[within(thread, THREAD_NOTES)];
}

static __always_inline struct refusal *refusal_of(uint64_t key)
{
	return &refusals[within(key >> 32, REFUSALS)];
}

static __always_inline uint64_t file_wait_state(uint64_t inode)
{
	return slot_open_state(SOURCE_FILE_LOCKS, task_current_thread(), inode);
}

/*
 * Ends the wait at @index. One that polled ends at its last try, unless it is @still_wanted. This
 * compares and swaps, since the poller ends polled waits too.
 */
__noinline uint64_t file_wait_end(int index, uint32_t still_wanted)
{
	struct slot_bucket *bucket = slot_bucket_of(index);
	uint64_t at = within((uint64_t)index, BUCKET_SLOTS), end = bpf_ktime_get_ns(), state;
	struct slot *slot;

	if (!bucket)
		return 0;
	slot = &bucket->slots[at];
	state = READ_ONCE(bucket->states[at]);
	if (slot->labels.key.flags & WAIT_POLLED && (!still_wanted || slot_gave_up(slot, end)))
		end = slot->last_try;
	if (slot_is_open_for(state, task_current_thread()))
		__sync_val_compare_and_swap(&bucket->states[at], state, end);
	return end;
}

/* Ends a blocking wait, in such a way that file_wait_resume() can open it again. */
static __always_inline void interrupt_wait(int index)
{
	uint32_t thread = task_current_thread();
	struct thread_note *note = note_of(thread);

	note->interrupted_at = file_wait_end(index, true);
	note->thread = thread;
}

/* Opens the thread's interrupted wait again, if it was for the same lock and is not yet counted. */
__noinline int file_wait_resume(const struct attempt *attempt)
{
	uint32_t thread = task_current_thread();
	struct slot_bucket *bucket = array_at(&buckets, bucket_choice(&bucket_counts, thread, 0));
	struct thread_note *note = note_of(thread);
	uint64_t end = note->interrupted_at, now = bpf_ktime_get_ns(), at;
	struct slot *slot;
	int found;

	if (!attempt || !bucket || note->thread != thread || now - end > RESUME_GAP_MAX)
		return false;
	found = slot_find(bucket, end);
	at = within((uint64_t)found, BUCKET_SLOTS);
	slot = &bucket->slots[at];
	if (found == SLOT_NONE || slot->labels.key.lock != file_lock_id(&attempt->lock) ||
	    slot->labels.key.type != attempt->type ||
	    __sync_val_compare_and_swap(&bucket->states[at], end,
					file_wait_state(attempt->lock.address)) != end)
		return false;
	slot->last_try = now;
	return true;
}

/* Returns whether a deferred attempt begins a wait. */
__noinline int file_wait_deferred(const struct attempt *attempt)
{
	struct slot *slot;
	int index;

	if (!attempt)
		return false;
	index = slot_find_for_thread(file_wait_state(attempt->lock.address));
	slot = slot_by_index(index);
	if (!slot)
		return !file_wait_resume(attempt);
	if (!(slot->labels.key.flags & WAIT_POLLED))
		return false;
	file_wait_end(index, slot->labels.key.lock == file_lock_id(&attempt->lock));
	return true;
}

/*
 * Returns whether a refused attempt begins a wait, which it does as the second in a row for its
 * range. A try that comes straight after a new write lock is a first one: that is how SQLite asks,
 * each time that it closes a database, whether it was the last user.
 */
__noinline int file_wait_refused(struct attempt *attempt)
{
	uint64_t now = bpf_ktime_get_ns(), state, key;
	struct refusal *refusal;
	struct slot *slot;
	bool repeats;
	int index;

	if (!attempt)
		return false;
	state = file_wait_state(attempt->lock.address);
	key = hash_add(HASH_SEED, state);
	refusal = refusal_of(key);
	repeats = refusal->key == key && refusal->start == attempt->lock.request.start &&
		  now - refusal->time <= POLL_GAP_MAX && !refusal->advanced;
	attempt->polled_since = refusal->time;
	*refusal = (struct refusal){ key, attempt->lock.request.start, now,
				     file_type_writes(attempt->type), false };

	index = slot_find_for_thread(state);
	slot = slot_by_index(index);
	if (slot && slot->labels.lock.request.start == attempt->lock.request.start &&
	    !slot_gave_up(slot, now)) {
		slot_note_try(slot, now);
		return false;
	}
	if (slot && repeats)
		file_wait_end(index, false);
	return repeats;
}

/* Returns the index of a busy slot that describes the new wait, or SLOT_NONE. */
__noinline int file_wait_claim(struct hook_state *hook, const struct wait_event *event,
			       const struct attempt *attempt)
{
	int index = wait_is_wanted(event) ? wait_begin(hook, event, false) : SLOT_NONE;
	struct slot *slot = slot_by_index(index);

	if (!slot || !attempt)
		return SLOT_NONE;
	slot->last_try = attempt->polled_since;
	slot->longest_gap = 0;
	if (attempt->polled_since)
		slot_note_try(slot, bpf_ktime_get_ns());
	slot->labels.lock = attempt->lock;
	slot->labels.key.lock = file_lock_id(&attempt->lock);
	slot->labels.key.flags = attempt->polled_since ? WAIT_SLEPT | WAIT_POLLED : WAIT_SLEPT;
	turns_note_file_wait(slot);
	return index;
}

/* This is a function of its own, since the hooks have no room on their stack for the blocker. */
__noinline int file_wait_find_holder(struct wait_labels *labels)
{
	struct file_blocker blocker = { 0 };

	return file_holder_find(labels, &blocker);
}

static __always_inline void begin_file_wait(void *context, const struct attempt *attempt)
{
	struct wait_event event = { .address = attempt->lock.address, .type = attempt->type };
	struct hook_state *hook = wait_enter_hook(SOURCE_FILE_LOCKS, &event);
	struct slot_bucket *bucket;
	uint64_t at;
	int index;

	if (!hook)
		return;
	index = file_wait_claim(hook, &event, attempt);
	bucket = slot_bucket_of(index);
	at = within((uint64_t)index, BUCKET_SLOTS);
	if (bucket) {
		file_wait_find_holder(&bucket->slots[at].labels);
		wait_take_stacks(context, hook, &bucket->slots[at].labels, &event);
		wait_publish_since(bucket, at, &event, attempt->polled_since);
	}
	wait_leave_hook(hook);
}

/*
 * A poller is served by a lock that covers the first byte that it asked for, and is strong enough.
 * The kernel has by now merged the range with the owner's neighbouring locks.
 */
__noinline int file_wait_granted(uint64_t inode, uint64_t start, uint64_t end, uint32_t writes)
{
	uint64_t state = file_wait_state(inode), key = hash_add(HASH_SEED, state);
	struct refusal *refusal = refusal_of(key);
	int index = slot_find_for_thread(state);
	const struct slot *slot;

	if (unlikely(refusal->key == key)) {
		refusal->advanced = writes;
		if (refusal->start - start <= end - start && (writes || !refusal->writes))
			refusal->key = 0;
	}
	slot = likely(index == SLOT_NONE) ? NULL : slot_by_index(index);
	turns_of_file_lock(slot, inode, start, end, writes);
	if (slot && (!(slot->labels.key.flags & WAIT_POLLED) ||
		     (slot->labels.lock.request.start - start <= end - start &&
		      (writes || !file_type_writes(slot->labels.key.type)))))
		file_wait_end(index, true);
	return 0;
}

static __always_inline int handle_attempt(uint64_t *arguments)
{
	struct task_struct___file_locks *task = (void *)bpf_get_current_task_btf();
	struct file_lock___file_lock *request = (void *)arguments[1];
	unsigned char type = request ? FILE_LOCK_GET(request, type) : F_UNLCK;
	int result = (int)arguments[2];
	struct attempt attempt;
	uint64_t inode;

	/* The kernel's file servers ask on behalf of their clients, and do not sleep. */
	if (type == F_UNLCK || task->flags & PF_KTHREAD)
		return 0;
	inode = as_number(arguments[0]);
	if (likely(!result)) {
		file_taker_note(file_taker_key(inode,
					       as_number((uint64_t)FILE_LOCK_GET(request, owner)),
					       request->fl_start));
		file_wait_granted(inode, request->fl_start, request->fl_end, type == F_WRLCK);
		return 0;
	}
	if (result != FILE_LOCK_DEFERRED && result != -EAGAIN) {
		file_wait_end(slot_find_for_thread(file_wait_state(inode)), false);
		return 0;
	}
	attempt = (struct attempt){ .type = file_type_of(FILE_LOCK_GET(request, flags),
							 type == F_WRLCK) };
	file_request_describe(&attempt.lock, inode, as_number(arguments[1]));
	if (result == -EAGAIN ? file_wait_refused(&attempt) : file_wait_deferred(&attempt))
		begin_file_wait(arguments, &attempt);
	return 0;
}

SEC("?tp_btf/flock_lock_inode")
int on_flock(uint64_t *arguments)
{
	return handle_attempt(arguments);
}

SEC("?tp_btf/posix_lock_inode")
int on_posix_lock(uint64_t *arguments)
{
	return handle_attempt(arguments);
}

SEC("?tp_btf/generic_add_lease")
int on_lease_add(uint64_t *arguments)
{
	uint64_t owner = (uint64_t)FILE_LOCK_READ(as_number(arguments[1]), owner);

	file_taker_note(file_taker_key(as_number(arguments[0]), owner, 0));
	return 0;
}

/* This precedes each sleep of a breaker. Recent kernels do not show its request at the sleep. */
SEC("?tp_btf/leases_conflict")
int on_lease_test(uint64_t *arguments)
{
	note_of(task_current_thread())->breaks_for_writing =
		FILE_LOCK_READ(as_number(arguments[2]), type) == F_WRLCK;
	return 0;
}

SEC("?tp_btf/break_lease_block")
int on_lease_block(uint64_t *arguments)
{
	struct attempt attempt = { .type = note_of(task_current_thread())->breaks_for_writing ?
						   TYPE_LEASE_WRITE :
						   TYPE_LEASE_READ };

	file_request_describe(&attempt.lock, as_number(arguments[0]), 0);
	if (file_wait_deferred(&attempt))
		begin_file_wait(arguments, &attempt);
	return 0;
}

/* The breaker blocks again at once if the file has another lease. */
SEC("?tp_btf/break_lease_unblock")
int on_lease_wake(uint64_t *arguments)
{
	interrupt_wait(slot_find_for_thread(file_wait_state(as_number(arguments[0]))));
	return 0;
}

/* An interrupted request makes no further attempt. The signal is the next that is seen of it. */
SEC("?tp_btf/signal_deliver")
int on_file_signal(void *arguments __attribute__((unused)))
{
	int index = slot_find_open(task_current_thread(), FILE_TYPES, WAIT_POLLED);

	if (index != SLOT_NONE)
		interrupt_wait(index);
	return 0;
}

static long end_one_wait(uint32_t index __attribute__((unused)),
			 void *context __attribute__((unused)))
{
	return !file_wait_end(slot_find_open(task_current_thread(), FILE_TYPES, 0), false);
}

SEC("?tp_btf/sched_process_exit")
int on_file_exit(void *arguments __attribute__((unused)))
{
	bpf_loop(BUCKET_SLOTS, end_one_wait, NULL, 0);
	return 0;
}
