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
enum enclosing_struct {
	ENCLOSING_UNKNOWN,
	ENCLOSING_INODE,
	ENCLOSING_FILE,
	/* These belong to a process. */
	ENCLOSING_MM,
	ENCLOSING_TASK,
	ENCLOSING_FILES,
	ENCLOSING_SIGHAND,
	ENCLOSING_SIGNAL,
	ENCLOSING_STRUCTS
};

struct lock_label {
	uint64_t address;
	union {
		uint64_t cache;	 /* the slab cache of its memory, or 0 */
		uint64_t leader; /* instead, the first task of the process that the home belongs to
				  */
	};
	uint64_t instance_id; /* tells apart the homes that live at one address in turn */
	uint32_t offset;      /* within the home if that is known, or else within the slab object */
	uint32_t enclosing;   /* enum enclosing_struct */
	struct task_label process;
};

struct wait_labels {
	struct wait_key key;
	uint64_t time; /* at which the two tasks had these names */
	struct task_label task, holder;
	struct lock_label lock;
};

static inline uint64_t inode_instance_id(uint64_t number, uint32_t generation)
{
	return hash_add(hash_add(HASH_SEED, number), generation);
}

/* A process keeps its other structs across exec. */
static inline uint64_t process_struct_instance_id(uint32_t enclosing, uint64_t start_time,
						  uint64_t exec_id)
{
	return enclosing == ENCLOSING_MM ? hash_add(start_time, exec_id) : start_time;
}

#endif
