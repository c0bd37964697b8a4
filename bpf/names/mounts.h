/* SPDX-License-Identifier: MIT */
/*
 * The mounts that locktop sees, and those that other mount namespaces do. They are copied from the
 * kernel's memory, since a system call could wait for the very file system that is stuck.
 */
#ifndef LOCKTOP_BPF_NAMES_MOUNTS_H
#define LOCKTOP_BPF_NAMES_MOUNTS_H

#include "bpf/kernel/tracer.h"

struct mount_entry {
	uint64_t address;
	uint64_t root, point; /* dentries: its own top, and the one that it covers */
	uint32_t parent;      /* an index, or IDMAP_NONE */
	uint32_t same_root;   /* the next entry with this root, or IDMAP_NONE */
};

/* What is mounted below the root directory of one process. */
struct mount_tree {
	uint64_t namespace, root, root_mount;
	uint64_t task;
	uint32_t thread;	 /* of that task, in the machine's first PID namespace */
	struct task_label label; /* of that task */
	uint64_t checked;	 /* the generation in which the copy was last known to be right */
	uint64_t event;		 /* the namespace's count of changes at the time of the copy */
	ARRAY(struct mount_entry) entries; /* that of the root directory is first */
	struct idmap by_address, by_root, covered;
};

struct mounts {
	struct tracer *tracer;
	struct mount_tree own;
	ARRAY(struct mount_tree) others; /* one for each namespace, from its first process */
	struct idmap by_namespace;
	uint64_t generation, searched;
	struct {
		uint32_t fs, root, root_mount, proxy, thread, comm, namespace, event;
		uint32_t inner, top, point, parent, children, child;
	} at;
	uint32_t mount_bytes;
};

/* Returns false if the kernel's structs are not as expected. */
bool mounts_start(struct mounts *mounts, struct tracer *tracer);
void mounts_free(struct mounts *mounts);

/* Until this is called, the trees are not compared with the kernel's again. */
void mounts_age(struct mounts *mounts);

/* A tree lasts until the next of these calls. */
const struct mount_tree *mounts_own(struct mounts *mounts);

/* NULL if no process is known in @namespace. With @search, all processes are looked at first. */
const struct mount_tree *mounts_of_namespace(struct mounts *mounts, uint64_t namespace,
					     bool search);

/* Whether something is mounted on @dentry, as it is seen through the entry @mount. */
bool mounts_cover(const struct mount_tree *tree, uint32_t mount, uint64_t dentry);

#endif
