// SPDX-License-Identifier: MIT
#include "tui/format/views.h"

#include <strings.h>

/* clang-format off */
const struct view views[VIEWS] = {
	[VIEW_CALLER] = {
		"caller", NULL, "Callers", GROUPING_CALLER, COLUMN_CALLER,
		.identity = { COLUMN_CALLER, COLUMN_TYPE },
		.shown = { COLUMN_TYPE, COLUMN_CALLER },
		.perf = { COLUMN_TYPE, COLUMN_CALLER },
	},
	[VIEW_TASK] = {
		"task", "thread", "Tasks", GROUPING_TASK, COLUMN_COMM,
		.identity = { COLUMN_TID, COLUMN_PID, COLUMN_COMM },
		.shown = { COLUMN_TID, COLUMN_PID, COLUMN_COMM },
		.perf = { COLUMN_TID, COLUMN_COMM },
		.trees = { GROUPING_PROCESS, GROUPING_COMM },
	},
	[VIEW_LOCK] = {
		"lock", "address", "Locks", GROUPING_LOCK, COLUMN_NAME,
		.identity = { COLUMN_ADDRESS, COLUMN_TYPE, COLUMN_NAME, COLUMN_OBJECT },
		.shown = { COLUMN_TYPE, COLUMN_ADDRESS, COLUMN_NAME, COLUMN_OBJECT },
		.perf = { COLUMN_ADDRESS, COLUMN_NAME, COLUMN_TYPE },
		.holding = { COLUMN_HOLDER, COLUMN_HOLDER_STATE },
		.trees = { GROUPING_LOCK_NAME },
	},
	[VIEW_CGROUP] = {
		"cgroup", NULL, "Cgroups", GROUPING_CGROUP, COLUMN_CGROUP,
		.identity = { COLUMN_CGROUP, COLUMN_CGROUP_ID, COLUMN_LABEL },
		.own_figures = { COLUMN_CPU_TOTAL, COLUMN_SPIN_SHARE, COLUMN_CYCLES },
		.shown = { COLUMN_CGROUP, COLUMN_LABEL },
		.perf = { COLUMN_CGROUP },
		.trees = { GROUPING_SUBTREE },
	},
	[VIEW_HOLDER] = {
		"holder", NULL, "Holders", GROUPING_HOLDER, COLUMN_COMM,
		.identity = { COLUMN_TID, COLUMN_PID, COLUMN_COMM, COLUMN_CGROUP },
		.shown = { COLUMN_TID, COLUMN_PID, COLUMN_COMM, COLUMN_CGROUP },
		.perf = { COLUMN_TID, COLUMN_COMM },
		.holding = { COLUMN_HOLDER_STATE },
	},
};
/* clang-format on */

bool view_has_column(enum view_id view, enum column_id id)
{
	if (!column_is_figure(id))
		return column_is_among(id, views[view].identity) ||
		       column_is_among(id, views[view].holding);
	for (enum view_id other = 0; other < VIEWS; other++)
		if (column_is_among(id, views[other].own_figures))
			return column_is_among(id, views[view].own_figures);
	return true;
}

enum view_id view_find(const char *name)
{
	enum view_id id = 0;

	while (id < VIEWS && strcasecmp(name, views[id].name) != 0 &&
	       !(views[id].alias && !strcasecmp(name, views[id].alias)))
		id++;
	return id;
}
