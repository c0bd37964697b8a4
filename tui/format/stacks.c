// SPDX-License-Identifier: MIT
#include "tui/format/stacks.h"

#include <errno.h>

#include "model/base/hash.h"
#include "tui/format/text.h"

static const char *frames_of(const struct name *name)
{
	return name && name->text && *name->text ? name->text : NULL;
}

/*
 * Hashes the text, since stacks that differ only in hidden frames look the same. A user stack also
 * has another id in each process, and each time that it was copied.
 */
static uint64_t hash_of(const struct row_stack *stack)
{
	const char *frames = stack->frames ?: "", *user_frames = stack->user_frames ?: "";

	return hash_add(hash_pair(stack->row, hash_text(frames, strlen(frames))),
			hash_text(user_frames, strlen(user_frames)));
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

/* Returns the index in the list of @key's stack in @row, or IDMAP_NONE if it has no frames. */
static uint32_t find_or_add(struct stacks *stacks, struct idmap *by_frames, uint32_t row,
			    const struct wait_key *key, enum grouping grouping)
{
	const struct store *store = stacks->table->selection->store;
	struct row_stack stack = { row, .frames = frames_of(grouping_name(store, key, grouping)) };
	uint32_t at;

	if (grouping == GROUPING_STACK)
		stack.user_frames =
			frames_of(name_table_find(&store->names, NAME_STACK, key->user_stack));
	if (!stack.frames && !stack.user_frames)
		return IDMAP_NONE;
	at = idmap_intern(by_frames, hash_of(&stack), stacks->list.count);
	if (at == stacks->list.count)
		stacks->list.items[stacks->list.count++] = stack;
	return at;
}

/* Hashing frames is slow, so it is done only once for each stack id in a row. */
static int group_by_stack(struct stacks *stacks, enum grouping grouping)
{
	const struct selection *selection = stacks->table->selection;
	uint32_t irrelevant_flag = grouping == GROUPING_STACK ? WAIT_UNCERTAIN : WAIT_ESTIMATED;
	struct idmap by_frames = { 0 }, by_id = { 0 };
	int err = 0;

	for (size_t i = 0; i < selection->items.count; i++) {
		const struct selected *item = &selection->items.items[i];
		uint32_t row = stacks->table->row_of_item.items[i];
		uint64_t id = hash_pair(row, grouping_of(selection->store, item->key, grouping));
		uint32_t at = idmap_get(&by_id, id);

		if (at == IDMAP_NONE) {
			err = idmap_reserve(&by_frames, by_frames.count + 1) ?:
				      idmap_reserve(&by_id, by_id.count + 1);
			if (err)
				break;
			at = find_or_add(stacks, &by_frames, row, item->key, grouping);
			if (at == IDMAP_NONE)
				continue;
			idmap_intern(&by_id, id, at);
		}
		figures_merge(&stacks->list.items[at].figures, &item->figures);
		stacks->list.items[at].figures.flags &= ~irrelevant_flag;
		/* Time without a count comes from a wait that went on under another key. */
		stacks->list.items[at].moved +=
			item->figures.tally.time && !item->figures.tally.count;
	}
	/*
	 * A wait gets a new key when its holder is found in another stack, and counts under each of
	 * those holder stacks. The waiter's stack stays the same, and has counted the wait already.
	 */
	array_for_each(stack, &stacks->list)
		if (grouping == GROUPING_HOLDER_STACK || !stack->figures.tally.count)
			stack->figures.tally.count += stack->moved;
	idmap_free(&by_frames);
	idmap_free(&by_id);
	return err;
}

static int start(struct stacks *stacks, const struct table *table, size_t capacity)
{
	stacks->table = table;
	stacks->list.count = stacks->first.count = 0;
	return array_reserve(&stacks->list, capacity + 1) ?:
		       array_reserve(&stacks->first, table->rows.count + 1);
}

static void sort_by_row(struct stacks *stacks)
{
	uint32_t at = 0;

	qsort(stacks->list.items, stacks->list.count, sizeof(*stacks->list.items), compare);
	for (size_t row = 0; row <= stacks->table->rows.count; row++) {
		while (at < stacks->list.count && stacks->list.items[at].row < row)
			at++;
		stacks->first.items[stacks->first.count++] = at;
	}
}

int stacks_build(struct stacks *stacks, const struct table *table, enum grouping grouping)
{
	if (start(stacks, table, table->selection->items.count) || group_by_stack(stacks, grouping))
		return -ENOMEM;
	sort_by_row(stacks);
	return 0;
}

static int add_running(struct stacks *stacks, struct idmap *by_frames, uint32_t row,
		       const struct running_stack *running)
{
	const struct name_table *names = &stacks->table->selection->store->names;
	struct row_stack stack = { row,
				   frames_of(name_table_find(names, NAME_STACK, running->stack)),
				   .figures.flags = WAIT_ESTIMATED };
	uint32_t at;

	if (!stack.frames)
		return 0;
	at = idmap_intern(by_frames, hash_of(&stack), stacks->list.count);
	if (at == IDMAP_NONE || (at == stacks->list.count && array_push(&stacks->list, stack)))
		return -ENOMEM;
	stacks->list.items[at].figures.tally.time += running->time;
	return 0;
}

int stacks_build_running(struct stacks *stacks, struct table *table)
{
	struct idmap by_frames = { 0 };
	running_stacks found = { 0 };
	int err = start(stacks, table, 0);

	for (size_t at = 0; !err && table->holdings.all.count && at < table->order.count; at++) {
		uint32_t row = table->order.items[at];

		err = holdings_running_stacks(&found, &table->holdings, row);
		array_for_each(running, &found)
			err = err ?: add_running(stacks, &by_frames, row, running);
	}
	if (!err)
		sort_by_row(stacks);
	array_free(&found);
	idmap_free(&by_frames);
	return err;
}

void stacks_free(struct stacks *stacks)
{
	array_free(&stacks->list);
	array_free(&stacks->first);
}

size_t stacks_of(const struct stacks *stacks, const struct row *row, const struct row_stack **found)
{
	static const struct row_stack none;
	const uint32_t *first;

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
