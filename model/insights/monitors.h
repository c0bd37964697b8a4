/* SPDX-License-Identifier: MIT */
/*
 * The files in /proc through which a monitor holds another process's mmap_lock, and the kernel
 * functions that give each away. The table is constant.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_MONITORS_H
#define LOCKTOP_MODEL_INSIGHTS_MONITORS_H

#include <stdbool.h>

struct monitor {
	const char *file;
	const char *functions[2]; /* prefixes */
	bool writes;
};

/* The file that a task with these @frames, which may be NULL, is using, or NULL. */
const struct monitor *monitor_of_stack(const char *frames);

#endif
