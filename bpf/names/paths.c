// SPDX-License-Identifier: MIT
#include "bpf/names/paths.h"

#include <inttypes.h>
#include <stdio.h>

#include "bpf/peek.h"

#define STEPS_MAX 512
#define MOUNTS_MAX 64

/* In front of a path that is another mount namespace's, and would mean another file in ours. */
#define ELSEWHERE "elsewhere:"

/* After the path that a file had, which may by now mean another. */
#define DELETED " (deleted)"

enum walk_end {
	WALK_FAILED,
	WALK_OFF_MOUNT, /* the dentry is not below the mount's root */
	WALK_ELSEWHERE, /* at the root of another namespace */
	WALK_HOME,	/* at our own root */
};

void paths_start(struct path_reader *reader, struct tracer *tracer)
{
	const struct kernel_types *types = &tracer->types;
	typeof(reader->at) *at = &reader->at;
	uint32_t fs, root, root_mount;
	uint64_t own;

	reader->tracer = tracer;
	reader->mounts_listed = layout_offset(types, "mount", "mnt_instance") >= 0;
	reader->usable = LAYOUT_OFFSETS(
		types, AT(fs, "task_struct", "fs"), AT(root, "fs_struct", "root.dentry"),
		AT(root_mount, "fs_struct", "root.mnt"), AT(at->file_inode, "file", "f_inode"),
		AT(at->file_dentry, "file", "f_path.dentry"),
		AT(at->file_mount, "file", "f_path.mnt"), AT(at->number, "inode", "i_ino"),
		AT(at->generation, "inode", "i_generation"), AT(at->aliases, "inode", "i_dentry"),
		AT(at->inode, "dentry", "d_inode"), AT(at->parent, "dentry", "d_parent"),
		AT(at->name, "dentry", "d_name.name"), AT(at->hashed, "dentry", "d_hash.pprev"),
		AT(at->alias, "dentry", "d_alias", "d_u.d_alias"), AT(at->super, "dentry", "d_sb"),
		AT(at->mounts, "super_block", "s_mounts"), AT(at->type, "super_block", "s_type"),
		AT(at->type_name, "file_system_type", "name"), AT(at->inner, "mount", "mnt"),
		AT(at->root, "mount", "mnt.mnt_root"), AT(at->mount_super, "mount", "mnt.mnt_sb"),
		AT(at->mount_parent, "mount", "mnt_parent"),
		AT(at->point, "mount", "mnt_mountpoint"),
		AT(at->sibling, "mount", "mnt_next_for_sb", "mnt_instance"));
	own = peek_word(tracer, tracer->programs->bss->own_task + fs);
	reader->root = peek_word(tracer, own + root);
	reader->root_mount = peek_word(tracer, own + root_mount) - at->inner;
}

static uint64_t word(const struct path_reader *reader, uint64_t base, uint32_t offset)
{
	return peek_word(reader->tracer, base + offset);
}

/* Builds the path backwards from the end of @buffer, and points @path at its start. */
static enum walk_end walk(const struct path_reader *reader, uint64_t dentry, uint64_t mount,
			  char *buffer, char **path)
{
	bool deleted = !word(reader, dentry, reader->at.hashed) &&
		       word(reader, dentry, reader->at.parent) != dentry;
	const char *suffix = deleted ? DELETED : "";

	*path = buffer + PATH_MAX - 1 - strlen(suffix);
	memcpy(*path, suffix, strlen(suffix) + 1);
	for (int step = 0; step < STEPS_MAX; step++) {
		char name[NAME_MAX + 1];
		uint64_t up;

		if (dentry == reader->root && mount == reader->root_mount)
			return WALK_HOME;
		if (dentry == word(reader, mount, reader->at.root)) {
			up = word(reader, mount, reader->at.mount_parent);
			if (up == mount)
				return WALK_ELSEWHERE;
			dentry = word(reader, mount, reader->at.point);
			mount = up;
			continue;
		}
		up = word(reader, dentry, reader->at.parent);
		if (up == dentry)
			return WALK_OFF_MOUNT;
		if (!peek_text(reader->tracer, word(reader, dentry, reader->at.name), name,
			       sizeof(name)) ||
		    strlen(name) >= (size_t)(*path - buffer))
			break;
		*path -= strlen(name) + 1;
		**path = '/';
		memcpy(*path + 1, name, strlen(name));
		dentry = up;
	}
	return WALK_FAILED;
}

/* An inode does not know through which mount it was reached, so one that we can see is best. */
static uint64_t best_mount(const struct path_reader *reader, uint64_t dentry, char *buffer)
{
	uint64_t head = word(reader, dentry, reader->at.super) + reader->at.mounts,
		 link = word(reader, head, 0), best = 0;
	enum walk_end best_end = WALK_OFF_MOUNT;
	char *path;

	for (int tried = 0; link && link != head && best_end != WALK_HOME && tried < MOUNTS_MAX;
	     tried++) {
		uint64_t mount = link - (reader->mounts_listed ? reader->at.sibling : 0);
		enum walk_end end = walk(reader, dentry, mount, buffer, &path);

		if (end > best_end) {
			best = mount;
			best_end = end;
		}
		link = word(reader, mount, reader->at.sibling);
	}
	return best;
}

/* A memfd, a pipe or a socket is in no folder. */
static const char *name_unlinked(const struct path_reader *reader, uint64_t dentry, uint64_t inode,
				 char *buffer)
{
	uint64_t type = word(reader, word(reader, dentry, reader->at.super), reader->at.type);
	char name[NAME_MAX + 1], system[32];

	if (!peek_text(reader->tracer, word(reader, dentry, reader->at.name), name, sizeof(name)) ||
	    !peek_text(reader->tracer, word(reader, type, reader->at.type_name), system,
		       sizeof(system)))
		return NULL;
	if (strchr(name, ':'))
		snprintf(buffer, PATH_MAX, "%s", name);
	else
		snprintf(buffer, PATH_MAX, "%s:[%" PRIu64 "]", system,
			 word(reader, inode, reader->at.number));
	return buffer;
}

static const char *spell(const struct path_reader *reader, uint64_t dentry, uint64_t mount,
			 uint64_t inode, char *buffer)
{
	enum walk_end end;
	char *path;

	if (!mount ||
	    word(reader, mount, reader->at.mount_super) != word(reader, dentry, reader->at.super))
		mount = best_mount(reader, dentry, buffer);
	end = mount ? walk(reader, dentry, mount, buffer, &path) : WALK_FAILED;
	if (end == WALK_HOME)
		return *path ? path : "/";
	if (end == WALK_ELSEWHERE && !*path)
		return ELSEWHERE "/";
	if (end == WALK_ELSEWHERE && (size_t)(path - buffer) >= strlen(ELSEWHERE))
		return memcpy(path - strlen(ELSEWHERE), ELSEWHERE, sizeof(ELSEWHERE) - 1);
	return word(reader, dentry, reader->at.parent) == dentry ?
		       name_unlinked(reader, dentry, inode, buffer) :
		       NULL;
}

/* While a dentry has its inode, it keeps its parents alive. */
static bool is_alive(const struct path_reader *reader, uint64_t dentry, uint64_t inode,
		     uint64_t stamp)
{
	uint32_t generation;

	return word(reader, dentry, reader->at.inode) == inode &&
	       !peek_read(reader->tracer, inode + reader->at.generation, &generation,
			  sizeof(generation)) &&
	       inode_stamp(word(reader, inode, reader->at.number), generation) == stamp;
}

const char *paths_of_lock(const struct path_reader *reader, const struct lock_label *lock,
			  char buffer[PATH_MAX])
{
	uint64_t home = lock->address - lock->offset, inode = home, dentry, mount = 0;
	const char *path;

	if (!reader->usable)
		return NULL;
	if (lock->home == HOME_FILE) {
		inode = word(reader, home, reader->at.file_inode);
		dentry = word(reader, home, reader->at.file_dentry);
		mount = word(reader, home, reader->at.file_mount) - reader->at.inner;
	} else {
		dentry = word(reader, inode, reader->at.aliases) - reader->at.alias;
	}
	if (!is_alive(reader, dentry, inode, lock->stamp))
		return NULL;
	path = spell(reader, dentry, mount, inode, buffer);
	return is_alive(reader, dentry, inode, lock->stamp) ? path : NULL;
}
