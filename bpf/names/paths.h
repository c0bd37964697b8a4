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
		uint32_t s_root, s_bdev, s_id, s_mounts, s_type, type_name;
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

void paths_start(struct path_reader *reader, struct tracer *tracer);
void paths_free(struct path_reader *reader);

/* Starts to track the file of @lock, which must lie in a struct inode or a struct file. */
struct tracked_file paths_track(const struct path_reader *reader, const struct lock_label *lock);

/*
 * Updates @path, which is empty at first. Returns false once the file is gone, and @path then keeps
 * the last path that was seen.
 */
bool paths_update(struct path_reader *reader, struct tracked_file *file, char path[PATH_MAX]);

/*
 * Updates @path to a mount point of the file system at @super. That is one of its root directory if
 * possible, and else that of a bind mount. @top is zeroed at first, and kept between calls.
 */
void paths_update_mount(struct path_reader *reader, uint64_t super, struct tracked_file *top,
			char path[PATH_MAX]);

#endif
