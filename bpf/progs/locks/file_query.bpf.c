// SPDX-License-Identifier: MIT
/*
 * Answers the questions of user space about waits for file locks. These programs are never
 * attached: user space fills in file_query and runs one.
 */
#include "bpf/progs/core/slots.h"
#include "bpf/progs/locks/file_holder.h"
#include "bpf/progs/locks/file_request.h"

#define QUEUE_DEPTH_MAX 65536
#define STACK_TOP_WORDS 96
#define DESCENT_MAX 16
#define CHILDREN_MAX 64

struct file___query {
	void *f_inode;
} RELOCATED;

struct file_query file_query CACHE_ALIGNED;

/* Whether @task has an open wait of any class. */
__noinline int file_query_is_waiting(uint64_t task)
{
	uint32_t thread = (uint32_t)BPF_CORE_READ((struct task_struct___process *)task, pid);

	return slot_find_open(thread, TYPE_SET_ALL, 0) != SLOT_NONE;
}

struct child_search {
	uint64_t head, link, chosen;
};

/* Of the children that have the lock's file, chooses the first that waits, or else the newest. */
static long choose_child(uint32_t index __attribute__((unused)), struct child_search *search)
{
	uint64_t child;

	search->link = read_word(search->link);
	if (!search->link || search->link == search->head)
		return 1;
	child = search->link - bpf_core_field_offset(struct task_struct___process, sibling);
	if (!process_has_files(child, file_query.blocker.owner, NULL))
		return 0;
	search->chosen = child;
	return file_query_is_waiting(child) != 0;
}

/* The child without which @task cannot go on, or 0. Sets @guess unless that is proven. */
__noinline uint64_t file_query_child(uint64_t task, uint32_t is_holder, uint64_t *guess)
{
	struct task_struct___process *parent = (void *)task;
	struct child_search search = { .head = task + bpf_core_field_offset(parent->children) };
	uint64_t child = 0;

	if (process_awaits_child(task, &child)) {
		if (child)
			return child;
	} else if (is_holder) {
		/* It may release the lock whatever its children do. */
		return 0;
	}
	if (guess)
		*guess = true;
	search.link = search.head;
	bpf_loop(CHILDREN_MAX, choose_child, &search, 0);
	return search.chosen;
}

struct descent {
	uint64_t task, guess;
};

static long descend(uint32_t depth, struct descent *descent)
{
	descent->task = file_query_child(descent->task, !depth, &descent->guess);
	if (!descent->task)
		return 1;
	if (!file_query_is_waiting(descent->task))
		return 0;
	file_holder_describe(&file_query.labels, descent->task);
	if (descent->guess)
		file_query.labels.key.flags |= WAIT_UNCERTAIN;
	return 1;
}

/*
 * A thread that asks again for a lock that it took is not stuck if another thread releases it. That
 * is usual where threads take turns at many jobs, as they do in Go.
 */
static __always_inline bool may_be_released_for(struct task_struct___process *holder)
{
	const struct lock_label *lock = &file_query.labels.lock;
	uint32_t thread = (uint32_t)BPF_CORE_READ(holder, pid);
	const struct slot *own = slot_by_index(
		slot_find_for_thread(slot_open_state(SOURCE_FILE_LOCKS, thread, lock->address)));

	return own && own->labels.lock.request.start == lock->request.start &&
	       BPF_CORE_READ(holder, signal, nr_threads) > 1;
}

/*
 * Finds who holds the lock now. Programs such as flock(1) hold a lock and only wait for a child. If
 * that child, or its own, is stuck in a wait, it stands in for the holder, so that chains go on.
 */
SEC("?raw_tp")
int read_file_holder(void *context __attribute__((unused)))
{
	struct descent descent = { 0 };

	file_holder_find(&file_query.labels, &file_query.blocker);
	if (!file_query.blocker.task || !file_query.for_chains)
		return 0;
	if (file_holder_follow_job(&file_query.blocker))
		file_holder_describe(&file_query.labels, file_query.blocker.task);
	descent.task = file_query.blocker.task;
	if (!file_query_is_waiting(descent.task))
		bpf_loop(DESCENT_MAX, descend, &descent, 0);
	else if (may_be_released_for((void *)descent.task))
		file_query.labels.key.flags |= WAIT_UNCERTAIN;
	return 0;
}

/* Makes the task the blocker's heir, if it has the file and is older than the heir so far. */
SEC("?raw_tp")
int offer_file_heir(void *context __attribute__((unused)))
{
	struct task_struct___process *task = (void *)file_query.task;
	struct task_struct___process *heir = (void *)file_query.blocker.task;
	uint64_t key = file_query.blocker.key;

	if ((heir && BPF_CORE_READ(heir, start_time) <= BPF_CORE_READ(task, start_time)) ||
	    !process_has_files(file_query.task, file_query.blocker.owner, NULL))
		return 0;
	file_query.blocker.task = file_query.task;
	*file_taker_of(key) =
		(struct file_taker){ .key = key, .heir = (uint32_t)BPF_CORE_READ(task, pid) };
	return 0;
}

static long climb_queue(uint32_t index __attribute__((unused)), uint64_t *lock)
{
	uint64_t blocker = (uint64_t)FILE_LOCK_READ(*lock, blocker);

	if (FILE_LOCK_READ(*lock, file) || !blocker)
		return 1;
	*lock = blocker;
	return 0;
}

/* Describes @request and returns true, if it is a blocked request of the query's task. */
__noinline int file_query_request(uint64_t request)
{
	struct task_struct___process *task = (void *)file_query.task;
	uint64_t root = request, inode;
	struct file___query *file;
	uint32_t type = file_type_of(FILE_LOCK_READ(request, flags),
				     FILE_LOCK_READ(request, type) == F_WRLCK);
	struct wait_labels *labels = &file_query.labels;

	if (FILE_LOCK_READ(request, pid) != BPF_CORE_READ(task, tgid) ||
	    !FILE_LOCK_READ(request, blocker))
		return false;
	/* The breaker of a lease has no file, but the lease at the root of its queue has. */
	bpf_loop(QUEUE_DEPTH_MAX, climb_queue, &root, 0);
	file = FILE_LOCK_READ(root, file);
	inode = (uint64_t)BPF_CORE_READ(file, f_inode);
	if (!BPF_CORE_READ((struct inode___file_lock *)inode, i_flctx))
		return false;
	file_request_describe(&labels->lock, inode,
			      file_type_kind(type) == TYPE_LEASE_READ ? 0 : request);
	labels->key.lock = file_lock_id(&labels->lock);
	labels->key.type = (uint8_t)type;
	return true;
}

/* A sleeper's stack has its entry in a wait queue, and a request has a queue for itself alone. */
static long search_stack(uint32_t index, uint64_t *top)
{
	struct wait_queue_entry___process *entry = (void *)(*top + index * sizeof(uint64_t));
	uint64_t head;

	if ((uint64_t)BPF_CORE_READ(entry, private) != file_query.task)
		return 0;
	head = (uint64_t)BPF_CORE_READ(entry, entry.next);
	return read_word(head) == (uint64_t)entry + bpf_core_field_offset(entry->entry) &&
	       file_query_request(head - FILE_LOCK_OFFSET(wait.head));
}

/* Fills in the lock and the type, if the task sleeps in a request for a file lock. */
SEC("?raw_tp")
int read_file_request(void *context __attribute__((unused)))
{
	uint64_t top = read_word(file_query.task + file_query.stack_pointer);

	bpf_loop(STACK_TOP_WORDS, search_stack, &top, 0);
	return 0;
}
