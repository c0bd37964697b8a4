/* SPDX-License-Identifier: MIT */
/*
 * What a hook notes about a wait, so that the poller can name its task and its lock even after
 * they are gone.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_LABELS_H
#define LOCKTOP_BPF_PROGS_SHARED_LABELS_H

#include "bpf/progs/shared/proof.h"
#include "model/base/hash.h"
#include "model/data/wait.h"

#define CACHE_ALIGNED __attribute__((aligned(64)))
#define COMM_BYTES 16

struct task_label {
	uint32_t tid, pid; /* in locktop's PID namespace, or 0 */
	char comm[COMM_BYTES];
};

struct task_rename {
	uint64_t id, time;
	struct task_label label;
};

/* The struct that a lock is proven to lie in. */
enum enclosing_struct {
	ENCLOSING_UNKNOWN,
	ENCLOSING_INODE,
	ENCLOSING_FILE,
	ENCLOSING_SB_WRITERS, /* the offset is that in the super_block */
	ENCLOSING_BLOCK_DEVICE,
	ENCLOSING_SOCK,
	ENCLOSING_PROVEN, /* one of those that have a proof */
	/* The remaining structs belong to a process. */
	ENCLOSING_MM,
	ENCLOSING_TASK,
	ENCLOSING_FILES,
	ENCLOSING_SIGHAND,
	ENCLOSING_SIGNAL,
	ENCLOSING_STRUCTS
};

#define END_OF_FILE ((uint64_t)INT64_MAX)

/* A request for a file lock. The label's address is then that of the inode. */
struct file_request {
	uint64_t start, end; /* its first and last byte */
	uint64_t owner;	     /* the struct file or files_struct that it is for, or 0 */
};

/* The local end of a socket, and the port of its peer. */
struct socket_label {
	union {
		uint8_t address[16];
		uint64_t inode; /* its number, for a family other than IPv4 and IPv6 */
	};
	uint16_t family, protocol;
	uint16_t port;
	uint16_t peer_port; /* in network byte order */
};

/*
 * A user-space lock. The label's address is then that of the lock in the waiter's process, and its
 * instance id is that process's. bpf/progs/shared/futex_wait.h has more.
 */
struct futex_label {
	char comm[COMM_BYTES]; /* of the process, whose pid is the waiter's */
	uint64_t site;	       /* only while the wait is held back for lack of a verdict */
	/* If processes can share the lock: the kernel's number for its inode, and its place there.
	 */
	uint64_t inode, file_offset;
	uint16_t expected; /* the low bits of the value that the task sleeps on */
	uint8_t kind;	   /* enum user_lock_kind */
	bool has_owner;
	uint8_t owner_offset; /* these two are as in struct lock_verdict */
	bool owner_gone;      /* only in an answer of read_user_holder: the owner does not exist */
	bool waker_waited;    /* the thread that ended the wait has waited on this futex too */
	bool waker_blamed;    /* the holder is a thread that released the lock during the wait */
};

/*
 * What a task waits for. The wait's source fills this in and later makes a name from it, so the
 * address need not be the kernel's: it only has to mean something to that source.
 */
struct lock_label {
	uint64_t address;
	union {
		uint64_t cache;	     /* the slab cache of the lock's memory, or 0 */
		uint64_t leader;     /* for a lock of a process, the address of its main thread */
		uint64_t descriptor; /* for OBJECT_DESCRIPTOR, its number in the process */
	};
	uint64_t instance_id; /* tells apart the structs that occupy one address in turn */
	uint32_t offset;      /* in the enclosing struct if known, or else in the slab object */
	uint16_t enclosing;   /* enum enclosing_struct */
	uint8_t proven_type, object_kind; /* for ENCLOSING_PROVEN, as in its proof */
	union {
		struct task_label process;
		struct file_request request;
		struct socket_label socket;
		struct futex_label futex;
		char device[24]; /* its name */
		uint64_t object; /* the inode, super_block or dentry of a proven struct */
	};
};

struct wait_labels {
	struct wait_key key;
	uint64_t time; /* when the waiter and the holder had the names below */
	struct task_label task, holder;
	struct lock_label lock;
};

/* Replaces all that @labels say about the holder. */
static inline void wait_labels_set_holder(struct wait_labels *labels,
					  const struct wait_labels *from)
{
	labels->holder = from->holder;
	labels->key.holder = from->key.holder;
	labels->key.holder_cgroup = from->key.holder_cgroup;
	labels->key.holder_stack = from->key.holder_stack;
	labels->key.flags = (uint8_t)((labels->key.flags & ~WAIT_UNCERTAIN) |
				      (from->key.flags & WAIT_UNCERTAIN));
}

/* proofs.c lists the members that make the next three ids, in the same order. */
static inline uint64_t inode_instance_id(uint64_t number, uint32_t generation)
{
	return hash_add(hash_add(HASH_SEED, number), generation);
}

/* @uuid is the first word of the file system's UUID, which many leave as 0. */
static inline uint64_t super_block_instance_id(uint32_t device, uint64_t uuid)
{
	return hash_add(hash_add(HASH_SEED, device), uuid);
}

/* @name is the hash and the length of the dentry's name. */
static inline uint64_t dentry_instance_id(uint64_t parent, uint64_t name)
{
	return hash_pair(parent, name);
}

/* Of a process's structs, exec replaces only the mm_struct. */
static inline uint64_t process_struct_instance_id(uint32_t enclosing, uint64_t start_time,
						  uint64_t exec_id)
{
	return enclosing == ENCLOSING_MM ? hash_add(start_time, exec_id) : start_time;
}

#endif
