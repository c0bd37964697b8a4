// SPDX-License-Identifier: MIT
#include "tui/views.h"

#include <strings.h>

/* clang-format off */
const struct view views[VIEWS] = {
	[VIEW_CALLER] = {
		"caller", NULL, "Callers", FACET_CALLER,
		.identity = { COLUMN_CALLER, COLUMN_TYPE },
		.shown = { COLUMN_TYPE, COLUMN_CALLER },
		.perf = { COLUMN_TYPE, COLUMN_CALLER },
	},
	[VIEW_TASK] = {
		"task", NULL, "Tasks", FACET_TASK,
		.identity = { COLUMN_TID, COLUMN_PID, COLUMN_COMM },
		.shown = { COLUMN_TID, COLUMN_PID, COLUMN_COMM },
		.perf = { COLUMN_TID, COLUMN_COMM },
	},
	[VIEW_LOCK] = {
		"lock", "address", "Addresses", FACET_LOCK,
		.identity = { COLUMN_ADDRESS, COLUMN_TYPE, COLUMN_NAME, COLUMN_OBJECT },
		.shown = { COLUMN_TYPE, COLUMN_ADDRESS, COLUMN_NAME, COLUMN_OBJECT },
		.perf = { COLUMN_ADDRESS, COLUMN_NAME, COLUMN_TYPE },
	},
	[VIEW_CGROUP] = {
		"cgroup", NULL, "Cgroups", FACET_CGROUP,
		.identity = { COLUMN_CGROUP, COLUMN_CGROUP_ID },
		.shown = { COLUMN_CGROUP },
		.perf = { COLUMN_CGROUP },
	},
	[VIEW_HOLDER] = {
		"holder", NULL, "Holders", FACET_HOLDER,
		.identity = { COLUMN_TID, COLUMN_PID, COLUMN_COMM, COLUMN_CGROUP },
		.shown = { COLUMN_TID, COLUMN_PID, COLUMN_COMM, COLUMN_CGROUP },
		.perf = { COLUMN_TID, COLUMN_COMM },
	},
};
/* clang-format on */

bool view_has_column(enum view_id view, enum column_id id)
{
	for (const enum column_id *own = views[view].identity; *own; own++)
		if (*own == id)
			return true;
	return false;
}

enum view_id view_find(const char *name)
{
	enum view_id id = 0;

	while (id < VIEWS && strcasecmp(name, views[id].name) != 0 &&
	       !(views[id].alias && !strcasecmp(name, views[id].alias)))
		id++;
	return id;
}
