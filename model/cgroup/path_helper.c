// SPDX-License-Identifier: MIT
#include "model/cgroup/path_helper.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>

struct server {
	int fd;
	struct cgroup_mounts mounts;
	enum cgroup_version walking; /* the hierarchy that is being walked */
};

static void send_path(const struct server *server, enum cgroup_topic topic, uint64_t id,
		      const char *path)
{
	struct cgroup_message message;

	message.topic = topic;
	message.id = id;
	snprintf(message.path, sizeof(message.path), "%.*s", PATH_MAX - 1, path);
	helper_process_reply(server->fd, &message, message.path);
}

static uint64_t tagged(uint64_t id, enum cgroup_version version)
{
	return version == HIERARCHY_V1 ? id | ID_CGROUP_V1 : id;
}

/* Returns the part of @path after @mount, or NULL if the path is not below that mount point. */
static const char *path_below(const char *path, const char *mount)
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
	if (path_below(real, mount->path)) {
		snprintf(path, PATH_MAX, "%s", path_below(real, mount->path));
		return id;
	}
	/* The folder is in another mount of the same hierarchy, so search for its id. */
	return cgroup_mounts_walk(mount, find_by_id, &(struct search){ id, path }) ? ID_NONE : id;
}

/*
 * Looks for @wanted below @prefix, or below each hierarchy's mount point if that is NULL. A path
 * without a mount point applies to both hierarchies, since the one that lacks it may get it later.
 */
static bool resolve_path(const struct server *server, const char *prefix, const char *wanted)
{
	char folder[2 * PATH_MAX], paths[CGROUP_VERSIONS][PATH_MAX];
	uint64_t ids[CGROUP_VERSIONS];
	const char *path;

	for (enum cgroup_version version = 0; version < CGROUP_VERSIONS; version++) {
		const struct cgroup_mount *mount = &server->mounts.trees[version];

		snprintf(folder, sizeof(folder), "%s/%s", prefix ?: mount->path, wanted);
		ids[version] = locate(mount, folder, paths[version]);
	}
	if (!ids[HIERARCHY_V2] && !ids[HIERARCHY_V1])
		return false;
	path = paths[ids[HIERARCHY_V2] ? HIERARCHY_V2 : HIERARCHY_V1];
	for (enum cgroup_version version = 0; version < CGROUP_VERSIONS; version++)
		if (ids[version] || !prefix || !path[1])
			send_path(server, CGROUP_SCOPE, tagged(ids[version], version),
				  ids[version] ? paths[version] : path);
	return true;
}

static void resolve_scope(const struct server *server, const cgroup_paths *scope)
{
	for (size_t i = 0; i < scope->count; i++) {
		const char *text = scope->items[i];

		/* The last try finds a container's own cgroups when the host's are mounted too. */
		if (!resolve_path(server, NULL, text) && !resolve_path(server, "", text) &&
		    !resolve_path(server, "/sys/fs/cgroup", text))
			send_path(server, CGROUP_UNKNOWN, ID_NONE, text);
	}
	send_path(server, CGROUP_SCOPE_DONE, ID_NONE, "");
}

static bool send_found(uint64_t id, const char *path, void *context)
{
	const struct server *server = context;

	send_path(server, CGROUP_FOUND, tagged(id, server->walking), path);
	return true;
}

static void walk(struct server *server)
{
	if (cgroup_mounts_root_id(&server->mounts))
		send_path(server, CGROUP_FOUND, cgroup_mounts_root_id(&server->mounts), "/");
	for (server->walking = 0; server->walking < CGROUP_VERSIONS; server->walking++)
		cgroup_mounts_walk(&server->mounts.trees[server->walking], send_found, server);
	send_path(server, CGROUP_WALK_DONE, ID_NONE, "");
}

static void serve(int fd, const void *scope)
{
	struct cgroup_message message = { .topic = CGROUP_MOUNTS };
	struct server server = { .fd = fd };

	cgroup_mounts_find(&server.mounts);
	message.mounts = server.mounts;
	send(fd, &message, sizeof(message), MSG_NOSIGNAL);
	resolve_scope(&server, scope);
	/* The client asks only after its cgroup_mkdir hook is attached, so no cgroup is missed. */
	while (recv(fd, &message, sizeof(message), 0) > 0)
		if (message.topic == CGROUP_WALK)
			walk(&server);
}

int path_helper_start(struct helper_process *helper, const cgroup_paths *scope)
{
	return helper_process_start(helper, serve, scope);
}
