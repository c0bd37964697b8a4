// SPDX-License-Identifier: MIT
#include "tui/report/classes.h"

/* All waits for file locks have the same few callers, so files and holders tell more. */
const struct class_style class_styles[WAIT_CLASSES] = {
	[CLASS_KERNEL] = { "Kernel locks", NULL, NULL, { VIEW_CALLER }, 1 },
	[CLASS_FILE] = { "File locks", "Files", "range", { VIEW_LOCK, VIEW_HOLDER }, 2 },
	[CLASS_BLOCKED] = { "Blocked tasks", "Objects", NULL, { VIEW_LOCK, VIEW_CALLER }, 2 },
};
