/* SPDX-License-Identifier: MIT */
/*
 * The kernel locks that user space can hold for as long as it likes, and the system calls that
 * hold them and wait for them. A lock is shared by all threads, and lasts until the process ends.
 */
#ifndef TESTS_LOAD_LOCKS_H
#define TESTS_LOAD_LOCKS_H

#include "tests/load/gate.h"

struct lock {
	struct gate gate;
	const char *path;	/* of the file of a mutex or rwsem, or NULL for one in memory */
	unsigned int successor; /* if not 0, this number is appended to the path */
	int fd;
};

struct lock_kind {
	const char *name;
	struct gate (*gate)(void);
	/* Returns the descriptor that the lock belongs to, if there is one. */
	int (*open)(const struct lock *lock);
	/* Takes the lock and stops at the gate. */
	void (*hold)(const struct lock *lock);
	/* Takes the lock exactly once. `queue_index` is the number of waiters ahead in the queue.
	 */
	void (*take)(const struct lock *lock, unsigned int queue_index);
};

/* An unknown name ends the program. */
const struct lock_kind *lock_kind_find(const char *name);

/* Opens a new file of one page, with an f_pos_lock and an i_rwsem of its own. */
int lock_open_file(void);

#endif
