// SPDX-License-Identifier: MIT
#include "tui/report/flame.h"

#include <errno.h>
#include <stdio.h>

#include "model/base/hash.h"
#include "tui/format/stacks.h"
#include "tui/format/title.h"

static void print_frame(FILE *out, const char *frame)
{
	char clean[TEXT_MAX];

	text_clean_utf8(clean, sizeof(clean), frame);
	for (char *at = clean; (at = strchr(at, ';'));)
		*at = ':';
	fprintf(out, "%s;", *clean ? clean : "?");
}

static void print_outermost_first(FILE *out, const char *frames, bool in_program)
{
	char frame[TEXT_MAX];

	for (size_t end = frames ? strlen(frames) : 0; end;) {
		const char *before = memrchr(frames, '\n', end);

		text_next_frame(frame, sizeof(frame), before ? before + 1 : frames);
		text_drop_offset(frame, in_program);
		print_frame(out, frame);
		end = before ? (size_t)(before - frames) : 0;
	}
}

static char *path_of(enum view_id view, const struct table *table, size_t item)
{
	const struct store *store = table->selection->store;
	const struct wait_key *key = table->selection->items.items[item].key;
	uint64_t stack = view == VIEW_HOLDER ? key->holder_stack : key->stack;
	const char *frames = stacks_frames(store, stack);
	char title[TEXT_MAX], *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	if (view != VIEW_CALLER)
		print_frame(out,
			    title_for_programs(title, table,
					       &table->rows.items[table->row_of_item.items[item]]));
	if (view != VIEW_HOLDER)
		print_outermost_first(out, stacks_frames(store, key->user_stack), true);
	print_outermost_first(out,
			      frames && *frames ?
				      frames :
				      row_kind_label(stack == ID_OTHER ? ROW_OTHER : ROW_NO_STACK),
			      wait_key_class(key) == CLASS_USER);
	fprintf(out, "[%s]", wait_types[key->type].name);
	if (!fclose(out))
		return text;
	free(text);
	return NULL;
}

/* As strcmp(), but ';' sorts before every other character. */
static int compare(const void *left, const void *right)
{
	const unsigned char *a = (void *)((const struct flame_path *)left)->frames;
	const unsigned char *b = (void *)((const struct flame_path *)right)->frames;

	while (*a && *a == *b)
		a++, b++;
	return (*a == ';' ? 1 : *a) - (*b == ';' ? 1 : *b);
}

static int add(flame_paths *paths, struct idmap *index, char *frames, const struct figures *figures)
{
	uint32_t at = frames && !array_reserve(paths, 1) ?
			      idmap_intern(index, hash_text(frames, strlen(frames)), paths->count) :
			      IDMAP_NONE;

	if (at == paths->count)
		paths->items[paths->count++] = (struct flame_path){ .frames = frames };
	else
		free(frames);
	if (at == IDMAP_NONE)
		return -ENOMEM;
	paths->items[at].time += figures->tally.time;
	paths->items[at].spin += figures->tally.spin;
	paths->items[at].estimated |= figures->flags & WAIT_ESTIMATED;
	return 0;
}

int flame_build(flame_paths *paths, const struct selection *selection, enum view_id view)
{
	struct table table = { 0 };
	struct idmap index = { 0 };
	int err = table_build(&table, selection,
			      &(struct table_spec){ .grouping = views[view].grouping });

	for (size_t item = 0; !err && item < selection->items.count; item++)
		if (selection->items.items[item].figures.tally.time)
			err = add(paths, &index, path_of(view, &table, item),
				  &selection->items.items[item].figures);
	if (paths->count)
		qsort(paths->items, paths->count, sizeof(*paths->items), compare);
	idmap_free(&index);
	table_free(&table);
	return err;
}

void flame_free(flame_paths *paths)
{
	array_for_each(path, paths)
		free(path->frames);
	array_free(paths);
}
