// SPDX-License-Identifier: MIT
#include "bpf/names/paths.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "bpf/kernel/memory.h"

/* Lists are read while they change, so every walk has a bound. */
#define DEPTH_MAX (PATH_MAX / 2)
#define ALIASES_MAX 1024
#define LINKS_MAX 32
#define MOUNTS_MAX 16384

#define STRUCT_WORDS_MAX 256

/* These suffixes warn that the path may now lead to another file. */
#define DELETED " (deleted)"
#define UNREACHABLE " (unreachable)"

/* The members that are needed of a struct inode and a struct dentry. */
struct inode_copy {
	uint64_t number, super, aliases;
	uint32_t links;
};

struct dentry_copy {
	uint64_t inode, parent, next_alias;
	bool linked; /* it is hashed, or is the root of its tree */
	char name[NAME_MAX + 1];
};

/* The state of one attempt to build a path, from one of the hard links of a file. */
struct path_builder {
	struct path_reader *reader;
	struct tracked_file *file;
	const struct inode_copy *inode;
	uint64_t ancestors[DEPTH_MAX]; /* the link's own dentry is first */
	size_t depth;
	char *start; /* of the text, which grows backwards from the end of the buffer */
	char buffer[PATH_MAX];
};

void paths_start(struct path_reader *reader, struct tracer *tracer)
{
	const struct kernel_types *types = &tracer->types;
	typeof(reader->offsets) *at = &reader->offsets;

	reader->tracer = tracer;
	reader->mounts_listed = kernel_types_offset(types, "mount", "mnt_instance") >= 0;
	reader->inode_bytes = (uint32_t)kernel_types_size(types, "inode");
	reader->dentry_bytes = (uint32_t)kernel_types_size(types, "dentry");
	reader->usable =
		mounts_start(&reader->mounts, tracer) &&
		reader->inode_bytes <= STRUCT_WORDS_MAX * sizeof(uint64_t) &&
		reader->dentry_bytes <= STRUCT_WORDS_MAX * sizeof(uint64_t) &&
		MEMBER_OFFSETS(
			types, AT_MEMBER(at, file, f_inode),
			AT(at->f_dentry, "file", "f_path.dentry"),
			AT(at->f_mnt, "file", "f_path.mnt"), AT_MEMBER(at, inode, i_ino),
			AT_MEMBER(at, inode, i_generation), AT_MEMBER(at, inode, i_nlink),
			AT_MEMBER(at, inode, i_mode), AT_MEMBER(at, inode, i_dentry),
			AT_MEMBER(at, inode, i_sb), AT_MEMBER(at, dentry, d_inode),
			AT_MEMBER(at, dentry, d_parent), AT(at->d_name, "dentry", "d_name.name"),
			AT(at->d_name_hash, "dentry", "d_name.hash_len"),
			AT(at->d_count, "dentry", "d_lockref.count"), AT_MEMBER(at, dentry, d_sb),
			AT_MEMBER(at, super_block, s_dev), AT_MEMBER(at, super_block, s_uuid),
			AT(at->d_hash, "dentry", "d_hash.pprev"),
			AT(at->d_alias, "dentry", "d_alias", "d_u.d_alias"),
			AT_MEMBER(at, super_block, s_root), AT_MEMBER(at, super_block, s_mounts),
			AT_MEMBER(at, super_block, s_type), AT_MEMBER(at, super_block, s_bdev),
			AT_MEMBER(at, super_block, s_id),
			AT(at->type_name, "file_system_type", "name"), AT_MEMBER(at, mount, mnt_ns),
			AT(at->mnt_instance, "mount", "mnt_next_for_sb", "mnt_instance"));
}

void paths_free(struct path_reader *reader)
{
	mounts_free(&reader->mounts);
}

/* Reading the kernel's structs */

static uint64_t read_word(const struct path_reader *reader, uint64_t base, uint32_t offset)
{
	return kernel_memory_word(reader->tracer, base + offset);
}

static uint32_t u32_at(const uint64_t *words, uint32_t offset)
{
	uint32_t value;

	memcpy(&value, (const char *)words + offset, sizeof(value));
	return value;
}

/* Returns false if the memory cannot be read or now holds another inode. */
static bool read_inode(const struct path_reader *reader, const struct tracked_file *file,
		       struct inode_copy *inode)
{
	uint64_t words[STRUCT_WORDS_MAX];

	if (kernel_memory_read(reader->tracer, file->inode, words, reader->inode_bytes))
		return false;
	*inode = (struct inode_copy){ .number = words[reader->offsets.i_ino / 8],
				      .super = words[reader->offsets.i_sb / 8],
				      .aliases = words[reader->offsets.i_dentry / 8],
				      .links = u32_at(words, reader->offsets.i_nlink) };
	/* In a freed inode, i_dentry is overlaid by i_rcu. */
	if (inode->aliases && read_word(reader, inode->aliases - reader->offsets.d_alias,
					reader->offsets.d_inode) != file->inode)
		inode->aliases = 0;
	return inode_instance_id(inode->number, u32_at(words, reader->offsets.i_generation)) ==
	       file->instance_id;
}

static bool read_dentry(const struct path_reader *reader, uint64_t address,
			struct dentry_copy *dentry)
{
	uint64_t words[STRUCT_WORDS_MAX], name;

	if (!address || kernel_memory_read(reader->tracer, address, words, reader->dentry_bytes))
		return false;
	dentry->inode = words[reader->offsets.d_inode / 8];
	dentry->parent = words[reader->offsets.d_parent / 8];
	dentry->next_alias = words[reader->offsets.d_alias / 8];
	dentry->linked = words[reader->offsets.d_hash / 8] || dentry->parent == address;
	name = words[reader->offsets.d_name / 8];
	if (name - address >= reader->dentry_bytes)
		return kernel_memory_text(reader->tracer, name, dentry->name, sizeof(dentry->name));
	/* A short name lies in the dentry itself. */
	snprintf(dentry->name, sizeof(dentry->name), "%.*s",
		 (int)(reader->dentry_bytes - (name - address)), (char *)words + (name - address));
	return true;
}

/*
 * Lists the dentries of the file's links, the last used first. Unhashed dentries count only if the
 * file is deleted.
 */
static size_t list_links(const struct path_reader *reader, const struct tracked_file *file,
			 const struct inode_copy *inode, uint64_t links[LINKS_MAX])
{
	struct dentry_copy dentry;
	uint64_t alias = inode->aliases;
	size_t count = 0;

	if (read_dentry(reader, file->dentry, &dentry) && dentry.inode == file->inode &&
	    (dentry.linked || !inode->links))
		links[count++] = file->dentry;
	for (int seen = 0; alias && seen < ALIASES_MAX && count < LINKS_MAX; seen++) {
		uint64_t address = alias - reader->offsets.d_alias;

		if (!read_dentry(reader, address, &dentry) || dentry.inode != file->inode)
			break;
		if (address != file->dentry && (dentry.linked || !inode->links))
			links[count++] = address;
		alias = dentry.next_alias;
	}
	return count;
}

/* The file system's mount that follows @mount, or its first if @mount is 0. The last has 0. */
static uint64_t next_mount(const struct path_reader *reader, uint64_t super, uint64_t mount)
{
	uint64_t head = super + reader->offsets.s_mounts;
	uint64_t link = read_word(reader, mount ? mount + reader->offsets.mnt_instance : head, 0);

	if (!link || link == head)
		return 0;
	return link - (reader->mounts_listed ? reader->offsets.mnt_instance : 0);
}

/* Lists the file system's root directory, and then the other directories that are mounted. */
static size_t list_mounted(const struct path_reader *reader, uint64_t super,
			   uint64_t roots[LINKS_MAX])
{
	uint64_t mount = next_mount(reader, super, 0);
	size_t count = 0;

	roots[count++] = read_word(reader, super, reader->offsets.s_root);
	for (int seen = 0; mount && seen < ALIASES_MAX && count < LINKS_MAX; seen++) {
		uint64_t root = read_word(reader, mount, reader->mounts.offsets.mnt_root);
		uint64_t inode = read_word(reader, root, reader->offsets.d_inode);
		uint16_t mode;

		if (root != roots[0] &&
		    !kernel_memory_read(reader->tracer, inode + reader->offsets.i_mode, &mode,
					sizeof(mode)) &&
		    S_ISDIR(mode))
			roots[count++] = root;
		mount = next_mount(reader, super, mount);
	}
	return count;
}

/* Building a path */

static bool prepend(struct path_builder *builder, const char *text)
{
	size_t length = strlen(text);

	if (length > (size_t)(builder->start - builder->buffer))
		return false;
	builder->start = memcpy(builder->start - length, text, length);
	return true;
}

static void restart(struct path_builder *builder, const char *suffix)
{
	builder->start = &builder->buffer[PATH_MAX - 1];
	*builder->start = '\0';
	prepend(builder, suffix);
}

/* Prepends the name of @dentry, and returns its parent or 0. */
static uint64_t step_up(struct path_builder *builder, uint64_t dentry)
{
	struct dentry_copy copy;

	if (!read_dentry(builder->reader, dentry, &copy) || copy.parent == dentry)
		return 0;
	return prepend(builder, copy.name) && prepend(builder, "/") ? copy.parent : 0;
}

/* The path of the root directory is still empty, and needs its slash. */
static bool finish(struct path_builder *builder)
{
	return *builder->start == '/' || prepend(builder, "/");
}

/*
 * Builds the path from the file up to the tree's root, starting in the mount at index @first. Fails
 * if another mount hides the file or a directory on the way.
 */
static bool build_through_mount(struct path_builder *builder, const struct mount_tree *tree,
				uint32_t first)
{
	uint64_t dentry = builder->ancestors[0];
	uint32_t mount = first;
	bool crossed = false;

	restart(builder, builder->inode->links ? "" : DELETED);
	while (mount || dentry != tree->root) {
		const struct mount_entry *entry;

		if (mount >= tree->entries.count || !dentry ||
		    (!crossed && mounts_is_mountpoint(tree, mount, dentry)))
			return false;
		entry = &tree->entries.items[mount];
		crossed = dentry == entry->root;
		dentry = crossed ? entry->mountpoint : step_up(builder, dentry);
		mount = crossed ? entry->parent : mount;
	}
	builder->file->mount = tree->entries.items[first].address;
	return finish(builder);
}

static void list_ancestors(struct path_builder *builder)
{
	while (builder->depth < DEPTH_MAX) {
		uint64_t last = builder->ancestors[builder->depth - 1];
		uint64_t parent =
			read_word(builder->reader, last, builder->reader->offsets.d_parent);

		if (!parent || parent == last)
			break;
		builder->ancestors[builder->depth++] = parent;
	}
}

/* Prefers the mount through which the file was opened, and then the one that shows the most. */
static bool build_in_tree(struct path_builder *builder, const struct mount_tree *tree)
{
	if (!tree || !tree->entries.count)
		return false;
	if (build_through_mount(builder, tree, idmap_get(&tree->by_address, builder->file->mount)))
		return true;
	list_ancestors(builder);
	for (size_t level = builder->depth; level--;)
		for (uint32_t mount = idmap_get(&tree->by_root, builder->ancestors[level]);
		     mount < tree->entries.count; mount = tree->entries.items[mount].same_root)
			if (build_through_mount(builder, tree, mount))
				return true;
	return false;
}

static bool build_in_own_namespace(struct path_builder *builder)
{
	return build_in_tree(builder, mounts_own(&builder->reader->mounts));
}

/* Builds the path that a process in the namespace of @mount sees. */
static bool build_in_namespace_of(struct path_builder *builder, uint64_t mount)
{
	struct path_reader *reader = builder->reader;
	uint64_t root = read_word(reader, mount, reader->mounts.offsets.mnt_root), namespace;
	const struct mount_tree *tree;
	size_t level = 0;
	char process[64];

	while (level < builder->depth && builder->ancestors[level] != root)
		level++;
	if (level == builder->depth)
		return false;
	/* Internal mounts have MNT_NS_INTERNAL, an error pointer, as their namespace. */
	namespace = read_word(reader, mount, reader->offsets.mnt_ns);
	if (!namespace || -namespace < 4096)
		return false;
	/* The task from the last search may have exited or called chroot() since. */
	while (!build_in_tree(builder, tree = mounts_of_namespace(&reader->mounts, namespace)))
		if (builder->file->unreachable || !mounts_search(&reader->mounts))
			return false;
	snprintf(process, sizeof(process), "%.*s[%" PRIu32 "]:", COMM_BYTES, tree->label.comm,
		 tree->label.tid);
	return prepend(builder, process);
}

static bool build_in_other_namespace(struct path_builder *builder)
{
	uint64_t super = builder->inode->super, mount = next_mount(builder->reader, super, 0);

	list_ancestors(builder);
	if (builder->file->mount && build_in_namespace_of(builder, builder->file->mount))
		return true;
	for (int tried = 0; mount && tried < MOUNTS_MAX; tried++) {
		if (build_in_namespace_of(builder, mount))
			return true;
		mount = next_mount(builder->reader, super, mount);
	}
	return false;
}

static bool prepend_file_system(struct path_builder *builder)
{
	const struct path_reader *reader = builder->reader;
	uint64_t type = read_word(reader, builder->inode->super, reader->offsets.s_type);
	char name[32];

	return kernel_memory_text(reader->tracer,
				  read_word(reader, type, reader->offsets.type_name), name,
				  sizeof(name)) &&
	       prepend(builder, ":") && prepend(builder, name);
}

static bool build_unreachable(struct path_builder *builder)
{
	uint64_t top =
		read_word(builder->reader, builder->inode->super, builder->reader->offsets.s_root);
	uint64_t dentry = builder->ancestors[0];

	restart(builder, builder->inode->links ? UNREACHABLE : DELETED);
	while (dentry && dentry != top)
		dentry = step_up(builder, dentry);
	return dentry && finish(builder) && prepend_file_system(builder);
}

/* For a file in no directory, such as a pipe. A memfd has a name, "memfd:x", which is better. */
static bool build_from_inode_number(struct path_builder *builder, uint64_t link)
{
	struct dentry_copy dentry;
	char number[32];

	if (read_dentry(builder->reader, link, &dentry) && dentry.parent == link &&
	    strchr(dentry.name, ':')) {
		restart(builder, dentry.name);
		return true;
	}
	snprintf(number, sizeof(number), "[%" PRIu64 "]", builder->inode->number);
	restart(builder, number);
	return prepend_file_system(builder);
}

static bool build(struct path_builder *builder, const uint64_t *links, size_t count)
{
	static bool (*const forms[])(struct path_builder *) = { build_in_own_namespace,
								build_in_other_namespace,
								build_unreachable };
	struct tracked_file *file = builder->file;

	for (size_t form = 0; form < ARRAY_SIZE(forms); form++) {
		for (size_t i = 0; i < count; i++) {
			builder->ancestors[0] = links[i];
			builder->depth = 1;
			if (forms[form](builder)) {
				file->dentry = links[i];
				file->has_path = true;
				file->unreachable = forms[form] == build_unreachable;
				return true;
			}
		}
	}
	file->has_path = false;
	file->unreachable = true;
	return build_from_inode_number(builder, count ? links[0] : 0);
}

struct tracked_file paths_track(const struct path_reader *reader, const struct lock_label *lock)
{
	uint64_t enclosing = lock->address - lock->offset;

	if (lock->enclosing == ENCLOSING_PROVEN && lock->object_kind == OBJECT_DENTRY)
		return (struct tracked_file){ .dentry = lock->object,
					      .instance_id = lock->instance_id };
	if (lock->enclosing == ENCLOSING_PROVEN)
		return (struct tracked_file){ .inode = lock->object,
					      .instance_id = lock->instance_id };
	if (lock->enclosing == ENCLOSING_INODE)
		return (struct tracked_file){ .inode = enclosing,
					      .instance_id = lock->instance_id };
	return (struct tracked_file){
		.inode = read_word(reader, enclosing, reader->offsets.f_inode),
		.instance_id = lock->instance_id,
		.dentry = read_word(reader, enclosing, reader->offsets.f_dentry),
		.mount = read_word(reader, enclosing, reader->offsets.f_mnt) -
			 reader->mounts.offsets.mnt,
	};
}

static void append_device(const struct path_reader *reader, uint64_t super, char path[PATH_MAX])
{
	size_t length = strlen(path);
	char device[32];

	if (read_word(reader, super, reader->offsets.s_bdev) &&
	    kernel_memory_text(reader->tracer, super + reader->offsets.s_id, device,
			       sizeof(device)))
		snprintf(path + length, PATH_MAX - length, " (on %s)", device);
}

bool paths_update(struct path_reader *reader, struct tracked_file *file, char path[PATH_MAX])
{
	struct tracked_file next = *file;
	struct inode_copy inode, after;
	uint64_t links[LINKS_MAX];
	struct path_builder builder;
	size_t count;

	if (!reader->usable || !read_inode(reader, file, &inode))
		return false;
	/* With no dentry left, the file is deleted or was only evicted from the cache. */
	if (!inode.aliases && !inode.links) {
		if (file->has_path && file->links && !file->unreachable)
			strncat(path, DELETED, PATH_MAX - 1 - strlen(path));
		return false;
	}
	if (!inode.aliases && inode.links >= file->links)
		return true;

	builder.reader = reader;
	builder.file = &next;
	builder.inode = &inode;
	next.links = inode.links;
	count = list_links(reader, file, &inode, links);
	/* A dentry pins its parents and file system, so an unchanged inode proves the path. */
	if (build(&builder, links, count) && read_inode(reader, file, &after) &&
	    after.aliases == inode.aliases && after.links == inode.links) {
		memcpy(path, builder.start, strlen(builder.start) + 1);
		if (file->with_device)
			append_device(reader, inode.super, path);
		*file = next;
	}
	return true;
}

/* The count of a dentry that was freed is negative. */
static bool is_same_dentry(const struct path_reader *reader, const struct tracked_file *file)
{
	return (int32_t)read_word(reader, file->dentry, reader->offsets.d_count) >= 0 &&
	       dentry_instance_id(read_word(reader, file->dentry, reader->offsets.d_parent),
				  read_word(reader, file->dentry, reader->offsets.d_name_hash)) ==
		       file->instance_id;
}

bool paths_update_dentry(struct path_reader *reader, struct tracked_file *file, char path[PATH_MAX])
{
	struct inode_copy inode = { .super =
					    read_word(reader, file->dentry, reader->offsets.d_sb) };
	struct path_builder builder = { .reader = reader, .file = file, .inode = &inode };
	const uint64_t link = file->dentry;
	struct dentry_copy dentry;

	if (!reader->usable || !is_same_dentry(reader, file) || !read_dentry(reader, link, &dentry))
		return false;
	inode.links = dentry.linked;
	inode.number = read_word(reader, dentry.inode, reader->offsets.i_ino);
	if (build(&builder, &link, 1) && (file->has_path || dentry.inode) &&
	    is_same_dentry(reader, file))
		memcpy(path, builder.start, strlen(builder.start) + 1);
	return true;
}

static bool is_same_file_system(const struct path_reader *reader,
				const struct tracked_file_system *system)
{
	return reader->usable &&
	       super_block_instance_id(
		       (uint32_t)read_word(reader, system->super, reader->offsets.s_dev),
		       read_word(reader, system->super, reader->offsets.s_uuid)) ==
		       system->instance_id;
}

bool paths_is_mounted(const struct path_reader *reader, const struct tracked_file_system *system)
{
	return is_same_file_system(reader, system) &&
	       read_word(reader, system->super, reader->offsets.s_root);
}

bool paths_update_mount(struct path_reader *reader, struct tracked_file_system *system,
			char path[PATH_MAX])
{
	const struct inode_copy directory = { .super = system->super, .links = 1 };
	struct path_builder builder = { .reader = reader,
					.file = &system->top,
					.inode = &directory };
	uint64_t roots[LINKS_MAX];

	if (!paths_is_mounted(reader, system) ||
	    !build(&builder, roots, list_mounted(reader, system->super, roots)) ||
	    !system->top.has_path)
		return false;
	memcpy(path, builder.start, strlen(builder.start) + 1);
	return true;
}

void paths_update_file_system(struct path_reader *reader, struct tracked_file_system *system,
			      char path[PATH_MAX])
{
	char device[32];

	if (paths_update_mount(reader, system, path))
		append_device(reader, system->super, path);
	else if (!path[0] &&
		 kernel_memory_text(reader->tracer, system->super + reader->offsets.s_id, device,
				    sizeof(device)) &&
		 is_same_file_system(reader, system))
		snprintf(path, PATH_MAX, "%s", device);
}
