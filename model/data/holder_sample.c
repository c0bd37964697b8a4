// SPDX-License-Identifier: MIT
#include "model/data/holder_sample.h"

#include <errno.h>
#include <sys/param.h>

#include "model/base/hash.h"
#include "model/base/idmap.h"

static uint64_t identity_of(const struct holder_sample *sample)
{
	return hash_add(hash_add(hash_pair(sample->lock, sample->holder), sample->state),
			hash_pair(sample->stack, sample->cause));
}

static int add_up_repeats(holder_samples *samples)
{
	struct idmap index = { 0 };
	size_t kept = 0;

	if (idmap_reserve(&index, samples->count))
		return -ENOMEM;
	array_for_each(sample, samples) {
		uint32_t at = idmap_intern(&index, identity_of(sample), kept);

		if (at == kept) {
			samples->items[kept++] = *sample;
		} else {
			samples->items[at].time += sample->time;
			samples->items[at].ticks += sample->ticks;
		}
	}
	idmap_free(&index);
	samples->count = kept;
	return 0;
}

static int heavier_first(const void *left, const void *right)
{
	const struct holder_sample *a = left, *b = right;

	if (a->time != b->time)
		return a->time > b->time ? -1 : 1;
	return identity_of(a) < identity_of(b) ? -1 : 1;
}

/* The lighter samples lose their stacks, and maybe their holders, but keep their states. */
static int drop_detail(holder_samples *samples, bool also_holders)
{
	qsort(samples->items, samples->count, sizeof(*samples->items), heavier_first);
	for (size_t at = HOLDER_SAMPLES_MAX / 4; at < samples->count; at++) {
		struct holder_sample *sample = &samples->items[at];

		sample->stack = ID_NONE;
		if (also_holders && !id_is_fixed(sample->holder))
			sample->holder = ID_OTHER;
	}
	return add_up_repeats(samples);
}

/* Leaves the array at most half full, so that this is seldom needed. */
static int make_room(holder_samples *samples)
{
	int err = drop_detail(samples, false);

	if (!err && samples->count > HOLDER_SAMPLES_MAX / 2)
		err = drop_detail(samples, true);
	qsort(samples->items, samples->count, sizeof(*samples->items), heavier_first);
	samples->count = MIN(samples->count, HOLDER_SAMPLES_MAX / 2);
	return err;
}

int holder_samples_merge(holder_samples *into, const holder_samples *from)
{
	int err;

	if (!from->count)
		return 0;
	err = array_append(into, from->items, from->count) ?: add_up_repeats(into);
	if (!err && into->count > HOLDER_SAMPLES_MAX)
		err = make_room(into);
	array_shrink(into);
	return err;
}
