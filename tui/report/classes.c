// SPDX-License-Identifier: MIT
#include "tui/report/classes.h"

/* All waits for file locks have the same few callers, so files and holders tell more. */
const struct class_style class_styles[WAIT_CLASSES] = {
	[CLASS_KERNEL] = { "Kernel locks", { VIEW_CALLER }, .view_count = 1 },
	[CLASS_FILE] = { "File locks",
			 { VIEW_LOCK, VIEW_HOLDER },
			 2,
			 .view_titles = { [VIEW_LOCK] = "Files" },
			 .name_title = "range" },
	[CLASS_BLOCKED] = { "Blocked tasks",
			    { VIEW_LOCK, VIEW_CALLER },
			    2,
			    .view_titles = { [VIEW_LOCK] = "Objects", [VIEW_HOLDER] = "Wakers" } },
};
