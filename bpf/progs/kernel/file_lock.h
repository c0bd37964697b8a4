/* SPDX-License-Identifier: MIT */
/*
 * Reads a struct file_lock, which describes a granted lock or a request for one. Linux 6.9 moved
 * most members into a core, with which a struct file_lease begins too.
 */
#ifndef LOCKTOP_BPF_PROGS_KERNEL_FILE_LOCK_H
#define LOCKTOP_BPF_PROGS_KERNEL_FILE_LOCK_H

#include <linux/fcntl.h>

#include "bpf/progs/kernel/common.h"

#define FL_POSIX 0x1
#define FL_FLOCK 0x2
#define FL_OFDLCK 0x400

struct list_head___file_lock {
	void *next;
} RELOCATED;

struct wait_queue_head___file_lock {
	struct list_head___file_lock head;
} RELOCATED;

struct file_lock_core___file_lock {
	void *flc_blocker, *flc_owner, *flc_file;
	struct list_head___file_lock flc_list;
	struct wait_queue_head___file_lock flc_wait;
	unsigned int flc_flags;
	unsigned char flc_type;
	int flc_pid;
} RELOCATED;

/* Every access starts here, since libbpf cannot always cope with a struct that a kernel lacks. */
struct file_lock___file_lock {
	struct file_lock_core___file_lock c;
	void *fl_blocker, *fl_owner, *fl_file;
	struct list_head___file_lock fl_list;
	struct wait_queue_head___file_lock fl_wait;
	unsigned int fl_flags;
	unsigned char fl_type;
	int fl_pid;
	uint64_t fl_start, fl_end; /* a lease has neither */
} RELOCATED;

struct file_lock_context___file_lock {
	struct list_head___file_lock flc_flock, flc_posix, flc_lease;
} RELOCATED;

struct atomic___file_lock {
	int counter;
} RELOCATED;

struct inode___file_lock {
	struct atomic___file_lock i_count;
	unsigned long i_ino;
	uint32_t i_generation;
	struct file_lock_context___file_lock *i_flctx;
} RELOCATED;

#define FILE_LOCK_OFFSET(member)                                                       \
	(bpf_core_field_exists(((struct file_lock___file_lock *)0)->c) ?               \
		 bpf_core_field_offset(struct file_lock___file_lock, c.flc_##member) : \
		 bpf_core_field_offset(struct file_lock___file_lock, fl_##member))

#define FILE_LOCK_TYPEOF(member) typeof(((struct file_lock___file_lock *)0)->fl_##member)

/* A member of the core, through a pointer whose type the verifier knows. */
#define FILE_LOCK_GET(lock, member) \
	(*(FILE_LOCK_TYPEOF(member) *)((char *)(lock) + FILE_LOCK_OFFSET(member)))

/* The same from a bare address, or 0. Use it only if can_read is true. */
#define FILE_LOCK_READ(address, member)                                                          \
	({                                                                                       \
		FILE_LOCK_TYPEOF(member) value;                                                  \
                                                                                                 \
		bpf_probe_read_kernel(&value, sizeof(value),                                     \
				      (void *)((uint64_t)(address) + FILE_LOCK_OFFSET(member))); \
		value;                                                                           \
	})

#endif
