// SPDX-License-Identifier: MIT
#include "model/cgroup/path_helper.h"

#include <fts.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>

struct job {
	int fd;
	struct cgroup_layout layout;
};

static void tell(const struct job *job, enum cgroup_topic topic, uint64_t id, const char *path)
{
	struct cgroup_message message;

	message.topic = topic;
	message.id = id;
	snprintf(message.path, sizeof(message.path), "%s", path);
	send(job->fd, &message, offsetof(struct cgroup_message, path) + strlen(message.path) + 1,
	     MSG_NOSIGNAL);
}

static uint64_t tagged(uint64_t id, enum cgroup_hierarchy tree)
{
	return tree == CGROUP_TREE_V1 ? id | ID_CGROUP_V1 : id;
}

/* What follows @mount in @path, or NULL if that is not below it. */
static const char *below(const char *path, const char *mount)
{
	size_t length = strlen(mount);

	if (!length || strncmp(path, mount, length) != 0 || !strchr("/", path[length]))
		return NULL;
	return path[length] ? path + length : "/";
}

/* libcgroup's own walk would stat every file, and has no handles. */
static FTS *open_walk(const char *mount)
{
	char *roots[] = { (char *)mount, NULL };

	return *mount ? fts_open(roots, FTS_PHYSICAL | FTS_NOSTAT | FTS_NOCHDIR | FTS_XDEV, NULL) :
			NULL;
}

/* Returns the next cgroup's id and sets @path, or returns ID_NONE at the end. */
static uint64_t walk_on(FTS *walk, const char *mount, char path[PATH_MAX])
{
	const FTSENT *entry;

	while (walk && (entry = fts_read(walk))) {
		uint64_t id = entry->fts_info == FTS_D ? cgroup_id_at(entry->fts_path) : ID_NONE;

		if (id) {
			snprintf(path, PATH_MAX, "%s", below(entry->fts_path, mount) ?: "/");
			return id;
		}
	}
	return ID_NONE;
}

/* If @folder is a cgroup of the tree at @mount, returns its id and sets its @path below @mount. */
static uint64_t locate(const char *mount, const char *folder, char path[PATH_MAX])
{
	struct stat tree, status;
	char real[PATH_MAX];
	uint64_t id, seen;
	FTS *walk;

	if (!realpath(folder, real) || stat(real, &status) || stat(mount, &tree) ||
	    !S_ISDIR(status.st_mode) || status.st_dev != tree.st_dev)
		return ID_NONE;
	id = cgroup_id_at(real);
	if (below(real, mount)) {
		snprintf(path, PATH_MAX, "%s", below(real, mount));
		return id;
	}
	/* It was named through another mount of the same tree. */
	walk = open_walk(mount);
	do
		seen = walk_on(walk, mount, path);
	while (seen && seen != id);
	if (walk)
		fts_close(walk);
	return seen;
}

/*
 * Looks for @wanted below @prefix, or below each tree's mount point if that is NULL. A path that
 * names no mount counts in both trees, since the one that lacks it may get it later.
 */
static bool find_folder(const struct job *job, const char *prefix, const char *wanted)
{
	char folder[2 * PATH_MAX], paths[CGROUP_TREES][PATH_MAX];
	uint64_t ids[CGROUP_TREES];
	const char *path;

	for (enum cgroup_hierarchy tree = 0; tree < CGROUP_TREES; tree++) {
		const char *mount = job->layout.trees[tree].mount;

		snprintf(folder, sizeof(folder), "%s/%s", prefix ?: mount, wanted);
		ids[tree] = locate(mount, folder, paths[tree]);
	}
	if (!ids[CGROUP_TREE_V2] && !ids[CGROUP_TREE_V1])
		return false;
	path = paths[ids[CGROUP_TREE_V2] ? CGROUP_TREE_V2 : CGROUP_TREE_V1];
	for (enum cgroup_hierarchy tree = 0; tree < CGROUP_TREES; tree++)
		if (ids[tree] || !prefix || !path[1])
			tell(job, CGROUP_SCOPE, tagged(ids[tree], tree),
			     ids[tree] ? paths[tree] : path);
	return true;
}

static void find_scope(const struct job *job, const struct filter *filter)
{
	array_for_each(wanted, &filter->cgroups) {
		const char *text = wanted->text;

		/* The last is for a container's own cgroups, where the host's are mounted too. */
		if (!find_folder(job, NULL, text) && !find_folder(job, "", text) &&
		    !find_folder(job, "/sys/fs/cgroup", text))
			tell(job, CGROUP_UNKNOWN, ID_NONE, text);
	}
	tell(job, CGROUP_SCOPED, ID_NONE, "");
}

static void walk(const struct job *job)
{
	char path[PATH_MAX];

	if (cgroup_layout_v2_top(&job->layout))
		tell(job, CGROUP_FOUND, cgroup_layout_v2_top(&job->layout), "/");
	for (enum cgroup_hierarchy tree = 0; tree < CGROUP_TREES; tree++) {
		const char *mount = job->layout.trees[tree].mount;
		FTS *folders = open_walk(mount);
		uint64_t id;

		while ((id = walk_on(folders, mount, path)))
			tell(job, CGROUP_FOUND, tagged(id, tree), path);
		if (folders)
			fts_close(folders);
	}
	tell(job, CGROUP_WALKED, ID_NONE, "");
}

static void serve(int fd, const void *filter)
{
	struct cgroup_message message = { .topic = CGROUP_LAYOUT };
	struct job job = { .fd = fd };

	cgroup_layout_read(&job.layout);
	message.layout = job.layout;
	send(fd, &message, sizeof(message), MSG_NOSIGNAL);
	find_scope(&job, filter);
	/* The first request comes once new cgroups announce themselves, so that none is missed. */
	while (recv(fd, &message, sizeof(message), 0) > 0)
		if (message.topic == CGROUP_WALK)
			walk(&job);
}

int path_helper_start(struct helper_process *helper, const struct filter *filter)
{
	return helper_process_start(helper, serve, filter);
}
