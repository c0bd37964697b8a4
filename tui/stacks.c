// SPDX-License-Identifier: MIT
#include "tui/stacks.h"

#include <errno.h>

#include "model/hash.h"
#include "tui/text.h"

static const char *frames_of(const struct store *store, uint64_t id)
{
	const struct name *name = catalog_find(&store->names, NAME_STACK, id);

	return name && name->text && *name->text ? name->text : NULL;
}

/* Stacks that differ only in frames which are not shown have two ids, but are one to a reader. */
static uint64_t identity_of(const struct row_stack *stack)
{
	uint64_t id = hash_add(HASH_SEED, stack->row);

	for (const char *at = stack->frames; at && *at; at++)
		id = hash_add(id, (unsigned char)*at);
	return hash_add(id, (uintptr_t)stack->user_frames);
}

static int compare(const void *left, const void *right)
{
	const struct row_stack *a = left, *b = right;

	if (a->row != b->row)
		return a->row < b->row ? -1 : 1;
	if (a->figures.tally.time != b->figures.tally.time)
		return a->figures.tally.time > b->figures.tally.time ? -1 : 1;
	return strcmp(a->frames ?: "", b->frames ?: "");
}

static void group(struct stacks *stacks, enum facet facet, struct idmap *index)
{
	const struct selection *selection = stacks->table->selection;
	uint32_t untelling = facet == FACET_STACK ? WAIT_UNCERTAIN : WAIT_ESTIMATED;

	for (size_t i = 0; i < selection->items.count; i++) {
		const struct selected *item = &selection->items.items[i];
		struct row_stack stack = {
			.row = stacks->table->row_of_item.items[i],
			.frames = frames_of(selection->store, facet_subject(item->key, facet)),
		};
		uint32_t at;

		if (facet == FACET_STACK)
			stack.user_frames = frames_of(selection->store, item->key->user_stack);
		if (!stack.frames && !stack.user_frames)
			continue;
		at = idmap_intern(index, identity_of(&stack), stacks->list.count);
		if (at == stacks->list.count)
			stacks->list.items[stacks->list.count++] = stack;
		figures_merge(&stacks->list.items[at].figures, &item->figures);
		stacks->list.items[at].figures.flags &= ~untelling;
	}
}

int stacks_build(struct stacks *stacks, const struct table *table, enum facet facet)
{
	size_t most = table->selection->items.count + 1;
	struct idmap index = { 0 };
	uint32_t at = 0;

	stacks->table = table;
	stacks->list.count = stacks->first.count = 0;
	if (array_reserve(&stacks->list, most) ||
	    array_reserve(&stacks->first, table->rows.count + 1) || idmap_reserve(&index, most))
		return -ENOMEM;
	group(stacks, facet, &index);
	idmap_free(&index);

	qsort(stacks->list.items, stacks->list.count, sizeof(*stacks->list.items), compare);
	for (size_t row = 0; row <= table->rows.count; row++) {
		while (at < stacks->list.count && stacks->list.items[at].row < row)
			at++;
		stacks->first.items[stacks->first.count++] = at;
	}
	return 0;
}

void stacks_free(struct stacks *stacks)
{
	array_free(&stacks->list);
	array_free(&stacks->first);
}

size_t stacks_of(const struct stacks *stacks, const struct row *row, const struct row_stack **found)
{
	const uint32_t *first;

	static const struct row_stack none;

	*found = &none;
	if (!stacks->list.count)
		return 0;
	first = &stacks->first.items[row - stacks->table->rows.items];
	*found = &stacks->list.items[first[0]];
	return first[1] - first[0];
}

bool stacks_next_frame(struct frame_walk *walk, char *out, size_t size)
{
	if (!walk->next)
		*walk = (struct frame_walk){ walk->then, NULL };
	if (!walk->next)
		return false;
	walk->next = text_next_frame(out, size, walk->next);
	return true;
}
