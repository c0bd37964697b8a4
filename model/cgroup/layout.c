// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <libcgroup.h>
#include <linux/magic.h>
#include <mntent.h>
#include <sys/vfs.h>

#include "model/cgroup/path_helper.h"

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

/* A mount stays listed when another covers it. */
static bool is_mount_of(const struct mntent *entry, const char *controller)
{
	struct statfs status;

	return !strcmp(entry->mnt_type, controller ? "cgroup" : "cgroup2") &&
	       (!controller || hasmntopt(entry, controller)) && !statfs(entry->mnt_dir, &status) &&
	       status.f_type == (controller ? CGROUP_SUPER_MAGIC : CGROUP2_SUPER_MAGIC);
}

/*
 * Finds the v1 hierarchy of @controller, or v2 for NULL. A container may have its own part mounted
 * and also the host's whole tree. The mount that shows the most has the lowest id, since a cgroup
 * is older than its descendants. libcgroup would take the first.
 */
static struct cgroup_mount find_mount(const char *controller)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	struct cgroup_mount best = { 0 };
	const struct mntent *entry;

	while (mounts && (entry = getmntent(mounts))) {
		uint64_t top = is_mount_of(entry, controller) ? cgroup_id_at(entry->mnt_dir) : 0;

		if (top && (!best.top || top < best.top) &&
		    strlen(entry->mnt_dir) < sizeof(best.mount)) {
			snprintf(best.mount, sizeof(best.mount), "%s", entry->mnt_dir);
			best.top = top;
		}
	}
	if (mounts)
		endmntent(mounts);
	return best;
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
		struct cgroup_mount found;

		if (!controller.hierarchy)
			continue;
		found = find_mount(controller.name);
		if (!strcmp(controller.name, "cpu"))
			layout->v1_cpu = found;
		if (!strcmp(controller.name, "cpuacct"))
			layout->v1_cpuacct = found;
		if (!strcmp(controller.name, "perf_event"))
			layout->v1_perf_event = found;
		if (found.top && rank > best) {
			layout->trees[CGROUP_TREE_V1] = found;
			snprintf(layout->v1_controller, sizeof(layout->v1_controller), "%.31s",
				 controller.name);
			layout->v1_hierarchy = controller.hierarchy;
			best = rank;
		}
	}
	if (handle)
		cgroup_get_all_controller_end(&handle);
}

void cgroup_layout_read(struct cgroup_layout *layout)
{
	*layout = (struct cgroup_layout){ .trees[CGROUP_TREE_V2] = find_mount(NULL) };
	find_v1(layout);
}
