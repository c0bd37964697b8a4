/* SPDX-License-Identifier: MIT */
/*
 * Finds the task that holds a file lock.
 *
 * A POSIX lock belongs to a table of descriptors, and every other kind to an open file, which can
 * outlive the process that took the lock. The lock records only that process's id, which may have
 * been reused. So a task counts as the holder only if it has that table or that file now.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_FILE_HOLDER_H
#define LOCKTOP_BPF_PROGS_LOCKS_FILE_HOLDER_H

#include "bpf/progs/kernel/process.h"
#include "bpf/progs/shared/file_query.h"

#define FILE_LOCKS_SEARCHED 4096

extern struct file_taker file_takers[FILE_TAKERS];

static __always_inline uint64_t file_taker_key(uint64_t inode, uint64_t owner, uint64_t start)
{
	return hash_add(hash_pair(inode, owner), start);
}

static __always_inline struct file_taker *file_taker_of(uint64_t key)
{
	return &file_takers[within(key >> 32, FILE_TAKERS)];
}

/* This runs for every lock that is granted, so it has to be quick. */
static __always_inline void file_taker_note(uint64_t key)
{
	struct task_struct___process *task = (void *)bpf_get_current_task_btf();

	*file_taker_of(key) =
		(struct file_taker){ key, (uint32_t)task->pid, (uint32_t)task->real_parent->tgid };
}

/* Fills in @blocker, and the holder of @labels. Call it only if can_read is true. */
int file_holder_find(struct wait_labels *labels, struct file_blocker *blocker);

/*
 * flock(1) and shells sleep until their child exits, and a child that has inherited the file holds
 * the lock too. The last of such a line is the job. This makes it the blocker's task and returns
 * true, unless it is asleep as well.
 */
int file_holder_follow_job(struct file_blocker *blocker);

/* Makes @task the holder of @labels. */
int file_holder_describe(struct wait_labels *labels, uint64_t task);

#endif
