// SPDX-License-Identifier: MIT
#include "model/query/tree.h"

#include <errno.h>
#include <string.h>

#include "model/store/labels.h"

/* Links @child to the inner row of @value, creating it if needed. Returns its index or ROW_NONE. */
static uint32_t link_to_parent(const struct tree *tree, uint32_t child, struct grouping_value value)
{
	struct row *rows, inner;
	uint32_t at;

	if (array_reserve(tree->rows, 1))
		return ROW_NONE;
	rows = tree->rows->items;
	inner = (struct row){
		.store = rows[child].store,
		.value = value,
		.split_id = rows[child].split_id,
		.key = rows[child].key,
		.name = rows[child].name,
		.parent = ROW_NONE,
	};
	at = idmap_intern(tree->index, row_identity(&inner), tree->rows->count);
	if (at == ROW_NONE)
		return ROW_NONE;
	if (at == tree->rows->count)
		rows[tree->rows->count++] = inner;
	rows[child].parent = at;
	rows[at].children++;
	return at;
}

/* Links a cgroup's row to the subtree of its path, and each subtree to that of its parent. */
static int link_by_path(const struct tree *tree, uint32_t child)
{
	const char *path = tree->rows->items[child].name->text;
	size_t length = strnlen(path, UINT16_MAX);

	for (;;) {
		uint32_t at = link_to_parent(
			tree, child,
			(struct grouping_value){ GROUPING_SUBTREE, hash_text(path, length) });
		const char *slash = memrchr(path, '/', length);

		if (at == ROW_NONE)
			return -ENOMEM;
		tree->rows->items[at].path_end = (uint16_t)length;
		if (tree->rows->items[at].children > 1 || length <= 1 || !slash)
			return 0;
		length = slash == path ? 1 : (size_t)(slash - path);
		child = at;
	}
}

static int link_leaf(const struct tree *tree, uint32_t leaf, enum grouping grouping)
{
	const struct row *row = &tree->rows->items[leaf];
	struct grouping_value value = { grouping, grouping_of(row->store, row->key, grouping) };
	bool by_type = grouping == GROUPING_LOCK_NAME && !wait_key_names_lock(row->key);
	bool named = row->name && (row->name->text || (grouping == GROUPING_LOCK_NAME &&
						       label_site(row->name, row->key)));

	if (row->kind == ROW_BLOCKED || (by_type ? value.id == ID_OTHER : !named))
		return 0;
	/* A process id from the baseline says nothing about the present. */
	if (grouping == GROUPING_PROCESS && row_has_vanished(row))
		return 0;
	if (grouping == GROUPING_SUBTREE)
		return link_by_path(tree, leaf);
	return link_to_parent(tree, leaf, value) == ROW_NONE ? -ENOMEM : 0;
}

/* A process is named after its main thread, and any other group after its largest member. */
static bool should_name(const struct row *leaf, const struct row *inner)
{
	if (inner->value.grouping == GROUPING_PROCESS) {
		if (leaf->name->tid == leaf->name->pid)
			return true;
		if (inner->name->tid == inner->name->pid)
			return false;
	}
	return leaf->key_time > inner->key_time;
}

/* An inner row is new or has vanished only if that is true of all its leaves. */
static void merge_change(struct row_change *into, const struct row_change *from)
{
	if (from->kind == CHANGE_UNKNOWN)
		return;
	into->kind = into->kind == CHANGE_UNKNOWN || into->kind == from->kind ? from->kind :
										CHANGE_MATCHED;
	tally_merge(&into->before, &from->before);
	into->rate_before += from->rate_before;
	into->rate += from->rate;
}

/* Links @row to its nearest ancestor that has several children. */
static void skip_single_parents(struct row *rows, struct row *row)
{
	while (row->parent != ROW_NONE && rows[row->parent].children == 1)
		row->parent = rows[row->parent].parent;
	if (row->parent != ROW_NONE)
		row->path_start = rows[row->parent].path_end;
}

int tree_grow(const struct tree *tree, enum grouping grouping)
{
	size_t leaves = tree->order->count, first_inner = tree->rows->count;
	struct row *rows;

	for (size_t i = 0; i < leaves; i++)
		if (link_leaf(tree, tree->order->items[i], grouping))
			return -ENOMEM;
	rows = tree->rows->items;
	for (size_t at = first_inner; at < tree->rows->count; at++) {
		skip_single_parents(rows, &rows[at]);
		if (rows[at].children > 1 && array_push(tree->order, (uint32_t)at))
			return -ENOMEM;
	}
	for (size_t i = 0; i < leaves; i++) {
		struct row *leaf = &rows[tree->order->items[i]];

		skip_single_parents(rows, leaf);
		for (uint32_t up = leaf->parent; up != ROW_NONE; up = rows[up].parent) {
			figures_merge(&rows[up].figures, &leaf->figures);
			merge_change(&rows[up].change, &leaf->change);
			if (should_name(leaf, &rows[up])) {
				rows[up].store = leaf->store;
				rows[up].key = leaf->key;
				rows[up].key_time = leaf->key_time;
				rows[up].name = leaf->name;
			}
		}
	}
	return 0;
}

struct links {
	uint32_t child, sibling;
};

int tree_arrange(const struct tree *tree, bool (*expanded)(const struct row *row, void *context),
		 void *context)
{
	struct links *links = calloc(tree->rows->count + 1, sizeof(*links));
	struct row *rows = tree->rows->items;
	uint32_t at = ROW_NONE;

	if (!links)
		return -ENOMEM;
	for (size_t i = 0; i < tree->rows->count; i++)
		links[i] = (struct links){ ROW_NONE, ROW_NONE };
	for (size_t i = tree->order->count; i--;) {
		uint32_t row = tree->order->items[i];
		uint32_t *first =
			rows[row].parent == ROW_NONE ? &at : &links[rows[row].parent].child;

		links[row].sibling = *first;
		*first = row;
	}

	tree->order->count = 0;
	while (at != ROW_NONE) {
		struct row *row = &rows[at];

		tree->order->items[tree->order->count++] = at;
		row->depth = row->parent == ROW_NONE ? 0 : (uint16_t)(rows[row->parent].depth + 1);
		row->last_child = links[at].sibling == ROW_NONE;
		row->expanded = row->children && (!expanded || expanded(row, context));
		if (row->expanded) {
			at = links[at].child;
			continue;
		}
		while (at != ROW_NONE && links[at].sibling == ROW_NONE)
			at = rows[at].parent;
		if (at != ROW_NONE)
			at = links[at].sibling;
	}
	free(links);
	return 0;
}
