// SPDX-License-Identifier: MIT
#include "bpf/progs/locks/file_holder.h"

#include "bpf/progs/core/task_iterator.h"
#include "bpf/progs/kernel/cgroup.h"
#include "bpf/progs/kernel/task.h"
#include "bpf/progs/locks/file_request.h"

#define JOB_DEPTH_MAX 6

struct file_taker file_takers[FILE_TAKERS] CACHE_ALIGNED;

/* Whether the granted @lock is in the way of the request in @labels. */
__noinline int file_holder_conflicts(const struct wait_labels *labels, uint64_t lock)
{
	struct file_lock___file_lock *range = (void *)lock;
	const struct file_request *request;
	uint32_t kind;

	if (!labels)
		return false;
	request = &labels->lock.request;
	kind = file_type_kind(labels->key.type);
	if ((uint64_t)FILE_LOCK_READ(lock, owner) == request->owner)
		return false;
	/* A reader that is queued behind a writer waits for other readers too. */
	if (kind == TYPE_FLOCK_READ)
		return true;
	if (!file_type_writes(labels->key.type) && FILE_LOCK_READ(lock, type) != F_WRLCK)
		return false;
	return kind == TYPE_LEASE_READ || (BPF_CORE_READ(range, fl_start) <= request->end &&
					   BPF_CORE_READ(range, fl_end) >= request->start);
}

struct conflict_search {
	const struct wait_labels *labels;
	uint64_t head, link, found;
};

static long search_conflict(uint32_t index __attribute__((unused)), struct conflict_search *search)
{
	uint64_t link = read_word(search->link), lock = link - FILE_LOCK_OFFSET(list);

	/* A lock that was just released links to itself. */
	if (!link || link == search->head || link == search->link)
		return 1;
	search->link = link;
	if (!file_holder_conflicts(search->labels, lock))
		return 0;
	search->found = lock;
	return 1;
}

/*
 * The first granted lock that conflicts with the request, or 0. The kernel queues a request behind
 * that same lock, though perhaps behind its other waiters, and a refused try is in no queue at all.
 */
__noinline uint64_t file_holder_lock(const struct wait_labels *labels, uint32_t *steps)
{
	struct conflict_search search = { .labels = labels };
	struct file_lock_context___file_lock *lists;
	struct inode___file_lock *inode;
	uint32_t kind;

	if (!labels || !steps)
		return 0;
	kind = file_type_kind(labels->key.type);
	inode = (void *)labels->lock.address;
	lists = BPF_CORE_READ(inode, i_flctx);
	search.head = search.link =
		(uint64_t)lists +
		(kind == TYPE_FLOCK_READ ? bpf_core_field_offset(lists->flc_flock) :
		 kind == TYPE_LEASE_READ ? bpf_core_field_offset(lists->flc_lease) :
					   bpf_core_field_offset(lists->flc_posix));
	*steps = (uint32_t)bpf_loop(FILE_LOCKS_SEARCHED, search_conflict, &search, 0);
	return search.found;
}

/* The task with @id, if it has the table of descriptors or the file that owns @blocker. */
__noinline uint64_t file_holder_confirm(uint32_t id, struct file_blocker *blocker)
{
	uint64_t task = id ? process_find_task(id) : 0;

	return task && blocker && process_has_files(task, blocker->owner, &blocker->steps) ? task :
											     0;
}

__noinline int file_holder_describe(struct wait_labels *labels, uint64_t task)
{
	if (labels) {
		labels->key.holder = task_describe((void *)task, TASK_BARE, &labels->holder);
		labels->key.holder_cgroup = cgroup_id_read(task);
	}
	return 0;
}

__noinline int file_holder_find(struct wait_labels *labels, struct file_blocker *blocker)
{
	uint64_t lock, start = 0, task;
	struct file_taker taker;

	if (!labels || !blocker)
		return 0;
	*blocker = (struct file_blocker){ 0 };
	lock = file_holder_lock(labels, &blocker->steps);
	if (!lock)
		return 0;
	if (file_type_kind(labels->key.type) != TYPE_LEASE_READ)
		start = BPF_CORE_READ((struct file_lock___file_lock *)lock, fl_start);
	blocker->owner = (uint64_t)FILE_LOCK_READ(lock, owner);
	blocker->key = file_taker_key(labels->lock.address, blocker->owner, start);
	taker = *file_taker_of(blocker->key);
	if (taker.key != blocker->key)
		taker.thread = taker.heir = 0;

	task = file_holder_confirm(taker.thread, blocker);
	if (!task) {
		task = file_holder_confirm((uint32_t)FILE_LOCK_READ(lock, pid), blocker) ?:
			       file_holder_confirm(taker.heir, blocker);
		if (!task)
			return 0;
		/* The process is certain, but its main thread only stands for it. */
		if (BPF_CORE_READ((struct task_struct___process *)task, signal, nr_threads) > 1)
			labels->key.flags |= WAIT_UNCERTAIN;
	}
	blocker->task = task;
	return file_holder_describe(labels, task);
}

__noinline int file_holder_follow_job(struct file_blocker *blocker)
{
	uint64_t job, child = 0;

	if (!blocker || !blocker->task)
		return false;
	job = blocker->task;
	for (int depth = 0; depth < JOB_DEPTH_MAX; depth++) {
		if (!process_awaits_child(job, &child) || !child ||
		    !process_has_files(child, blocker->owner, &blocker->steps))
			break;
		job = child;
	}
	if (job == blocker->task ||
	    BPF_CORE_READ((struct task_struct___process *)job, __state) & TASK_INTERRUPTIBLE)
		return false;
	blocker->task = job;
	return true;
}
