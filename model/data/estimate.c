// SPDX-License-Identifier: MIT
#include "model/data/estimate.h"

#include <errno.h>

#include "model/base/hash.h"

/* Keeps the work for one key bounded. Further stacks are so rare that they have little weight. */
#define DONORS_PER_GROUP 64

static uint64_t group_of(const struct wait_key *key, bool any_task)
{
	return hash_add(hash_pair(key->lock, key->type), any_task ? ID_OTHER : key->task);
}

static int note(struct estimator *estimator, struct donor donor)
{
	size_t fresh = estimator->donors.count;
	uint32_t at, first;

	if (array_reserve(&estimator->donors, 1) ||
	    idmap_reserve(&estimator->group_index, fresh + 2))
		return -ENOMEM;
	at = idmap_intern(&estimator->donor_index,
			  hash_add(hash_add(donor.group, donor.stack), donor.user_stack), fresh);
	if (at == IDMAP_NONE)
		return -ENOMEM;
	if (at != fresh) {
		estimator->donors.items[at].weight += donor.weight;
		return 0;
	}
	first = idmap_intern(&estimator->group_index, donor.group, fresh);
	donor.next = IDMAP_NONE;
	if (first != at) {
		donor.next = estimator->donors.items[first].next;
		estimator->donors.items[first].next = at;
	}
	return array_push(&estimator->donors, donor);
}

int estimator_note(struct estimator *estimator, const struct wait_key *key, uint64_t weight)
{
	if (!weight || id_is_fixed(key->stack) || estimator->donors.count >= SAMPLE_KEYS_MAX)
		return 0;
	/* Another task's user stack would be plainly wrong. */
	return note(estimator, (struct donor){ group_of(key, false), key->stack, key->user_stack, weight, 0 }) ?:
		       note(estimator,
			    (struct donor){ group_of(key, true), key->stack, ID_NONE, weight, 0 });
}

static int heavier_first(const void *left, const void *right)
{
	const struct donor *a = left, *b = right;

	if (a->weight != b->weight)
		return a->weight > b->weight ? -1 : 1;
	return (a->stack > b->stack) - (a->stack < b->stack);
}

static size_t find_donors(const struct estimator *estimator, const struct wait_key *key,
			  struct donor donors[DONORS_PER_GROUP])
{
	uint32_t at = idmap_get(&estimator->group_index, group_of(key, false));
	size_t count = 0;

	if (at == IDMAP_NONE)
		at = idmap_get(&estimator->group_index, group_of(key, true));
	for (; at != IDMAP_NONE && count < DONORS_PER_GROUP; at = estimator->donors.items[at].next)
		donors[count++] = estimator->donors.items[at];
	qsort(donors, count, sizeof(*donors), heavier_first);
	return count;
}

static struct wait_key key_with(struct wait_key key, const struct donor *donor)
{
	if (!donor) {
		key.flags &= (uint8_t)~WAIT_ESTIMATED;
		return key;
	}
	key.stack = donor->stack;
	key.user_stack = donor->user_stack;
	return key;
}

/* Takes @part of @whole from what is @left, so that the last part takes all the rest. */
static uint64_t take(uint64_t *left, uint64_t part, uint64_t whole)
{
	uint64_t taken =
		part >= whole ? *left : (uint64_t)((unsigned __int128)*left * part / whole);

	*left -= taken;
	return taken;
}

/*
 * Moves @weight out of @weights of @pool's waits to @share, bin by bin. Rounding starts at a
 * point that differs from pool to pool, so that it favours no stack.
 */
static int split_off(struct sample_entry *pool, struct sample_entry *share, uint64_t weight,
		     uint64_t weights)
{
	const struct bin *bins = histogram_bins(&pool->lengths);
	unsigned __int128 owed = hash_add(wait_key_id(&share->key), pool->tally.sum) % weights;
	uint64_t mass = 0, taken_mass = 0, sleep = pool->tally.time - pool->tally.spin;
	struct tally *tally = &share->tally;
	struct histogram rest = { 0 };
	int err = 0;

	for (size_t i = 0; !err && i < pool->lengths.count; i++) {
		uint64_t middle = histogram_length((double)bins[i].bin + 0.5), count;

		owed += (unsigned __int128)bins[i].count * weight;
		count = (uint64_t)(owed / weights);
		owed %= weights;
		mass += bins[i].count * middle;
		taken_mass += count * middle;
		if (count < bins[i].count)
			err = histogram_add(&rest, bins[i].bin, bins[i].count - count);
		if (!count)
			continue;
		middle = middle < pool->tally.min ? pool->tally.min :
			 middle > pool->tally.max ? pool->tally.max :
						    middle;
		tally_merge(tally, &(struct tally){ .count = count, .min = middle, .max = middle });
		err = err ?: histogram_add(&share->lengths, bins[i].bin, count);
	}
	histogram_free(&pool->lengths);
	pool->lengths = rest;
	if (!tally->count)
		return err;

	pool->tally.count -= tally->count;
	tally->sum = take(&pool->tally.sum, taken_mass, mass);
	tally->spin = take(&pool->tally.spin, taken_mass, mass);
	tally->time = tally->spin + take(&sleep, taken_mass, mass);
	pool->tally.time -= tally->time;
	return err;
}

/* The pool's true extremes go to the shares that have the outermost bins. */
static void restore_extremes(struct sample_entry *shares, size_t count, const struct tally *pool)
{
	struct tally *shortest = NULL, *longest = NULL;

	for (struct sample_entry *share = shares; share < shares + count; share++) {
		if (share->tally.count && (!shortest || share->tally.min < shortest->min))
			shortest = &share->tally;
		if (share->tally.count && (!longest || share->tally.max > longest->max))
			longest = &share->tally;
	}
	if (shortest && longest) {
		shortest->min = pool->min;
		longest->max = pool->max;
	}
}

static int share_out(const struct estimator *estimator, struct sample *sample,
		     struct sample_entry *pool)
{
	struct sample_entry shares[DONORS_PER_GROUP];
	struct donor donors[DONORS_PER_GROUP];
	size_t count = find_donors(estimator, &pool->key, donors);
	uint64_t weights = 0;
	int err = 0;

	if (count <= 1 || !pool->tally.count) {
		pool->key = key_with(pool->key, count ? donors : NULL);
		return sample_add(sample, pool);
	}
	for (size_t i = 0; i < count; i++)
		weights += donors[i].weight;
	for (size_t i = 0; i < count; i++) {
		shares[i] = (struct sample_entry){ .key = key_with(pool->key, &donors[i]),
						   .max_at = pool->max_at };
		err = err ?: split_off(pool, &shares[i], donors[i].weight, weights);
		weights -= donors[i].weight;
	}
	restore_extremes(shares, count, &pool->tally);
	for (size_t i = 0; i < count; i++) {
		if (!err && shares[i].tally.count)
			err = sample_add(sample, &shares[i]);
		histogram_free(&shares[i].lengths);
	}
	return err;
}

static bool is_pool(const struct wait_key *key)
{
	return key->flags & WAIT_ESTIMATED && key->stack == ID_NONE;
}

static int share_pools(const struct estimator *estimator, struct sample *sample)
{
	ARRAY(struct sample_entry) pools = { 0 };
	size_t kept = 0;
	int err = 0;

	idmap_clear(&sample->index);
	array_for_each(entry, &sample->entries) {
		if (is_pool(&entry->key) && !err && !(err = array_push(&pools, *entry)))
			continue;
		idmap_intern(&sample->index, wait_key_id(&entry->key), kept);
		sample->entries.items[kept++] = *entry;
	}
	sample->entries.count = kept;
	array_for_each(pool, &pools) {
		err = err ?: share_out(estimator, sample, pool);
		histogram_free(&pool->lengths);
	}
	array_free(&pools);
	return err;
}

int estimator_apply(struct estimator *estimator, struct sample *sample)
{
	struct donor donors[DONORS_PER_GROUP];
	int err = share_pools(estimator, sample);

	array_for_each(wait, &sample->open)
		if (is_pool(&wait->key))
			wait->key = key_with(wait->key, find_donors(estimator, &wait->key, donors) ?
								donors :
								NULL);

	estimator->donors.count = 0;
	idmap_clear(&estimator->donor_index);
	idmap_clear(&estimator->group_index);
	return err;
}

void estimator_free(struct estimator *estimator)
{
	array_free(&estimator->donors);
	idmap_free(&estimator->donor_index);
	idmap_free(&estimator->group_index);
}
