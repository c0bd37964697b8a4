// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <libcgroup.h>
#include <mntent.h>

#include "model/names/cgroup_scout.h"

uint64_t cgroup_id_at(const char *path)
{
	union {
		struct file_handle handle;
		char room[sizeof(struct file_handle) + sizeof(uint64_t)];
	} found = { .handle.handle_bytes = sizeof(uint64_t) };
	uint64_t id;
	int mount;

	if (name_to_handle_at(AT_FDCWD, path, &found.handle, &mount, 0) ||
	    found.handle.handle_bytes != sizeof(id))
		return ID_NONE;
	memcpy(&id, found.room + sizeof(struct file_handle), sizeof(id));
	return id;
}

static bool use_mount(struct cgroup_layout *layout, enum cgroup_hierarchy tree, const char *mount)
{
	uint64_t top =
		strlen(mount) < sizeof(layout->trees[tree].mount) ? cgroup_id_at(mount) : ID_NONE;

	if (top) {
		snprintf(layout->trees[tree].mount, sizeof(layout->trees[tree].mount), "%s", mount);
		layout->trees[tree].top = top;
	}
	return top;
}

/* libcgroup does not see a v2 mount that has no controllers. */
static void find_v2(struct cgroup_layout *layout)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *entry;

	while (mounts && (entry = getmntent(mounts)))
		if (!strcmp(entry->mnt_type, "cgroup2") &&
		    use_mount(layout, CGROUP_TREE_V2, entry->mnt_dir))
			break;
	if (mounts)
		endmntent(mounts);
}

/* The hierarchy with the most groups tells the most tasks apart. perf_event wins a tie. */
static void find_v1(struct cgroup_layout *layout)
{
	struct controller_data controller;
	void *handle = NULL;
	int best = 0;

	for (int err = cgroup_get_all_controller_begin(&handle, &controller); !err;
	     err = cgroup_get_all_controller_next(&handle, &controller)) {
		int rank = 2 * controller.num_cgroups + !strcmp(controller.name, "perf_event");
		char *mount = NULL;

		if (controller.hierarchy && rank > best &&
		    !cgroup_get_subsys_mount_point(controller.name, &mount) &&
		    use_mount(layout, CGROUP_TREE_V1, mount)) {
			snprintf(layout->v1_controller, sizeof(layout->v1_controller), "%.31s",
				 controller.name);
			layout->v1_hierarchy = controller.hierarchy;
			best = rank;
		}
		free(mount);
	}
	if (handle)
		cgroup_get_all_controller_end(&handle);
}

static void ignore_log(void *context, int level, const char *format, va_list args)
{
	(void)context, (void)level, (void)format, (void)args;
}

void cgroup_layout_read(struct cgroup_layout *layout)
{
	*layout = (struct cgroup_layout){ 0 };
	find_v2(layout);
	cgroup_set_logger(ignore_log, CGROUP_LOG_ERROR, NULL);
	if (!cgroup_init())
		find_v1(layout);
}
