// SPDX-License-Identifier: MIT
#include "model/query/holder_weights.h"

/* Consecutive samples, of which @time is the sum. */
struct range {
	const struct holder_sample *first, *end;
	uint64_t time;
};

static int by_lock_and_holder(const void *left, const void *right)
{
	const struct holder_sample *a = left, *b = right;

	if (a->lock != b->lock)
		return a->lock < b->lock ? -1 : 1;
	return (a->holder > b->holder) - (a->holder < b->holder);
}

int holder_weights_open(struct holder_weights *weights, const struct selection *selection)
{
	holder_samples batch = { 0 };
	int err = 0;

	for (const struct interval *interval = selection->first;
	     !err && interval && interval <= selection->last; interval++) {
		err = array_append(&batch, interval->holders.items, interval->holders.count);
		if (batch.count < HOLDER_SAMPLES_MAX && interval < selection->last)
			continue;
		err = err ?: holder_samples_merge(&weights->samples, &batch);
		batch.count = 0;
	}
	array_free(&batch);
	if (weights->samples.count)
		qsort(weights->samples.items, weights->samples.count, sizeof(struct holder_sample),
		      by_lock_and_holder);
	return err;
}

/* The samples of @lock whose holders lie from @low to @high. */
static struct range find(const holder_samples *samples, uint64_t lock, uint64_t low, uint64_t high)
{
	const struct holder_sample wanted = { .lock = lock, .holder = low };
	size_t at = 0, end = samples->count;
	struct range range;

	while (at < end) {
		size_t middle = at + (end - at) / 2;

		if (by_lock_and_holder(&samples->items[middle], &wanted) < 0)
			at = middle + 1;
		else
			end = middle;
	}
	range = (struct range){ samples->items + at, samples->items + at, 0 };
	while (range.end < samples->items + samples->count && range.end->lock == lock &&
	       range.end->holder <= high)
		range.time += range.end++->time;
	return range;
}

static int spread(struct holder_weights *weights, struct range range, double time)
{
	int err = 0;

	for (const struct holder_sample *sample = range.first;
	     !err && range.time && sample < range.end; sample++)
		err = array_push(&weights->weighted,
				 (struct weighted_sample){ sample, time * (double)sample->time /
									   (double)range.time });
	return err;
}

int holder_weights_spread(struct holder_weights *weights, const struct portion *portion)
{
	const holder_samples *samples = &weights->samples;
	double time = (double)portion->time, between;
	struct range all, own, nobody;

	weights->weighted.count = 0;
	if (!samples->count)
		return 0;
	all = find(samples, portion->lock, 0, UINT64_MAX);
	own = find(samples, portion->lock, portion->holder, portion->holder);
	nobody = find(samples, portion->lock, ID_NONE, ID_NONE);
	weights->has_all = portion->holder == ID_NONE || own.time + nobody.time == all.time;
	if (weights->has_all)
		return spread(weights, all, time);
	if (!own.time)
		return 0;
	/* Each holder's blame includes its share of the time in which the lock had no holder. */
	between = time * (double)nobody.time / (double)all.time;
	return spread(weights, own, time - between) ?: spread(weights, nobody, between);
}

void holder_weights_free(struct holder_weights *weights)
{
	array_free(&weights->samples);
	array_free(&weights->weighted);
}
