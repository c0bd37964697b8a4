// SPDX-License-Identifier: MIT
#include "model/names/cgroup_scout.h"

#include <fts.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>

struct errand {
	int fd;
	struct cgroup_layout layout;
};

static void tell(const struct errand *errand, enum cgroup_topic topic, uint64_t id,
		 const char *path)
{
	struct cgroup_message message;

	message.topic = topic;
	message.id = id;
	snprintf(message.path, sizeof(message.path), "%s", path);
	send(errand->fd, &message, offsetof(struct cgroup_message, path) + strlen(message.path) + 1,
	     MSG_NOSIGNAL);
}

static uint64_t tagged(uint64_t id, enum cgroup_hierarchy tree)
{
	return id && tree == CGROUP_TREE_V1 ? id | ID_CGROUP_V1 : id;
}

/* What follows @mount in @path, or NULL if that is not below it. */
static const char *below(const char *path, const char *mount)
{
	size_t length = strlen(mount);

	if (!length || strncmp(path, mount, length) != 0 || !strchr("/", path[length]))
		return NULL;
	return path[length] ? path + length : "/";
}

static bool find_in(const struct errand *errand, enum cgroup_hierarchy tree, const char *wanted)
{
	const char *mount = errand->layout.trees[tree].mount, *path;
	char given[PATH_MAX], real[PATH_MAX];
	struct stat status;
	uint64_t id;

	snprintf(given, sizeof(given), "%s/%s", mount, below(wanted, mount) ?: wanted);
	if (!*mount || !realpath(given, real) || !(path = below(real, mount)) ||
	    stat(real, &status) || !S_ISDIR(status.st_mode))
		return false;
	id = tagged(cgroup_id_at(real), tree);
	if (id)
		tell(errand, CGROUP_SCOPE, id, path);
	return id;
}

static void find_scope(const struct errand *errand, const struct filter *filter)
{
	array_for_each(wanted, &filter->cgroups) {
		bool in_v2 = find_in(errand, CGROUP_TREE_V2, wanted->text);

		if (!find_in(errand, CGROUP_TREE_V1, wanted->text) && !in_v2)
			tell(errand, CGROUP_SCOPE, ID_NONE, wanted->text);
	}
	tell(errand, CGROUP_SCOPED, ID_NONE, "");
}

/* libcgroup's own walk would stat every file, and has no handles. */
static void walk_tree(struct errand *errand, enum cgroup_hierarchy tree)
{
	char *roots[] = { errand->layout.trees[tree].mount, NULL };
	FTS *walk = *roots[0] ? fts_open(roots, FTS_PHYSICAL | FTS_NOSTAT | FTS_NOCHDIR | FTS_XDEV,
					 NULL) :
				NULL;
	const FTSENT *entry;

	while (walk && (entry = fts_read(walk))) {
		uint64_t id = entry->fts_info == FTS_D ? cgroup_id_at(entry->fts_path) : ID_NONE;

		if (id)
			tell(errand, CGROUP_FOUND, tagged(id, tree),
			     below(entry->fts_path, roots[0]) ?: "/");
	}
	if (walk)
		fts_close(walk);
}

static void walk(struct errand *errand)
{
	/* A task in the roots of both has the v2 root's id, also where that is not mounted. */
	if (!errand->layout.trees[CGROUP_TREE_V2].top &&
	    errand->layout.trees[CGROUP_TREE_V1].top <= 1)
		tell(errand, CGROUP_FOUND, 1, "/");
	walk_tree(errand, CGROUP_TREE_V2);
	walk_tree(errand, CGROUP_TREE_V1);
	tell(errand, CGROUP_WALKED, ID_NONE, "");
}

static void serve(int fd, const void *filter)
{
	struct cgroup_message message = { .topic = CGROUP_LAYOUT };
	struct errand errand = { .fd = fd };

	cgroup_layout_read(&errand.layout);
	message.layout = errand.layout;
	send(fd, &message, sizeof(message), MSG_NOSIGNAL);
	find_scope(&errand, filter);
	/* The first request comes once new cgroups announce themselves, so that none is missed. */
	while (recv(fd, &message, sizeof(message), 0) > 0)
		if (message.topic == CGROUP_WALK)
			walk(&errand);
}

int cgroup_scout_start(struct scout *scout, const struct filter *filter)
{
	return scout_start(scout, serve, filter);
}
