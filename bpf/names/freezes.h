/* SPDX-License-Identifier: MIT */
/*
 * Names the locks with which a file system is frozen, after the state of the freeze and the mount
 * point. It reads only kernel memory, runs on the poller's thread, and returns constant strings.
 */
#ifndef LOCKTOP_BPF_NAMES_FREEZES_H
#define LOCKTOP_BPF_NAMES_FREEZES_H

#include "bpf/names/paths.h"

struct freeze_reader {
	struct path_reader *paths;
	bool usable; /* the kernel's structs have all the members needed */
	struct {
		uint32_t s_bdev, level;	    /* super_block */
		uint32_t kernel_freezes;    /* likewise, or 0 on kernels that do not count them */
		uint32_t bd_fsfreeze_count; /* block_device */
	} offsets;
};

/* What is remembered between updates. The kernel may have freed the super_block. */
struct tracked_freeze {
	struct tracked_file_system system;
	bool of_freezer; /* the waits are the freezer's own */
	bool suspended;	 /* the last freeze that was seen was not for a user to undo */
};

void freezes_start(struct freeze_reader *reader, struct path_reader *paths);

/* Starts to track the file system of a lock in ENCLOSING_SB_WRITERS. */
struct tracked_freeze freezes_track(const struct wait_labels *labels);

/* Returns the lock's text, and updates @mount for as long as the file system is mounted. */
const char *freezes_update(struct freeze_reader *reader, struct tracked_freeze *freeze,
			   char mount[PATH_MAX]);

#endif
