/* SPDX-License-Identifier: MIT */
/*
 * Spells out the path of the file that a lock belongs to.
 */
#ifndef LOCKTOP_BPF_NAMES_PATHS_H
#define LOCKTOP_BPF_NAMES_PATHS_H

#include <limits.h>

#include "bpf/tracer.h"

struct path_reader {
	struct tracer *tracer;
	bool usable;
	uint64_t root, root_mount, namespace; /* our own */
	struct {
		uint32_t file_inode, file_dentry, file_mount;
		uint32_t number, generation, aliases;
		uint32_t inode, parent, name, hashed, alias, super;
		uint32_t mounts, type, type_name;
		uint32_t inner, root, mount_super, mount_parent, point, namespace, sibling;
	} at;
	bool mounts_listed; /* a super block's mounts are in a list_head, as before Linux 6.18 */
};

void paths_start(struct path_reader *reader, struct tracer *tracer);

/* Returns the path, within @buffer, or NULL if the lock's file is no longer the one that it was. */
const char *paths_of_lock(const struct path_reader *reader, const struct lock_label *lock,
			  char buffer[PATH_MAX]);

#endif
