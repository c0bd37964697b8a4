// SPDX-License-Identifier: MIT
#include "tui/report/series.h"

#include <errno.h>

void series_count(struct series *series, const struct figures *figures)
{
	series->ended += figures->tally.count - figures->waiting;
	series->time += figures->tally.time;
	series->spin += figures->tally.spin;
	series->recent += figures->tally.time;
}

int series_add(series_list *list, size_t room, const char *labels, const struct figures *figures)
{
	struct series *place = NULL;
	char *copy;

	if (!list->count && array_push(list, (struct series){ 0 }))
		return -ENOMEM;
	for (struct series *series = list->items + 1; labels && series < list->items + list->count;
	     series++) {
		if (!strcmp(series->labels, labels)) {
			series_count(series, figures);
			return 0;
		}
		if (!place || series->recent < place->recent)
			place = series;
	}
	if (!labels ||
	    (list->count > room && (!place || place->recent >= figures->tally.time / 2))) {
		series_count(list->items, figures);
		return 0;
	}

	copy = strdup(labels);
	if (!copy)
		return -ENOMEM;
	if (list->count <= room) {
		if (array_push(list, (struct series){ 0 })) {
			free(copy);
			return -ENOMEM;
		}
		place = &list->items[list->count - 1];
	}
	free(place->labels);
	*place = (struct series){ .labels = copy };
	series_count(place, figures);
	return 0;
}

void series_age(series_list *list)
{
	array_for_each(series, list)
		series->recent = series->recent / 8 * 7;
}

void series_free(struct series_set *set)
{
	for (size_t view = 0; view < VIEWS; view++) {
		array_for_each(series, &set->views[view])
			free(series->labels);
		array_free(&set->views[view]);
	}
}
