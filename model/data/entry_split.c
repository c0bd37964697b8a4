// SPDX-License-Identifier: MIT
#include "model/data/entry_split.h"

#include "model/base/hash.h"

/* Subtracts and returns @part / @all of *@left. The last part gets all the rest. */
static uint64_t take(uint64_t *left, uint64_t part, uint64_t all)
{
	uint64_t taken = part >= all ? *left : (uint64_t)((unsigned __int128)*left * part / all);

	*left -= taken;
	return taken;
}

/*
 * Moves @weight / @weights of the waits in @whole to @share, bin by bin. The rounding starts at
 * a pseudo-random offset, so that it favours no share.
 */
static int split_off(struct sample_entry *whole, struct sample_entry *share, uint64_t weight,
		     uint64_t weights)
{
	const struct bin *bins = histogram_bins(&whole->lengths);
	unsigned __int128 owed = hash_add(wait_key_id(&share->key), whole->tally.sum) % weights;
	uint64_t all_length = 0, taken_length = 0, sleep = tally_sleep(&whole->tally);
	struct tally *tally = &share->tally;
	struct histogram rest = { 0 };
	int err = 0;

	for (size_t i = 0; !err && i < whole->lengths.count; i++) {
		uint64_t middle = histogram_length((double)bins[i].bin + 0.5), count;

		owed += (unsigned __int128)bins[i].count * weight;
		count = (uint64_t)(owed / weights);
		owed %= weights;
		all_length += bins[i].count * middle;
		taken_length += count * middle;
		if (count < bins[i].count)
			err = histogram_add(&rest, bins[i].bin, bins[i].count - count);
		if (!count)
			continue;
		middle = tally_clamp(&whole->tally, middle);
		tally_merge(tally, &(struct tally){ .count = count, .min = middle, .max = middle });
		err = err ?: histogram_add(&share->lengths, bins[i].bin, count);
	}
	histogram_free(&whole->lengths);
	whole->lengths = rest;
	if (!tally->count)
		return err;

	whole->tally.count -= tally->count;
	tally->sum = take(&whole->tally.sum, taken_length, all_length);
	tally->spin = take(&whole->tally.spin, taken_length, all_length);
	tally->time = tally->spin + take(&sleep, taken_length, all_length);
	whole->tally.time -= tally->time;
	return err;
}

/* Gives the real minimum and maximum to the shares with the lowest and highest bins. */
static void restore_extremes(struct sample_entry *shares, size_t count, const struct tally *whole)
{
	struct tally *shortest = NULL, *longest = NULL;

	for (struct sample_entry *share = shares; share < shares + count; share++) {
		if (share->tally.count && (!shortest || share->tally.min < shortest->min))
			shortest = &share->tally;
		if (share->tally.count && (!longest || share->tally.max > longest->max))
			longest = &share->tally;
	}
	if (shortest && longest) {
		shortest->min = whole->min;
		longest->max = whole->max;
	}
}

int entry_split(const struct sample_entry *entry, struct sample_entry *shares,
		const uint64_t *weights, size_t count)
{
	struct sample_entry rest = { .tally = entry->tally };
	int err = histogram_merge(&rest.lengths, &entry->lengths);
	uint64_t left = 0;

	for (size_t i = 0; i < count; i++)
		left += weights[i];
	for (size_t i = 0; !err && i < count; i++) {
		shares[i].max_at = entry->max_at;
		err = split_off(&rest, &shares[i], weights[i], left);
		left -= weights[i];
	}
	restore_extremes(shares, count, &entry->tally);
	histogram_free(&rest.lengths);
	return err;
}
