// SPDX-License-Identifier: MIT
#include "model/cgroup/mounts.h"

#include <fcntl.h>
#include <fts.h>
#include <libcgroup.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>

uint64_t cgroup_mounts_id_at(const char *folder)
{
	union {
		struct file_handle handle;
		char bytes[sizeof(struct file_handle) + sizeof(uint64_t)];
	} found = { .handle.handle_bytes = sizeof(uint64_t) };
	uint64_t id;
	int mount;

	if (name_to_handle_at(AT_FDCWD, folder, &found.handle, &mount, 0) ||
	    found.handle.handle_bytes != sizeof(id))
		return ID_NONE;
	memcpy(&id, found.bytes + sizeof(struct file_handle), sizeof(id));
	return id;
}

/* A mount stays listed when another covers it, so statfs() checks what is really there. */
static bool is_mount_of(const struct mntent *entry, const char *controller)
{
	struct statfs status;

	return !strcmp(entry->mnt_type, controller ? "cgroup" : "cgroup2") &&
	       (!controller || hasmntopt(entry, controller)) && !statfs(entry->mnt_dir, &status) &&
	       status.f_type == (controller ? CGROUP_SUPER_MAGIC : CGROUP2_SUPER_MAGIC);
}

/*
 * Finds the v1 hierarchy of @controller, or v2 for NULL. A container may have both its own subtree
 * and the host's whole tree mounted. The mount that shows the most has the lowest id, since a
 * cgroup is older than its descendants. libcgroup would take the first mount.
 */
static struct cgroup_mount find_mount(const char *controller)
{
	FILE *table = setmntent("/proc/self/mounts", "re");
	struct cgroup_mount best = { 0 };
	const struct mntent *entry;

	while (table && (entry = getmntent(table))) {
		uint64_t top =
			is_mount_of(entry, controller) ? cgroup_mounts_id_at(entry->mnt_dir) : 0;

		if (top && (!best.top || top < best.top) &&
		    strlen(entry->mnt_dir) < sizeof(best.path)) {
			snprintf(best.path, sizeof(best.path), "%s", entry->mnt_dir);
			best.top = top;
		}
	}
	if (table)
		endmntent(table);
	return best;
}

/* The hierarchy with the most cgroups separates tasks best. perf_event wins a tie. */
static void find_v1(struct cgroup_mounts *mounts)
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
			mounts->v1_cpu = found;
		if (!strcmp(controller.name, "cpuacct"))
			mounts->v1_cpuacct = found;
		if (!strcmp(controller.name, "perf_event"))
			mounts->v1_perf_event = found;
		if (found.top && rank > best) {
			mounts->trees[HIERARCHY_V1] = found;
			snprintf(mounts->v1_controller, sizeof(mounts->v1_controller), "%.31s",
				 controller.name);
			mounts->v1_hierarchy = controller.hierarchy;
			best = rank;
		}
	}
	if (handle)
		cgroup_get_all_controller_end(&handle);
}

void cgroup_mounts_find(struct cgroup_mounts *mounts)
{
	*mounts = (struct cgroup_mounts){ .trees[HIERARCHY_V2] = find_mount(NULL) };
	find_v1(mounts);
}

void cgroup_mounts_folder(const struct cgroup_mounts *mounts, uint64_t id, const char *path,
			  char folder[PATH_MAX])
{
	/* The root's id is untagged even where there is only v1. */
	bool v1 = id & ID_CGROUP_V1 || !mounts->trees[HIERARCHY_V2].top;

	snprintf(folder, PATH_MAX, "%s%s", mounts->trees[v1 ? HIERARCHY_V1 : HIERARCHY_V2].path,
		 path);
}

/* libcgroup's own walk would stat every file. */
bool cgroup_mounts_walk(const struct cgroup_mount *mount, cgroup_visitor *visit, void *context)
{
	const int options = FTS_PHYSICAL | FTS_NOSTAT | FTS_NOCHDIR | FTS_XDEV;
	char *roots[] = { (char *)mount->path, NULL };
	FTS *walk = mount->top ? fts_open(roots, options, NULL) : NULL;
	const FTSENT *entry;
	bool more = true;

	if (!walk)
		return true;
	while (more && (entry = fts_read(walk))) {
		const char *path = entry->fts_level ? entry->fts_path + strlen(mount->path) : "/";
		uint64_t id =
			entry->fts_info == FTS_D ? cgroup_mounts_id_at(entry->fts_path) : ID_NONE;

		more = !id || visit(id, path, context);
	}
	fts_close(walk);
	return more;
}
