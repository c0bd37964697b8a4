// SPDX-License-Identifier: MIT
#include "model/data/estimate.h"

#include <errno.h>

#include "model/base/hash.h"
#include "model/data/entry_split.h"

/* This bounds the work for one key. Further stacks are too rare to have much weight. */
#define STACKS_PER_GROUP 64

static uint64_t group_of(const struct wait_key *key, bool any_task)
{
	if (wait_key_class(key) == CLASS_BLOCKED)
		return hash_pair(key->task, key->cgroup);
	return hash_add(hash_pair(key->lock, key->type), any_task ? ID_OTHER : key->task);
}

static int add_stack(struct estimator *estimator, struct sampled_stack sampled)
{
	size_t fresh = estimator->stacks.count;
	uint32_t at, first;

	if (array_reserve(&estimator->stacks, 1) ||
	    idmap_reserve(&estimator->group_index, fresh + 2))
		return -ENOMEM;
	at = idmap_intern(&estimator->stack_index,
			  hash_add(hash_add(sampled.group, sampled.stack),
				   hash_pair(sampled.user_stack, sampled.lock)),
			  fresh);
	if (at == IDMAP_NONE)
		return -ENOMEM;
	if (at != fresh) {
		estimator->stacks.items[at].weight += sampled.weight;
		return 0;
	}
	first = idmap_intern(&estimator->group_index, sampled.group, fresh);
	sampled.next = IDMAP_NONE;
	if (first != at) {
		sampled.next = estimator->stacks.items[first].next;
		estimator->stacks.items[first].next = at;
	}
	return array_push(&estimator->stacks, sampled);
}

int estimator_note(struct estimator *estimator, const struct wait_key *key, uint64_t weight)
{
	struct sampled_stack sampled = { .group = group_of(key, false),
					 .stack = key->stack,
					 .user_stack = key->user_stack,
					 .lock = key->lock,
					 .weight = weight,
					 .type = key->type };
	int err;

	if (!weight || id_is_fixed(key->stack) || estimator->stacks.count >= SAMPLE_KEYS_MAX)
		return 0;
	err = add_stack(estimator, sampled);
	if (err || wait_key_class(key) == CLASS_BLOCKED)
		return err;
	/* Another task's user stack would be plainly wrong. */
	sampled.group = group_of(key, true);
	sampled.user_stack = ID_NONE;
	return add_stack(estimator, sampled);
}

static int heavier_first(const void *left, const void *right)
{
	const struct sampled_stack *a = left, *b = right;

	if (a->weight != b->weight)
		return a->weight > b->weight ? -1 : 1;
	return (a->stack > b->stack) - (a->stack < b->stack);
}

static size_t find_stacks(const struct estimator *estimator, const struct wait_key *key,
			  struct sampled_stack stacks[STACKS_PER_GROUP])
{
	uint32_t at = idmap_get(&estimator->group_index, group_of(key, false));
	size_t count = 0;

	if (at == IDMAP_NONE)
		at = idmap_get(&estimator->group_index, group_of(key, true));
	for (; at != IDMAP_NONE && count < STACKS_PER_GROUP; at = estimator->stacks.items[at].next)
		stacks[count++] = estimator->stacks.items[at];
	qsort(stacks, count, sizeof(*stacks), heavier_first);
	return count;
}

static struct wait_key key_with(struct wait_key key, const struct sampled_stack *sampled)
{
	bool blocked = wait_key_class(&key) == CLASS_BLOCKED;

	/* Without a stack, the type of a blocked task's wait is still a guess. */
	if (!sampled) {
		if (!blocked)
			key.flags &= (uint8_t)~WAIT_ESTIMATED;
		return key;
	}
	key.stack = sampled->stack;
	if (blocked) {
		key.lock = sampled->lock;
		key.type = sampled->type;
	} else {
		key.user_stack = sampled->user_stack;
	}
	return key;
}

static int divide_entry(const struct estimator *estimator, struct sample *sample,
			struct sample_entry *unsampled)
{
	struct sample_entry shares[STACKS_PER_GROUP];
	struct sampled_stack stacks[STACKS_PER_GROUP];
	size_t count = find_stacks(estimator, &unsampled->key, stacks);
	uint64_t weights[STACKS_PER_GROUP];
	int err;

	if (count <= 1 || !unsampled->tally.count) {
		unsampled->key = key_with(unsampled->key, count ? stacks : NULL);
		return sample_add(sample, unsampled);
	}
	for (size_t i = 0; i < count; i++) {
		shares[i] = (struct sample_entry){ .key = key_with(unsampled->key, &stacks[i]) };
		weights[i] = stacks[i].weight;
	}
	err = entry_split(unsampled, shares, weights, count);
	for (size_t i = 0; i < count; i++) {
		if (!err && shares[i].tally.count)
			err = sample_add(sample, &shares[i]);
		histogram_free(&shares[i].lengths);
	}
	return err;
}

static bool is_unsampled(const struct wait_key *key)
{
	return key->flags & WAIT_ESTIMATED && key->stack == ID_NONE;
}

static int divide_all(const struct estimator *estimator, struct sample *sample)
{
	ARRAY(struct sample_entry) pending = { 0 };
	size_t kept = 0;
	int err = 0;

	idmap_clear(&sample->index);
	array_for_each(entry, &sample->entries) {
		if (is_unsampled(&entry->key) && !err && !(err = array_push(&pending, *entry)))
			continue;
		idmap_intern(&sample->index, wait_key_id(&entry->key), kept);
		sample->entries.items[kept++] = *entry;
	}
	sample->entries.count = kept;
	array_for_each(unsampled, &pending) {
		err = err ?: divide_entry(estimator, sample, unsampled);
		histogram_free(&unsampled->lengths);
	}
	array_free(&pending);
	return err;
}

int estimator_apply(struct estimator *estimator, struct sample *sample)
{
	struct sampled_stack stacks[STACKS_PER_GROUP];
	int err = divide_all(estimator, sample);

	array_for_each(wait, &sample->open)
		if (is_unsampled(&wait->key))
			wait->key = key_with(wait->key, find_stacks(estimator, &wait->key, stacks) ?
								stacks :
								NULL);

	estimator->stacks.count = 0;
	idmap_clear(&estimator->stack_index);
	idmap_clear(&estimator->group_index);
	return err;
}

void estimator_free(struct estimator *estimator)
{
	array_free(&estimator->stacks);
	idmap_free(&estimator->stack_index);
	idmap_free(&estimator->group_index);
}
