/* SPDX-License-Identifier: MIT */
/*
 * What the kernel programs note about a wait, so that it can be named after its task and its lock
 * are gone. Both sides include this.
 */
#ifndef LOCKTOP_BPF_PROGS_KERNEL_LABELS_H
#define LOCKTOP_BPF_PROGS_KERNEL_LABELS_H

#include "model/base/hash.h"
#include "model/data/wait.h"

#define COMM_BYTES 16

struct task_label {
	uint32_t tid, pid; /* in our PID namespace, or 0 */
	char comm[COMM_BYTES];
};

/* The struct that a lock is proven to lie in. */
enum lock_home {
	HOME_UNKNOWN,
	HOME_INODE,
	HOME_FILE,
	/* These belong to a process. */
	HOME_MM,
	HOME_TASK,
	HOME_FILES,
	HOME_SIGHAND,
	HOME_SIGNAL,
	HOMES
};

struct lock_label {
	uint64_t address;
	union {
		uint64_t cache;	 /* the slab cache of its memory, or 0 */
		uint64_t leader; /* instead, the first task of the process that the home belongs to
				  */
	};
	uint64_t stamp;	 /* tells apart the homes that live at one address in turn */
	uint32_t offset; /* within the home if that is known, or else within the slab object */
	uint32_t home;	 /* enum lock_home */
	struct task_label process;
};

struct wait_labels {
	struct wait_key key;
	uint64_t time; /* at which the two tasks had these names */
	struct task_label task, holder;
	struct lock_label lock;
};

static inline uint64_t inode_stamp(uint64_t number, uint32_t generation)
{
	return hash_add(hash_add(HASH_SEED, number), generation);
}

/* A process keeps its other structs across exec. */
static inline uint64_t process_home_stamp(uint32_t home, uint64_t start_time, uint64_t exec_id)
{
	return home == HOME_MM ? hash_add(start_time, exec_id) : start_time;
}

#endif
