// SPDX-License-Identifier: MIT
#include "model/cgroup/path_helper.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>

struct job {
	int fd;
	struct cgroup_mounts mounts;
	enum cgroup_version walking;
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

static uint64_t tagged(uint64_t id, enum cgroup_version tree)
{
	return tree == CGROUP_V1 ? id | ID_CGROUP_V1 : id;
}

/* What follows @mount in @path, or NULL if that is not below it. */
static const char *below(const char *path, const char *mount)
{
	size_t length = strlen(mount);

	if (!length || strncmp(path, mount, length) != 0 || !strchr("/", path[length]))
		return NULL;
	return path[length] ? path + length : "/";
}

struct search {
	uint64_t id;
	char *path;
};

static bool find_by_id(uint64_t id, const char *path, void *context)
{
	struct search *search = context;

	snprintf(search->path, PATH_MAX, "%s", path);
	return id != search->id;
}

/* If @folder is a cgroup of the tree at @mount, returns its id and sets its @path below @mount. */
static uint64_t locate(const struct cgroup_mount *mount, const char *folder, char path[PATH_MAX])
{
	struct stat tree, status;
	char real[PATH_MAX];
	uint64_t id;

	if (!realpath(folder, real) || stat(real, &status) || stat(mount->path, &tree) ||
	    !S_ISDIR(status.st_mode) || status.st_dev != tree.st_dev)
		return ID_NONE;
	id = cgroup_mounts_id_at(real);
	if (below(real, mount->path)) {
		snprintf(path, PATH_MAX, "%s", below(real, mount->path));
		return id;
	}
	/* It was named through another mount of the same tree. */
	return cgroup_mounts_walk(mount, find_by_id, &(struct search){ id, path }) ? ID_NONE : id;
}

/*
 * Looks for @wanted below @prefix, or below each tree's mount point if that is NULL. A path that
 * names no mount counts in both trees, since the one that lacks it may get it later.
 */
static bool find_folder(const struct job *job, const char *prefix, const char *wanted)
{
	char folder[2 * PATH_MAX], paths[CGROUP_VERSIONS][PATH_MAX];
	uint64_t ids[CGROUP_VERSIONS];
	const char *path;

	for (enum cgroup_version tree = 0; tree < CGROUP_VERSIONS; tree++) {
		const struct cgroup_mount *mount = &job->mounts.trees[tree];

		snprintf(folder, sizeof(folder), "%s/%s", prefix ?: mount->path, wanted);
		ids[tree] = locate(mount, folder, paths[tree]);
	}
	if (!ids[CGROUP_V2] && !ids[CGROUP_V1])
		return false;
	path = paths[ids[CGROUP_V2] ? CGROUP_V2 : CGROUP_V1];
	for (enum cgroup_version tree = 0; tree < CGROUP_VERSIONS; tree++)
		if (ids[tree] || !prefix || !path[1])
			tell(job, CGROUP_SCOPE, tagged(ids[tree], tree),
			     ids[tree] ? paths[tree] : path);
	return true;
}

static void find_scope(const struct job *job, const cgroup_paths *scope)
{
	for (size_t i = 0; i < scope->count; i++) {
		const char *text = scope->items[i];

		/* The last is for a container's own cgroups, where the host's are mounted too. */
		if (!find_folder(job, NULL, text) && !find_folder(job, "", text) &&
		    !find_folder(job, "/sys/fs/cgroup", text))
			tell(job, CGROUP_UNKNOWN, ID_NONE, text);
	}
	tell(job, CGROUP_SCOPE_DONE, ID_NONE, "");
}

static bool send_found(uint64_t id, const char *path, void *context)
{
	const struct job *job = context;

	tell(job, CGROUP_FOUND, tagged(id, job->walking), path);
	return true;
}

static void walk(struct job *job)
{

	if (cgroup_mounts_root_id(&job->mounts))
		tell(job, CGROUP_FOUND, cgroup_mounts_root_id(&job->mounts), "/");
	for (job->walking = 0; job->walking < CGROUP_VERSIONS; job->walking++)
		cgroup_mounts_walk(&job->mounts.trees[job->walking], send_found, job);
	tell(job, CGROUP_WALK_DONE, ID_NONE, "");
}

static void serve(int fd, const void *scope)
{
	struct cgroup_message message = { .topic = CGROUP_MOUNTS };
	struct job job = { .fd = fd };

	cgroup_mounts_find(&job.mounts);
	message.mounts = job.mounts;
	send(fd, &message, sizeof(message), MSG_NOSIGNAL);
	find_scope(&job, scope);
	/* The first request comes once new cgroups announce themselves, so that none is missed. */
	while (recv(fd, &message, sizeof(message), 0) > 0)
		if (message.topic == CGROUP_WALK)
			walk(&job);
}

int path_helper_start(struct helper_process *helper, const cgroup_paths *scope)
{
	return helper_process_start(helper, serve, scope);
}
