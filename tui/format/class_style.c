// SPDX-License-Identifier: MIT
#include "tui/format/class_style.h"

/* All waits for file locks have the same few callers, so files and holders tell more. */
const struct class_style class_styles[WAIT_CLASSES] = {
	[CLASS_KERNEL] = { .views = { VIEW_CALLER }, .view_count = 1 },
	[CLASS_FILE] = { .views = { VIEW_LOCK, VIEW_HOLDER },
			 .view_count = 2,
			 .view_titles = { [VIEW_LOCK] = "Files" },
			 .name_title = "range" },
	[CLASS_USER] = { .views = { VIEW_LOCK, VIEW_CALLER, VIEW_HOLDER }, .view_count = 3 },
	[CLASS_BLOCKED] = { .views = { VIEW_LOCK, VIEW_CALLER },
			    .view_count = 2,
			    .view_titles = { [VIEW_LOCK] = "Objects", [VIEW_HOLDER] = "Wakers" } },
};
