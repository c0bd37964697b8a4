// SPDX-License-Identifier: MIT
#include "bpf/names/mounts.h"

#include <errno.h>

#include "bpf/kernel/memory.h"
#include "bpf/kernel/task_iterator.h"

/* The kernel's own limit for a namespace, unless fs.mount-max is raised. */
#define MOUNTS_MAX 100000
#define MOUNT_WORDS_MAX 128
#define ROOT_STEPS_MAX 64

static uint64_t namespace_of(const struct mounts *mounts, uint64_t task)
{
	uint64_t proxy = kernel_memory_word(mounts->tracer, task + mounts->offsets.nsproxy);

	return proxy ? kernel_memory_word(mounts->tracer, proxy + mounts->offsets.mnt_ns) : 0;
}

static void read_root(const struct mounts *mounts, struct mount_tree *tree)
{
	struct tracer *tracer = mounts->tracer;
	uint64_t fs = kernel_memory_word(tracer, tree->task + mounts->offsets.fs);
	uint64_t mount =
		kernel_memory_word(tracer, fs + mounts->offsets.root_mnt) - mounts->offsets.mnt;

	if (mount != tree->root_mount)
		tree->entries.count = 0;
	tree->root_mount = mount;
	tree->root = kernel_memory_word(tracer, fs + mounts->offsets.root_dentry);
}

bool mounts_start(struct mounts *mounts, struct tracer *tracer)
{
	typeof(mounts->offsets) *at = &mounts->offsets;

	mounts->tracer = tracer;
	mounts->generation = 1;
	mounts->mount_bytes = (uint32_t)kernel_types_size(&tracer->types, "mount");
	if (mounts->mount_bytes > MOUNT_WORDS_MAX * sizeof(uint64_t) ||
	    !MEMBER_OFFSETS(&tracer->types, AT_MEMBER(at, task_struct, fs),
			    AT_MEMBER(at, task_struct, mm),
			    AT(at->root_dentry, "fs_struct", "root.dentry"),
			    AT(at->root_mnt, "fs_struct", "root.mnt"),
			    AT_MEMBER(at, dentry, d_parent), AT_MEMBER(at, task_struct, nsproxy),
			    AT_MEMBER(at, task_struct, pid), AT_MEMBER(at, task_struct, comm),
			    AT_MEMBER(at, nsproxy, mnt_ns), AT_MEMBER(at, mnt_namespace, event),
			    AT_MEMBER(at, mount, mnt), AT(at->mnt_root, "mount", "mnt.mnt_root"),
			    AT_MEMBER(at, mount, mnt_mountpoint), AT_MEMBER(at, mount, mnt_parent),
			    AT_MEMBER(at, mount, mnt_mounts), AT_MEMBER(at, mount, mnt_child)))
		return false;
	mounts->own.task = tracer->programs->bss->own_task;
	mounts->own.namespace = namespace_of(mounts, mounts->own.task);
	read_root(mounts, &mounts->own);
	return true;
}

static void free_tree(struct mount_tree *tree)
{
	array_free(&tree->entries);
	idmap_free(&tree->by_address);
	idmap_free(&tree->by_root);
	idmap_free(&tree->by_mountpoint);
}

static void forget_others(struct mounts *mounts)
{
	array_for_each(tree, &mounts->others)
		free_tree(tree);
	array_free(&mounts->others);
	idmap_free(&mounts->by_namespace);
}

void mounts_free(struct mounts *mounts)
{
	free_tree(&mounts->own);
	forget_others(mounts);
}

void mounts_age(struct mounts *mounts)
{
	mounts->generation++;
}

static uint64_t mountpoint_key(uint32_t mount, uint64_t dentry)
{
	return hash_add(hash_add(HASH_SEED, dentry), mount);
}

bool mounts_is_mountpoint(const struct mount_tree *tree, uint32_t mount, uint64_t dentry)
{
	return idmap_get(&tree->by_mountpoint, mountpoint_key(mount, dentry)) != IDMAP_NONE;
}

/* Returns the list link to the mount's next sibling, or 0 if the list has changed under us. */
static uint64_t add_mount(const struct mounts *mounts, struct mount_tree *tree, uint64_t address,
			  uint32_t parent)
{
	struct mount_entry entry = { .address = address,
				     .parent = parent,
				     .same_root = IDMAP_NONE };
	uint32_t index = (uint32_t)tree->entries.count, first;
	uint64_t words[MOUNT_WORDS_MAX];

	if (index == MOUNTS_MAX || array_reserve(&tree->entries, 1) ||
	    kernel_memory_read(mounts->tracer, address, words, mounts->mount_bytes) ||
	    (index &&
	     words[mounts->offsets.mnt_parent / 8] != tree->entries.items[parent].address) ||
	    idmap_intern(&tree->by_address, address, index) != index)
		return 0;
	entry.root = words[mounts->offsets.mnt_root / 8];
	entry.mountpoint = words[mounts->offsets.mnt_mountpoint / 8];
	idmap_intern(&tree->by_mountpoint, mountpoint_key(parent, entry.mountpoint), index);
	first = idmap_intern(&tree->by_root, entry.root, index);
	if (first < index) {
		entry.same_root = tree->entries.items[first].same_root;
		tree->entries.items[first].same_root = index;
	}
	tree->entries.items[tree->entries.count++] = entry;
	return words[mounts->offsets.mnt_child / 8];
}

/* Copies the tree again, breadth first, if its namespace has changed. */
static const struct mount_tree *update(const struct mounts *mounts, struct mount_tree *tree)
{
	uint64_t event =
		kernel_memory_word(mounts->tracer, tree->namespace + mounts->offsets.event);

	tree->checked = mounts->generation;
	if (tree->entries.count && event == tree->event)
		return tree;
	free_tree(tree);
	tree->event = event;
	add_mount(mounts, tree, tree->root_mount, IDMAP_NONE);
	for (uint32_t parent = 0; parent < tree->entries.count; parent++) {
		uint64_t head = tree->entries.items[parent].address + mounts->offsets.mnt_mounts;
		uint64_t link = kernel_memory_word(mounts->tracer, head);

		while (link && link != head)
			link = add_mount(mounts, tree, link - mounts->offsets.mnt_child, parent);
	}
	return tree;
}

const struct mount_tree *mounts_own(struct mounts *mounts)
{
	struct mount_tree *tree = &mounts->own;

	return tree->checked == mounts->generation ? tree : update(mounts, tree);
}

/* Counts the directories from the top of the namespace down to the root directory of @tree. */
static uint32_t root_depth(const struct mounts *mounts, const struct mount_tree *tree)
{
	struct tracer *tracer = mounts->tracer;
	uint64_t mount = tree->root_mount, dentry = tree->root;
	uint32_t depth = 0;

	for (int step = 0; step < ROOT_STEPS_MAX; step++) {
		uint64_t parent = kernel_memory_word(tracer, mount + mounts->offsets.mnt_parent);

		if (dentry != kernel_memory_word(tracer, mount + mounts->offsets.mnt_root)) {
			dentry = kernel_memory_word(tracer, dentry + mounts->offsets.d_parent);
			depth++;
		} else if (parent != mount) {
			dentry = kernel_memory_word(tracer, mount + mounts->offsets.mnt_mountpoint);
			mount = parent;
		} else {
			return depth;
		}
	}
	return ROOT_STEPS_MAX;
}

/* Keeps the first task of each namespace, unless a later one is less deeply chrooted. */
static int consider_task(const struct task_snapshot *task, void *context)
{
	struct mounts *mounts = context;
	struct mount_tree tree = { .namespace = namespace_of(mounts, task->address),
				   .task = task->address,
				   .thread = task->thread,
				   .label = task->label };
	size_t count = mounts->others.count;
	struct mount_tree *best;
	uint32_t at;

	/* On recent kernels, kernel threads have an empty root that is in no namespace's tree. */
	if (!tree.namespace ||
	    !kernel_memory_word(mounts->tracer, task->address + mounts->offsets.mm))
		return 0;
	if (array_reserve(&mounts->others, 1) ||
	    (at = idmap_intern(&mounts->by_namespace, tree.namespace, count)) == IDMAP_NONE)
		return -ENOMEM;
	best = &mounts->others.items[at];
	if (at < count && !best->root_depth)
		return 0;
	read_root(mounts, &tree);
	tree.root_depth = root_depth(mounts, &tree);
	if (at == count || tree.root_depth < best->root_depth)
		*best = tree;
	mounts->others.count += at == count;
	return 0;
}

bool mounts_search(struct mounts *mounts)
{
	if (mounts->searched == mounts->generation)
		return false;
	mounts->searched = mounts->generation;
	forget_others(mounts);
	task_iterator_all(mounts->tracer, consider_task, mounts);
	return true;
}

const struct mount_tree *mounts_of_namespace(struct mounts *mounts, uint64_t namespace)
{
	uint32_t at = idmap_get(&mounts->by_namespace, namespace), thread;
	struct tracer *tracer = mounts->tracer;
	struct mount_tree *tree;

	if (at == IDMAP_NONE)
		return NULL;
	tree = &mounts->others.items[at];
	if (tree->checked == mounts->generation)
		return tree;
	if (namespace_of(mounts, tree->task) != namespace ||
	    kernel_memory_read(tracer, tree->task + mounts->offsets.pid, &thread, sizeof(thread)) ||
	    thread != tree->thread ||
	    kernel_memory_read(tracer, tree->task + mounts->offsets.comm, tree->label.comm,
			       COMM_BYTES))
		return NULL;
	read_root(mounts, tree);
	return update(mounts, tree);
}
