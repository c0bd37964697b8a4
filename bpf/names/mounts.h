/* SPDX-License-Identifier: MIT */
/*
 * Keeps copies of the mount trees of locktop's own namespace and of others. They are read from
 * kernel memory, since a system call could wait for the very file system that is stuck. It runs on
 * the poller's thread, and a tree that it returns lasts until the next call.
 */
#ifndef LOCKTOP_BPF_NAMES_MOUNTS_H
#define LOCKTOP_BPF_NAMES_MOUNTS_H

#include "bpf/kernel/tracer.h"

struct mount_entry {
	uint64_t address;
	uint64_t root, mountpoint; /* dentries: the mount's root, and the one it is mounted on */
	uint32_t parent;	   /* an index, or IDMAP_NONE */
	uint32_t same_root;	   /* the next entry with this root, or IDMAP_NONE */
};

/* The mounts below the root directory of one task. */
struct mount_tree {
	uint64_t namespace, root, root_mount, task; /* kernel addresses */
	uint32_t thread;			    /* the task's id in the initial PID namespace */
	uint32_t root_depth; /* 0 unless the task was chrooted when it was found */
	struct task_label label;
	uint64_t checked;		   /* the generation in which the copy was last checked */
	uint64_t event;			   /* mnt_namespace.event when the copy was made */
	ARRAY(struct mount_entry) entries; /* the root directory's mount is first */
	/* These map to indexes of entries. A mount point is a parent's index and a dentry. */
	struct idmap by_address, by_root, by_mountpoint;
};

struct mounts {
	struct tracer *tracer;
	struct mount_tree own;
	ARRAY(struct mount_tree) others; /* one for each namespace */
	struct idmap by_namespace;
	uint64_t generation;
	uint64_t searched; /* the generation of the last search of all tasks */
	struct {
		uint32_t fs, mm, nsproxy, pid, comm; /* task_struct */
		uint32_t root_dentry, root_mnt;	     /* fs_struct */
		uint32_t d_parent;		     /* dentry */
		uint32_t mnt_ns, event;		     /* nsproxy, mnt_namespace */
		uint32_t mnt, mnt_root, mnt_mountpoint, mnt_parent, mnt_mounts,
			mnt_child; /* mount */
	} offsets;
	uint32_t mount_bytes;
};

/* Returns false if the kernel's structs are not as expected. */
bool mounts_start(struct mounts *mounts, struct tracer *tracer);
void mounts_free(struct mounts *mounts);

/* Starts a generation. Each tree is checked against the kernel's at most once in a generation. */
void mounts_age(struct mounts *mounts);

const struct mount_tree *mounts_own(struct mounts *mounts);

/* Returns NULL if the last search found no task in @namespace, or that task has left it. */
const struct mount_tree *mounts_of_namespace(struct mounts *mounts, uint64_t namespace);

/* Picks a task in each namespace anew. Returns false if this generation has done so already. */
bool mounts_search(struct mounts *mounts);

/* True if something is mounted on @dentry within the mount at index @mount. */
bool mounts_is_mountpoint(const struct mount_tree *tree, uint32_t mount, uint64_t dentry);

#endif
