// SPDX-License-Identifier: MIT
#include "bpf/names/paths.h"

#include <inttypes.h>
#include <stdio.h>

#include "bpf/kernel/memory.h"

/* Lists are read while they change, so every walk has a bound. */
#define DEPTH_MAX (PATH_MAX / 2)
#define ALIASES_MAX 1024
#define LINKS_MAX 32
#define MOUNTS_MAX 16384

#define STRUCT_WORDS_MAX 256

/* After the path that a file had, which may by now mean another. */
#define DELETED " (deleted)"
#define UNREACHABLE " (unreachable)"

/* Copies of what matters in the kernel's structs. */
struct inode_copy {
	uint64_t number, super, aliases;
	uint32_t links;
};

struct dentry_copy {
	uint64_t inode, parent, next_alias;
	bool linked; /* it is found under its name, or is the top of its tree */
	char name[NAME_MAX + 1];
};

/* One attempt to reach a file by one of its links. */
struct route {
	struct path_reader *reader;
	struct file_trail *trail;
	const struct inode_copy *inode;
	uint64_t ancestors[DEPTH_MAX]; /* the link's own dentry is first */
	size_t depth;
	char *start; /* of the text, which grows backwards from the end of the buffer */
	char buffer[PATH_MAX];
};

void paths_start(struct path_reader *reader, struct tracer *tracer)
{
	const struct kernel_types *types = &tracer->types;
	typeof(reader->at) *at = &reader->at;

	reader->tracer = tracer;
	reader->mounts_listed = kernel_types_offset(types, "mount", "mnt_instance") >= 0;
	reader->inode_bytes = (uint32_t)kernel_types_size(types, "inode");
	reader->dentry_bytes = (uint32_t)kernel_types_size(types, "dentry");
	reader->usable =
		mounts_start(&reader->mounts, tracer) &&
		reader->inode_bytes <= STRUCT_WORDS_MAX * sizeof(uint64_t) &&
		reader->dentry_bytes <= STRUCT_WORDS_MAX * sizeof(uint64_t) &&
		MEMBER_OFFSETS(
			types, AT(at->file_inode, "file", "f_inode"),
			AT(at->file_dentry, "file", "f_path.dentry"),
			AT(at->file_mount, "file", "f_path.mnt"), AT(at->number, "inode", "i_ino"),
			AT(at->generation, "inode", "i_generation"),
			AT(at->links, "inode", "i_nlink"), AT(at->aliases, "inode", "i_dentry"),
			AT(at->super, "inode", "i_sb"), AT(at->inode, "dentry", "d_inode"),
			AT(at->parent, "dentry", "d_parent"), AT(at->name, "dentry", "d_name.name"),
			AT(at->hashed, "dentry", "d_hash.pprev"),
			AT(at->alias, "dentry", "d_alias", "d_u.d_alias"),
			AT(at->top, "super_block", "s_root"),
			AT(at->mounts, "super_block", "s_mounts"),
			AT(at->type, "super_block", "s_type"),
			AT(at->type_name, "file_system_type", "name"),
			AT(at->inner, "mount", "mnt"), AT(at->root, "mount", "mnt.mnt_root"),
			AT(at->namespace, "mount", "mnt_ns"),
			AT(at->sibling, "mount", "mnt_next_for_sb", "mnt_instance"));
}

void paths_free(struct path_reader *reader)
{
	mounts_free(&reader->mounts);
}

/* Reading the kernel's structs */

static uint64_t word(const struct path_reader *reader, uint64_t base, uint32_t offset)
{
	return kernel_memory_word(reader->tracer, base + offset);
}

static uint32_t half(const uint64_t *words, uint32_t offset)
{
	uint32_t value;

	memcpy(&value, (const char *)words + offset, sizeof(value));
	return value;
}

/* Returns false if the memory has become another inode's. */
static bool read_inode(const struct path_reader *reader, const struct file_trail *trail,
		       struct inode_copy *inode)
{
	uint64_t words[STRUCT_WORDS_MAX];

	if (kernel_memory_read(reader->tracer, trail->inode, words, reader->inode_bytes))
		return false;
	*inode = (struct inode_copy){ .number = words[reader->at.number / 8],
				      .super = words[reader->at.super / 8],
				      .aliases = words[reader->at.aliases / 8],
				      .links = half(words, reader->at.links) };
	/* A freed inode uses that word for RCU. */
	if (inode->aliases &&
	    word(reader, inode->aliases - reader->at.alias, reader->at.inode) != trail->inode)
		inode->aliases = 0;
	return inode_instance_id(inode->number, half(words, reader->at.generation)) ==
	       trail->instance_id;
}

static bool read_dentry(const struct path_reader *reader, uint64_t address,
			struct dentry_copy *dentry)
{
	uint64_t words[STRUCT_WORDS_MAX], name;

	if (!address || kernel_memory_read(reader->tracer, address, words, reader->dentry_bytes))
		return false;
	dentry->inode = words[reader->at.inode / 8];
	dentry->parent = words[reader->at.parent / 8];
	dentry->next_alias = words[reader->at.alias / 8];
	dentry->linked = words[reader->at.hashed / 8] || dentry->parent == address;
	name = words[reader->at.name / 8];
	if (name - address >= reader->dentry_bytes)
		return kernel_memory_text(reader->tracer, name, dentry->name, sizeof(dentry->name));
	/* A short name lies in the dentry itself. */
	snprintf(dentry->name, sizeof(dentry->name), "%.*s",
		 (int)(reader->dentry_bytes - (name - address)), (char *)words + (name - address));
	return true;
}

/* The dentries of the file's links, from the one last used on. A deleted file has its old ones. */
static size_t list_links(const struct path_reader *reader, const struct file_trail *trail,
			 const struct inode_copy *inode, uint64_t links[LINKS_MAX])
{
	struct dentry_copy dentry;
	uint64_t alias = inode->aliases;
	size_t count = 0;

	if (read_dentry(reader, trail->dentry, &dentry) && dentry.inode == trail->inode &&
	    (dentry.linked || !inode->links))
		links[count++] = trail->dentry;
	for (int seen = 0; alias && seen < ALIASES_MAX && count < LINKS_MAX; seen++) {
		uint64_t address = alias - reader->at.alias;

		if (!read_dentry(reader, address, &dentry) || dentry.inode != trail->inode)
			break;
		if (address != trail->dentry && (dentry.linked || !inode->links))
			links[count++] = address;
		alias = dentry.next_alias;
	}
	return count;
}

/* Spelling a path */

static bool prepend(struct route *route, const char *text)
{
	size_t length = strlen(text);

	if (length > (size_t)(route->start - route->buffer))
		return false;
	route->start = memcpy(route->start - length, text, length);
	return true;
}

static void restart(struct route *route, const char *suffix)
{
	route->start = &route->buffer[PATH_MAX - 1];
	*route->start = '\0';
	prepend(route, suffix);
}

/* Prepends the name of @dentry, and returns its parent or 0. */
static uint64_t step_up(struct route *route, uint64_t dentry)
{
	struct dentry_copy copy;

	return read_dentry(route->reader, dentry, &copy) && copy.parent != dentry &&
			       prepend(route, copy.name) && prepend(route, "/") ?
		       copy.parent :
		       0;
}

/* The root directory has no name to put a slash before. */
static bool finish(struct route *route)
{
	return *route->start == '/' || prepend(route, "/");
}

/* Fails unless the way down from the tree's root ends at the file, with no mount in between. */
static bool climb(struct route *route, const struct mount_tree *tree, uint32_t first)
{
	uint64_t dentry = route->ancestors[0];
	uint32_t mount = first;
	bool crossed = false;

	restart(route, route->inode->links ? "" : DELETED);
	while (mount || dentry != tree->root) {
		const struct mount_entry *entry;

		if (mount >= tree->entries.count || !dentry ||
		    (!crossed && mounts_cover(tree, mount, dentry)))
			return false;
		entry = &tree->entries.items[mount];
		crossed = dentry == entry->root;
		dentry = crossed ? entry->point : step_up(route, dentry);
		mount = crossed ? entry->parent : mount;
	}
	route->trail->mount = tree->entries.items[first].address;
	return finish(route);
}

static void list_ancestors(struct route *route)
{
	while (route->depth < DEPTH_MAX) {
		uint64_t last = route->ancestors[route->depth - 1];
		uint64_t parent = word(route->reader, last, route->reader->at.parent);

		if (!parent || parent == last)
			break;
		route->ancestors[route->depth++] = parent;
	}
}

/* The mount that the file was opened by is best, and then the one that shows the most. */
static bool spell_in(struct route *route, const struct mount_tree *tree)
{
	if (!tree || !tree->entries.count)
		return false;
	if (climb(route, tree, idmap_get(&tree->by_address, route->trail->mount)))
		return true;
	list_ancestors(route);
	for (size_t level = route->depth; level--;)
		for (uint32_t mount = idmap_get(&tree->by_root, route->ancestors[level]);
		     mount < tree->entries.count; mount = tree->entries.items[mount].same_root)
			if (climb(route, tree, mount))
				return true;
	return false;
}

static bool spell_own(struct route *route)
{
	return spell_in(route, mounts_own(&route->reader->mounts));
}

/* As a process sees the file that is in the namespace of @mount. */
static bool spell_beside(struct route *route, uint64_t mount)
{
	struct path_reader *reader = route->reader;
	uint64_t root = word(reader, mount, reader->at.root), namespace;
	const struct mount_tree *tree;
	size_t level = 0;
	char whose[64];

	while (level < route->depth && route->ancestors[level] != root)
		level++;
	if (level == route->depth)
		return false;
	/* The kernel's own mounts have an error code for a namespace. */
	namespace = word(reader, mount, reader->at.namespace);
	if (!namespace || -namespace < 4096)
		return false;
	tree = mounts_of_namespace(&reader->mounts, namespace, !route->trail->unreachable);
	if (!spell_in(route, tree))
		return false;
	snprintf(whose, sizeof(whose), "%.*s[%" PRIu32 "]:", COMM_BYTES, tree->label.comm,
		 tree->label.pid);
	return prepend(route, whose);
}

static bool spell_foreign(struct route *route)
{
	const struct path_reader *reader = route->reader;
	uint64_t head = route->inode->super + reader->at.mounts, link = word(reader, head, 0);

	list_ancestors(route);
	if (route->trail->mount && spell_beside(route, route->trail->mount))
		return true;
	for (int tried = 0; link && link != head && tried < MOUNTS_MAX; tried++) {
		uint64_t mount = link - (reader->mounts_listed ? reader->at.sibling : 0);

		if (spell_beside(route, mount))
			return true;
		link = word(reader, mount, reader->at.sibling);
	}
	return false;
}

static bool prepend_file_system(struct route *route)
{
	const struct path_reader *reader = route->reader;
	uint64_t type = word(reader, route->inode->super, reader->at.type);
	char name[32];

	return kernel_memory_text(reader->tracer, word(reader, type, reader->at.type_name), name,
				  sizeof(name)) &&
	       prepend(route, ":") && prepend(route, name);
}

static bool spell_unreachable(struct route *route)
{
	uint64_t top = word(route->reader, route->inode->super, route->reader->at.top);
	uint64_t dentry = route->ancestors[0];

	restart(route, route->inode->links ? UNREACHABLE : DELETED);
	while (dentry && dentry != top)
		dentry = step_up(route, dentry);
	return dentry && finish(route) && prepend_file_system(route);
}

/* A memfd, a pipe or a socket is in no directory, and only some have a name that says so. */
static bool spell_number(struct route *route, uint64_t link)
{
	struct dentry_copy dentry;
	char number[32];

	if (read_dentry(route->reader, link, &dentry) && dentry.parent == link &&
	    strchr(dentry.name, ':')) {
		restart(route, dentry.name);
		return true;
	}
	snprintf(number, sizeof(number), "[%" PRIu64 "]", route->inode->number);
	restart(route, number);
	return prepend_file_system(route);
}

static bool spell(struct route *route, const uint64_t *links, size_t count)
{
	static bool (*const forms[])(struct route *) = { spell_own, spell_foreign,
							 spell_unreachable };
	struct file_trail *trail = route->trail;

	for (size_t form = 0; form < ARRAY_SIZE(forms); form++) {
		for (size_t i = 0; i < count; i++) {
			route->ancestors[0] = links[i];
			route->depth = 1;
			if (forms[form](route)) {
				trail->dentry = links[i];
				trail->has_path = true;
				trail->unreachable = forms[form] == spell_unreachable;
				return true;
			}
		}
	}
	trail->has_path = false;
	trail->unreachable = true;
	return spell_number(route, count ? links[0] : 0);
}

struct file_trail paths_trail(const struct path_reader *reader, const struct lock_label *lock)
{
	uint64_t enclosing = lock->address - lock->offset;

	if (lock->enclosing == ENCLOSING_INODE)
		return (struct file_trail){ .inode = enclosing, .instance_id = lock->instance_id };
	return (struct file_trail){
		.inode = word(reader, enclosing, reader->at.file_inode),
		.instance_id = lock->instance_id,
		.dentry = word(reader, enclosing, reader->at.file_dentry),
		.mount = word(reader, enclosing, reader->at.file_mount) - reader->at.inner,
	};
}

bool paths_update(struct path_reader *reader, struct file_trail *trail, char path[PATH_MAX])
{
	struct file_trail next = *trail;
	struct inode_copy inode, after;
	uint64_t links[LINKS_MAX];
	struct route route;
	size_t count;

	if (!reader->usable || !read_inode(reader, trail, &inode))
		return false;
	/* No dentry is left: the file was deleted, or has only been dropped from the cache. */
	if (!inode.aliases && !inode.links) {
		if (trail->has_path && trail->links && !trail->unreachable)
			strncat(path, DELETED, PATH_MAX - 1 - strlen(path));
		return false;
	}
	if (!inode.aliases && inode.links >= trail->links)
		return true;

	route.reader = reader;
	route.trail = &next;
	route.inode = &inode;
	next.links = inode.links;
	count = list_links(reader, trail, &inode, links);
	/* While an inode has a dentry, that keeps its parents and its file system alive. */
	if (spell(&route, links, count) && read_inode(reader, trail, &after) &&
	    after.aliases == inode.aliases && after.links == inode.links) {
		memcpy(path, route.start, strlen(route.start) + 1);
		*trail = next;
	}
	return true;
}
