// SPDX-License-Identifier: MIT
/* Scenes that last until they are released, or until a signal breaks them. */
#include <linux/fs.h>
#include <linux/kernfs.h>
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/mutex.h>
#include <linux/rtmutex.h>
#include <linux/rwsem.h>

#include "scene.h"

/* These leave the holder free to sleep, which spares a CPU. */
static void lock_preemptibly(raw_spinlock_t *lock)
{
	arch_spin_lock(&lock->raw_lock);
	crowd(&lock->raw_lock, true);
}

static void unlock_preemptibly(raw_spinlock_t *lock)
{
	crowd(&lock->raw_lock, false);
	arch_spin_unlock(&lock->raw_lock);
}

static DEFINE_MUTEX(held_mutex_lock);
HOLDER(held_mutex, mutex_lock, mutex_unlock, hold_until_released)
WAITER(held_mutex, mutex_lock, mutex_unlock)

static DECLARE_RWSEM(held_read_lock);
HOLDER(held_read, down_write, up_write, hold_until_released)
WAITER(held_read, down_read, up_read)

static DECLARE_RWSEM(held_write_lock);
HOLDER(held_write, down_read, up_read, hold_until_released)
WAITER(held_write, down_write, up_write)

static DEFINE_RT_MUTEX(held_rtmutex_lock);
HOLDER(held_rtmutex, rt_mutex_lock, rt_mutex_unlock, hold_until_released)
WAITER(held_rtmutex, rt_mutex_lock, rt_mutex_unlock)

/* The waiter's CPU reports no quiescent state, so no RCU grace period ends. */
static DEFINE_RAW_SPINLOCK(held_spin_lock);
HOLDER(held_spin, lock_preemptibly, unlock_preemptibly, hold_until_released)
WAITER(held_spin, raw_spin_lock, raw_spin_unlock)

/* An rwsem remembers its latest reader, who here has left before the writer comes. */
static DECLARE_RWSEM(visited_lock);
HOLDER(visited, down_read, up_read, hold_until_released)
WAITER(visited, down_write, up_write)

static noinline void visit(struct part *me)
{
	part_await(&me[-1], HOLDING);
	down_read(&visited_lock);
	up_read(&visited_lock);
	hold_until_released(me);
}

static noinline void wait_no_lock(struct part *me)
{
	TIMED(me, me->scene->released, wait_for_completion(&me->scene->released));
}

/* Part 2 waits for part 1, which waits for part 0. */
static DEFINE_MUTEX(chain_head_lock);
static DEFINE_MUTEX(chain_tail_lock);
HOLDER(chain_head, mutex_lock, mutex_unlock, hold_until_released)

static noinline void wait_chain_head(struct part *me)
{
	part_await(&me[-1], HOLDING);
	mutex_lock(&chain_tail_lock);
	TIMED(me, chain_head_lock, mutex_lock(&chain_head_lock));
	mutex_unlock(&chain_head_lock);
	mutex_unlock(&chain_tail_lock);
}

static noinline void wait_chain_tail(struct part *me)
{
	part_await(&me[-1], ASKING);
	TIMED(me, chain_tail_lock, mutex_lock(&chain_tail_lock));
	mutex_unlock(&chain_tail_lock);
}

/* Each part holds the lock that the other wants. Killing either frees both. */
static DEFINE_MUTEX(deadlock_left_lock);
static DEFINE_MUTEX(deadlock_right_lock);

static noinline void wait_deadlock_right(struct part *me)
{
	int error;

	mutex_lock(&deadlock_left_lock);
	while (!mutex_is_locked(&deadlock_right_lock))
		keep_asleep(1);
	TIMED(me, deadlock_right_lock, error = mutex_lock_killable(&deadlock_right_lock));
	if (!error)
		mutex_unlock(&deadlock_right_lock);
	mutex_unlock(&deadlock_left_lock);
}

static noinline void wait_deadlock_left(struct part *me)
{
	int error;

	mutex_lock(&deadlock_right_lock);
	part_await(&me[-1], ASKING);
	TIMED(me, deadlock_left_lock, error = mutex_lock_killable(&deadlock_left_lock));
	if (!error)
		mutex_unlock(&deadlock_left_lock);
	mutex_unlock(&deadlock_right_lock);
}

/* A task can also deadlock by itself. An rt_mutex would notice that, and warn. */
static DEFINE_MUTEX(relock_lock);

static noinline void wait_relock(struct part *me)
{
	int error __maybe_unused;

	mutex_lock(&relock_lock);
	/* Once woken, it may take its own lock for one that was handed over. */
	TIMED(me, relock_lock, error = mutex_lock_killable(&relock_lock));
	mutex_unlock(&relock_lock);
}

/* Reading this process's cmdline, environ or maps blocks. */
static noinline void hold_mmap_lock(struct part *me)
{
	mmap_write_lock(current->mm);
	hold_until_released(me);
	mmap_write_unlock(current->mm);
}

/* The kernel does not export these, so the tests look up their addresses. */
static unsigned long cgroup_mutex_address, kernfs_rwsem_offset;
module_param(cgroup_mutex_address, ulong, 0600);
module_param(kernfs_rwsem_offset, ulong, 0600);

#define cgroup_lock (*(struct mutex *)cgroup_mutex_address)
HOLDER(cgroup, mutex_lock, mutex_unlock, hold_until_released)
WAITER(cgroup, mutex_lock, mutex_unlock)

/* Every look-up, listing and change under /sys/fs/cgroup blocks. */
static noinline void hold_cgroupfs(struct part *me)
{
	struct file *top = filp_open("/sys/fs/cgroup", O_RDONLY | O_DIRECTORY, 0);
	struct rw_semaphore *tree_lock;
	struct kernfs_node *node;

	if (WARN_ON(IS_ERR(top)))
		return;
	node = file_inode(top)->i_private;
	tree_lock = (void *)node->dir.root + kernfs_rwsem_offset;
	mutex_lock(&cgroup_lock);
	down_write(tree_lock);
	hold_until_released(me);
	up_write(tree_lock);
	mutex_unlock(&cgroup_lock);
	filp_close(top, NULL);
}

struct scene stuck_scenes[] = {
	PAIR(held_mutex),
	PAIR(held_read),
	PAIR(held_write),
	PAIR(held_rtmutex),
	PAIR(held_spin),
	{ "visited", { hold_visited, visit, wait_visited } },
	{ "no_lock", { wait_no_lock } },
	{ "chain", { hold_chain_head, wait_chain_head, wait_chain_tail } },
	{ "deadlock", { wait_deadlock_right, wait_deadlock_left } },
	{ "relock", { wait_relock } },
	{ "mmap_lock", { hold_mmap_lock } },
	PAIR(cgroup),
	{ "cgroupfs", { hold_cgroupfs } },
	{},
};
