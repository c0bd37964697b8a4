/* SPDX-License-Identifier: MIT */
/*
 * Builds the path of the file that a lock belongs to, from kernel memory. It uses the first of
 * these forms that is possible:
 *
 *	/var/log/app.log		as locktop sees it
 *	nginx[812]:/run/app.log		as that process sees it, in another mount namespace
 *	tmpfs:/app.log (unreachable)	within its file system, if no process sees it
 *	ext4:[1234]			its inode number, if no path is known
 *
 * It runs on the poller's thread, and writes into the caller's buffer.
 */
#ifndef LOCKTOP_BPF_NAMES_PATHS_H
#define LOCKTOP_BPF_NAMES_PATHS_H

#include <limits.h>

#include "bpf/names/mounts.h"

struct path_reader {
	struct tracer *tracer;
	bool usable; /* the kernel's structs have all the members needed */
	struct mounts mounts;
	struct {
		uint32_t f_inode, f_dentry, f_mnt;
		uint32_t i_ino, i_generation, i_nlink, i_mode, i_dentry, i_sb;
		uint32_t d_inode, d_parent, d_name, d_hash, d_alias;
		uint32_t d_name_hash, d_count, d_sb;
		uint32_t s_root, s_bdev, s_id, s_dev, s_uuid, s_mounts, s_type, type_name;
		uint32_t mnt_ns, mnt_instance;
	} offsets;
	uint32_t inode_bytes, dentry_bytes;
	bool mounts_listed; /* s_mounts is a list_head, as before Linux 6.18 */
};

/* What is remembered of a file between updates. The kernel may have freed any of these objects. */
struct tracked_file {
	uint64_t inode, instance_id;
	uint64_t dentry, mount; /* through which it was last reached, or 0 */
	uint32_t links;		/* i_nlink */
	bool has_path;		/* false for an inode number or the name of a memfd */
	bool with_device;	/* the path is followed by the device, as in "/a/b (on sda1)" */
	bool unreachable;	/* a search found no process that sees it */
};

/* The same for a file system. */
struct tracked_file_system {
	uint64_t super, instance_id;
	struct tracked_file top; /* zeroed at first */
};

void paths_start(struct path_reader *reader, struct tracer *tracer);
void paths_free(struct path_reader *reader);

/* Starts to track the file of @lock, which is in an inode, a file or a proven struct. */
struct tracked_file paths_track(const struct path_reader *reader, const struct lock_label *lock);

/*
 * Updates @path, which is empty at first. Returns false once the file is gone, and @path then keeps
 * the last path that was seen.
 */
bool paths_update(struct path_reader *reader, struct tracked_file *file, char path[PATH_MAX]);

/* The same for a dentry, which need not have an inode. It counts as gone once it is renamed. */
bool paths_update_dentry(struct path_reader *reader, struct tracked_file *file,
			 char path[PATH_MAX]);

/* False once the file system has let go of its root directory, or its memory holds another. */
bool paths_is_mounted(const struct path_reader *reader, const struct tracked_file_system *system);

/*
 * Updates @path to a mount point of a mounted file system. That is one of its root directory if
 * possible, and else that of a bind mount. Returns false if it leaves @path as it is.
 */
bool paths_update_mount(struct path_reader *reader, struct tracked_file_system *system,
			char path[PATH_MAX]);

/* The same with the device, as in "/srv (on sda1)". If no mount is ever seen, the device alone. */
void paths_update_file_system(struct path_reader *reader, struct tracked_file_system *system,
			      char path[PATH_MAX]);

#endif
