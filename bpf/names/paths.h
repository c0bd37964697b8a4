/* SPDX-License-Identifier: MIT */
/*
 * Spells out a path that leads to the file that a lock belongs to, in the first form that can:
 *
 *	/var/log/app.log		as locktop sees it
 *	nginx[812]:/run/app.log		as that process does, in another mount namespace
 *	tmpfs:/app.log (unreachable)	within its file system
 *	ext4:[1234]			no path is known, so this is its inode number
 */
#ifndef LOCKTOP_BPF_NAMES_PATHS_H
#define LOCKTOP_BPF_NAMES_PATHS_H

#include <limits.h>

#include "bpf/names/mounts.h"

struct path_reader {
	struct tracer *tracer;
	bool usable;
	struct mounts mounts;
	struct {
		uint32_t file_inode, file_dentry, file_mount;
		uint32_t number, generation, links, aliases, super;
		uint32_t inode, parent, name, hashed, alias;
		uint32_t top, mounts, type, type_name;
		uint32_t inner, root, namespace, sibling;
	} at;
	uint32_t inode_bytes, dentry_bytes;
	bool mounts_listed; /* a super block's mounts are in a list_head, as before Linux 6.18 */
};

/* What is remembered of a file between two looks. The kernel may have freed any of it. */
struct file_trail {
	uint64_t inode, instance_id;
	uint64_t dentry, mount; /* the way by which it was last reached, or 0 */
	uint32_t links;
	bool has_path;	  /* as opposed to a number, or the name of a memfd */
	bool unreachable; /* a search found no process that sees it */
};

void paths_start(struct path_reader *reader, struct tracer *tracer);
void paths_free(struct path_reader *reader);

/* @lock lies in an inode or a file. */
struct file_trail paths_trail(const struct path_reader *reader, const struct lock_label *lock);

/*
 * Brings @path up to date, which is empty at first. Returns false once the file is gone, and then
 * the path stays the last one that was seen.
 */
bool paths_update(struct path_reader *reader, struct file_trail *trail, char path[PATH_MAX]);

#endif
