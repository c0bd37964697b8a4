// SPDX-License-Identifier: MIT
#include "model/data/detail.h"

#include <errno.h>
#include <stdio.h>
#include <sys/param.h>

#include "model/base/hash.h"

/* What is lost when a name is replaced by the next wider one. */
enum detail {
	DETAIL_INSTANCE, /* a thread or a lock's address */
	DETAIL_OWNER,	 /* a process or a lock's object */
	DETAIL_CONTEXT,	 /* outer frames, a user stack, and the rest about a holder */
	DETAIL_CPU,
	DETAIL_SUBJECT, /* a caller, lock name, command or cgroup */
};

/*
 * Names are dropped by rising rank. A name's rank is log2 of its weight plus the bonus, but at
 * least log2 of the total weight plus the floor. The floor keeps even the rarest caller for as long
 * as dropping threads and addresses makes enough room.
 */
static const struct {
	int bonus, floor;
} ranking[] = {
	[DETAIL_INSTANCE] = { 0, -64 }, [DETAIL_OWNER] = { 1, -64 },
	[DETAIL_CONTEXT] = { 4, -11 },	[DETAIL_CPU] = { 0, -9 },
	[DETAIL_SUBJECT] = { 12, -8 },
};

/* This is above every rank. At this rank, keys keep little more than their type. */
#define RANK_ALL 80

#define NO_NODE IDMAP_NONE

/* One name in one part of the keys. Its parent is the next wider name, or none for ID_OTHER. */
struct node {
	uint64_t id, weight;
	uint32_t parent, children;
	uint32_t source; /* the index in the name table of this name or of a descendant */
	uint32_t kept;	 /* the node that replaces this one at the rank being tried */
	uint8_t detail, rank, type;
	bool in_keys;
};

struct reduction {
	const struct weighted_key *keys;
	size_t count;
	struct name_table *names;
	ARRAY(struct node) nodes;
	uint32_t (*leaves)[KEY_PARTS]; /* the nodes of each key */
	struct idmap index;	       /* first of the nodes, then of the keys being counted */
	int cpu_rank;
};

/* True if a partial name can replace @name, which may be NULL. */
static bool can_widen(const struct name *name, enum key_part part)
{
	if (!name || !name->text)
		return false;
	if (name->kind == NAME_TASK)
		return !name->partial || name->pid;
	if (name->kind == NAME_LOCK)
		return !name->partial || name->object;
	return !name->partial && part == PART_STACK;
}

/* The result shares its text with @name. */
static struct name widen(struct name name, enum wait_type type)
{
	bool is_range = name.kind == NAME_LOCK && !wait_class_names_locks(wait_types[type].class);
	uint64_t id = hash_add(is_range ? ID_NONE : name.group, name.kind);

	if (name.kind == NAME_TASK) {
		/* One pid and comm can stand for several programs, so the command line goes too. */
		name.command = NULL;
		name.tid = name.ns_tid = name.ns_pid = 0;
		name.pid = name.partial ? 0 : name.pid;
		id = hash_add(id, name.pid);
	} else if (name.kind == NAME_LOCK) {
		const char *family = wait_types[type].family;

		/* A file lock is known by its file, and so gives up its byte range first. */
		name.text = is_range ? NULL : name.text;
		name.address = 0;
		name.object = name.partial ? NULL : name.object;
		id = hash_add(id, hash_text(family, strlen(family)));
		if (name.object)
			id = hash_add(id, hash_text(name.object, strlen(name.object)));
	}
	name.id = id;
	name.partial = true;
	return name;
}

static int add_partial_name(struct name_table *names, struct name name)
{
	char *frames = NULL;
	int err;

	if (name.kind == NAME_STACK &&
	    asprintf(&frames, "%.*s\n" OTHER_LABEL, (int)strcspn(name.text, "\n"), name.text) < 0)
		return -ENOMEM;
	name.text = frames ?: name.text;
	err = name_table_set(names, &name);
	free(frames);
	return err;
}

int detail_keep_text(struct wait_key *key, enum key_part part, struct name_table *names)
{
	const struct name *found = name_table_find(names, key_part_kinds[part], key->parts[part]);
	struct name name;

	if (!can_widen(found, part)) {
		wait_key_set(key, part, ID_OTHER, false);
		return 0;
	}
	for (name = *found; can_widen(&name, part);)
		name = widen(name, key->type);
	wait_key_set(key, part, name.id, true);
	return add_partial_name(names, name);
}

static enum detail detail_of(const struct name *name, enum key_part part)
{
	bool is_subject =
		part == PART_LOCK || part == PART_TASK || part == PART_CGROUP || part == PART_STACK;

	if (name && !name->partial && (name->kind == NAME_TASK || name->kind == NAME_LOCK))
		return DETAIL_INSTANCE;
	if (can_widen(name, part) || (name && name->kind == NAME_LOCK && !name->text))
		return part == PART_STACK ? DETAIL_CONTEXT : DETAIL_OWNER;
	return is_subject ? DETAIL_SUBJECT : DETAIL_CONTEXT;
}

/* Adds the node of a new @id, and those of its ancestors that are new too. */
static int add_nodes(struct reduction *reduction, enum key_part part, uint64_t id, uint8_t type)
{
	const struct name *name = name_table_find(reduction->names, key_part_kinds[part], id);
	uint32_t source = name ? (uint32_t)(name - reduction->names->names.items) : 0;
	size_t first = reduction->nodes.count;
	struct name wider;

	for (;;) {
		struct node node = { .id = id,
				     .parent = NO_NODE,
				     .source = source,
				     .detail = (uint8_t)detail_of(name, part),
				     .type = type };
		size_t next = reduction->nodes.count + 1;

		if (name && can_widen(name, part)) {
			wider = widen(*name, type);
			name = &wider;
			id = wider.id;
			node.parent = idmap_intern(&reduction->index, hash_pair(id, part), next);
			if (node.parent == IDMAP_NONE)
				return -ENOMEM;
			/* The ids in a damaged recording can make a name its own ancestor. */
			if (node.parent >= first && node.parent < next)
				node.parent = NO_NODE;
		}
		if (array_push(&reduction->nodes, node))
			return -ENOMEM;
		if (node.parent != next)
			return 0;
	}
}

static int add_key(struct reduction *reduction, const struct weighted_key *weighted,
		   uint32_t leaves[KEY_PARTS])
{
	for (enum key_part part = 0; part < KEY_PARTS; part++) {
		uint64_t id = weighted->key->parts[part];
		size_t next = reduction->nodes.count;
		uint32_t at = leaves[part] = NO_NODE;

		if (id_is_fixed(id))
			continue;
		at = leaves[part] = idmap_intern(&reduction->index, hash_pair(id, part), next);
		if (at == IDMAP_NONE ||
		    (at == next && add_nodes(reduction, part, id, weighted->key->type)))
			return -ENOMEM;
		reduction->nodes.items[at].in_keys = true;
		for (; at != NO_NODE; at = reduction->nodes.items[at].parent)
			reduction->nodes.items[at].weight += weighted->weight;
	}
	return 0;
}

static int rank_of(enum detail detail, uint64_t weight, uint64_t total)
{
	return MAX(63 - __builtin_clzll(weight | 1) + ranking[detail].bonus,
		   63 - __builtin_clzll(total | 1) + ranking[detail].floor);
}

static int rank_names(struct reduction *reduction)
{
	uint64_t total = 0;
	struct node *nodes;

	for (size_t i = 0; i < reduction->count; i++) {
		if (add_key(reduction, &reduction->keys[i], reduction->leaves[i]))
			return -ENOMEM;
		total += reduction->keys[i].weight;
	}
	nodes = reduction->nodes.items;
	array_for_each(node, &reduction->nodes)
		if (node->parent != NO_NODE)
			nodes[node->parent].children++;
	array_for_each(node, &reduction->nodes) {
		/* Dropping an only child would merge nothing, so it is dropped with its parent. */
		bool alone = node->parent != NO_NODE && nodes[node->parent].children == 1 &&
			     !nodes[node->parent].in_keys;

		node->rank = alone ? RANK_ALL : (uint8_t)rank_of(node->detail, node->weight, total);
	}
	reduction->cpu_rank = rank_of(DETAIL_CPU, 0, total);
	return 0;
}

/* Drops the names below @rank, together with their descendants. */
static void cut_at(struct reduction *reduction, int rank)
{
	const struct node *nodes = reduction->nodes.items;

	array_for_each(node, &reduction->nodes) {
		node->kept = (uint32_t)(node - nodes);
		for (uint32_t at = node->kept; at != NO_NODE; at = nodes[at].parent)
			if (nodes[at].rank < rank)
				node->kept = nodes[at].parent;
	}
}

/* What becomes of key @i after cut_at(). */
static struct wait_key reduced_key(const struct reduction *reduction, size_t i, int rank)
{
	const struct node *nodes = reduction->nodes.items;
	struct wait_key key = *reduction->keys[i].key;

	if (reduction->cpu_rank < rank)
		key.cpu = CPU_OTHER;
	if (rank == RANK_ALL)
		return wait_key_folded(&key);
	for (enum key_part part = 0; part < KEY_PARTS; part++) {
		uint32_t leaf = reduction->leaves[i][part];

		if (leaf == NO_NODE || nodes[leaf].kept == leaf)
			continue;
		if (nodes[leaf].kept == NO_NODE)
			wait_key_set(&key, part, ID_OTHER, false);
		else
			wait_key_set(&key, part, nodes[nodes[leaf].kept].id, true);
	}
	return key;
}

/* The index has room for one key more than @room. */
static bool fits_at(struct reduction *reduction, int rank, size_t room)
{
	cut_at(reduction, rank);
	idmap_clear(&reduction->index);
	for (size_t i = 0; i < reduction->count && reduction->index.count <= room; i++) {
		struct wait_key key = reduced_key(reduction, i, rank);

		idmap_intern(&reduction->index, wait_key_id(&key), 0);
	}
	return reduction->index.count <= room;
}

static int lowest_rank_that_fits(struct reduction *reduction, size_t room)
{
	int low = 0, high = RANK_ALL;

	while (low < high) {
		int middle = (low + high) / 2;

		if (fits_at(reduction, middle, room))
			high = middle;
		else
			low = middle + 1;
	}
	return high;
}

/* Names the nodes that keys are about to use for the first time. */
static int add_partial_names(struct reduction *reduction)
{
	array_for_each(leaf, &reduction->nodes) {
		struct node *kept =
			leaf->kept == NO_NODE ? NULL : &reduction->nodes.items[leaf->kept];
		struct name name;

		if (!leaf->in_keys || !kept || kept->in_keys)
			continue;
		for (name = reduction->names->names.items[kept->source]; name.id != kept->id;)
			name = widen(name, kept->type);
		if (add_partial_name(reduction->names, name))
			return -ENOMEM;
		kept->in_keys = true;
	}
	return 0;
}

int detail_reduce(const struct weighted_key *keys, size_t count, size_t room,
		  struct name_table *names)
{
	struct reduction reduction = { .keys = keys,
				       .count = count,
				       .names = names,
				       .leaves = calloc(count + 1, sizeof(*reduction.leaves)) };
	int rank = 0, err = reduction.leaves ? rank_names(&reduction) : -ENOMEM;

	err = err ?: idmap_reserve(&reduction.index, room + 2);
	if (!err) {
		rank = lowest_rank_that_fits(&reduction, room);
		cut_at(&reduction, rank);
		err = add_partial_names(&reduction);
	}
	for (size_t i = 0; !err && i < count; i++)
		*keys[i].key = reduced_key(&reduction, i, rank);
	free(reduction.leaves);
	array_free(&reduction.nodes);
	idmap_free(&reduction.index);
	return err;
}
