// SPDX-License-Identifier: MIT
#include "tui/report/series.h"

#include <errno.h>

#include "model/base/hash.h"

void counts_add(struct counts *counts, const struct figures *figures)
{
	counts->values[COUNTER_ENDED] += figures->tally.count - figures->waiting;
	counts->values[COUNTER_TIME] += figures->tally.time;
	counts->values[COUNTER_SPIN] += figures->tally.spin;
}

static void counts_move(struct counts *into, struct counts *from)
{
	for (enum counter id = 0; id < COUNTERS; id++)
		into->values[id] += from->values[id];
	*from = (struct counts){ 0 };
}

static uint64_t id_of(const char *labels)
{
	return hash_text(labels, strlen(labels));
}

int series_add(struct series_list *list, const char *labels, const struct figures *figures)
{
	size_t count = list->kept.count;
	uint64_t id = id_of(labels);
	uint32_t at = idmap_get(&list->index, id);

	if (at == IDMAP_NONE) {
		char *copy;

		if (array_reserve(&list->kept, 1) || idmap_reserve(&list->index, count + 1))
			return -ENOMEM;
		copy = strdup(labels);
		if (!copy)
			return -ENOMEM;
		at = idmap_intern(&list->index, id, count);
		list->kept.items[list->kept.count++] = (struct series){ .labels = copy };
	}
	counts_add(&list->kept.items[at].pending, figures);
	return 0;
}

static uint64_t priority_of(const struct series *series)
{
	return series->reported ? series->recent : series->recent / 2;
}

static int higher_priority_first(const void *left, const void *right)
{
	const struct series *a = left, *b = right;

	if (priority_of(a) != priority_of(b))
		return priority_of(a) > priority_of(b) ? -1 : 1;
	return b->reported - a->reported ?: strcmp(a->labels, b->labels);
}

void series_commit(struct series_list *list, size_t limit)
{
	if (!list->kept.count)
		return;
	array_for_each(series, &list->kept)
		series->recent = series->recent / 8 * 7 + series->pending.values[COUNTER_TIME];
	qsort(list->kept.items, list->kept.count, sizeof(struct series), higher_priority_first);
	while (list->kept.count > limit) {
		struct series *dropped = &list->kept.items[--list->kept.count];

		counts_move(&list->other, &dropped->pending);
		free(dropped->labels);
	}
	idmap_clear(&list->index);
	array_for_each(series, &list->kept) {
		counts_move(&series->total, &series->pending);
		series->reported = true;
		idmap_intern(&list->index, id_of(series->labels), list->index.count);
	}
}

static void free_list(struct series_list *list)
{
	array_for_each(series, &list->kept)
		free(series->labels);
	array_free(&list->kept);
	idmap_free(&list->index);
}

void series_free(struct series_set *set)
{
	for (enum view_id view = 0; view < VIEWS; view++)
		for_each_class(class, CLASS_SET_ALL)
			free_list(&set->views[view][class]);
}
