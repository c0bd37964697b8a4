// SPDX-License-Identifier: MIT
/*
 * Nothing says which of eight threads called "worker" is which of the six before a restart. So the
 * rows that have one lasting id form a match, and divide its figures in the baseline in proportion
 * to their present ones. Their changes then add up to that of the match, and have its sign.
 */
#include "model/query/row_changes.h"

#include <errno.h>

#include "model/query/lasting.h"

struct match {
	uint64_t id, split_id;
	struct figures before;
	const struct wait_key *key; /* the baseline's with the most waiting, or NULL */
	uint64_t key_time;
	struct tally now;   /* of all present waits with this id, selected or not */
	struct tally given; /* the part of those whose rows have had their share */
	bool has_row;
};

struct matcher {
	const struct changed_rows *table;
	const struct comparison *comparison;
	ARRAY(struct match) matches;
	struct idmap index;
	/* From a row's id on each side to its match, since making a lasting id takes long. */
	struct idmap known_before, known_now;
};

/* Returns the match of @key, which is added if new, or NULL for lack of memory. */
static struct match *match_of(struct matcher *matcher, struct idmap *known,
			      const struct store *store, const struct wait_key *key)
{
	enum grouping grouping = matcher->table->grouping;
	uint64_t split_id = grouping_of(store, key, matcher->table->split), id;
	uint64_t row = hash_pair(grouping_of(store, key, grouping), split_id);
	uint32_t at = idmap_get(known, row);

	if (at != IDMAP_NONE)
		return &matcher->matches.items[at];
	if (array_reserve(&matcher->matches, 1))
		return NULL;
	id = lasting_id(store, key, grouping);
	at = idmap_intern(&matcher->index, hash_pair(id, split_id), matcher->matches.count);
	if (at == IDMAP_NONE || idmap_intern(known, row, at) == IDMAP_NONE)
		return NULL;
	if (at == matcher->matches.count)
		matcher->matches.items[matcher->matches.count++] =
			(struct match){ .id = id, .split_id = split_id };
	return &matcher->matches.items[at];
}

static int add_waits_before(struct matcher *matcher)
{
	const struct selection *before = &matcher->comparison->before;

	array_for_each(item, &before->items) {
		struct match *match;

		if (!comparison_covers(matcher->comparison, item->key))
			continue;
		match = match_of(matcher, &matcher->known_before, before->store, item->key);
		if (!match)
			return -ENOMEM;
		figures_merge(&match->before, &item->figures);
		if (!match->key || item->figures.tally.time > match->key_time) {
			match->key = item->key;
			match->key_time = item->figures.tally.time;
		}
	}
	return 0;
}

static int add_waits_now(struct matcher *matcher)
{
	const struct selection *alike = matcher->comparison->alike;

	array_for_each(item, &alike->items) {
		struct match *match;

		if (!comparison_covers(matcher->comparison, item->key))
			continue;
		match = match_of(matcher, &matcher->known_now, alike->store, item->key);
		if (!match)
			return -ENOMEM;
		tally_merge(&match->now, &item->figures.tally);
	}
	return 0;
}

/* The part of @amount for @weight of @whole. The parts add up exactly, given what came @earlier. */
static uint64_t part_of(uint64_t amount, uint64_t earlier, uint64_t weight, uint64_t whole)
{
	unsigned __int128 wide = amount;

	return (uint64_t)(wide * (earlier + weight) / whole - wide * earlier / whole);
}

/* The share of the baseline's figures for a row that now has the waits @own. */
static struct tally take_share(struct match *match, const struct tally *own)
{
	const struct tally *before = &match->before.tally, *now = &match->now;
	struct tally share = *before, *given = &match->given;

	if (now->count) {
		share.count = part_of(before->count, given->count, own->count, now->count);
		share.sum = part_of(before->sum, given->count, own->count, now->count);
	} else if (now->time) {
		share.count = part_of(before->count, given->time, own->time, now->time);
		share.sum = part_of(before->sum, given->time, own->time, now->time);
	}
	if (now->time) {
		share.time = part_of(before->time, given->time, own->time, now->time);
		share.spin = part_of(before->spin, given->time, own->time, now->time);
	} else if (now->count) {
		share.time = part_of(before->time, given->count, own->count, now->count);
		share.spin = part_of(before->spin, given->count, own->count, now->count);
	} else if (match->has_row) {
		share = (struct tally){ 0 };
	}
	tally_merge(given, own);
	match->has_row = true;
	return share;
}

static int compare_row(struct matcher *matcher, struct row *row, const struct tally *own)
{
	const struct comparison *comparison = matcher->comparison;
	struct match *match = match_of(matcher, &matcher->known_now, row->store, row->key);
	struct row_change *change = &row->change;

	if (!match)
		return -ENOMEM;
	change->kind = match->key || (!own->count && !own->time) ? CHANGE_MATCHED : CHANGE_NEW;
	change->shared =
		match->key && (own->time != match->now.time || own->count != match->now.count);
	change->sampled = match->before.flags & WAIT_SAMPLED;
	change->before = take_share(match, own);
	change->rate_before = comparison_rate(&comparison->before, change->before.time);
	change->rate = comparison_rate(comparison->now, own->time);
	return 0;
}

/* A row with no waits at all is that of a cgroup's CPU time. */
static bool is_comparable(const struct comparison *comparison, const struct row *row)
{
	return row->kind != ROW_BLOCKED &&
	       (row->figures.classes ?: CLASS_SET_ALL) & comparison->classes;
}

static int compare_rows(struct matcher *matcher)
{
	const struct changed_rows *table = matcher->table;
	const struct comparison *comparison = matcher->comparison;
	struct tally *own = calloc(table->rows->count + 1, sizeof(*own));
	int err = own ? 0 : -ENOMEM;

	for (size_t at = 0; !err && at < table->row_of_item->count; at++) {
		const struct selected *item = &comparison->now->items.items[at];

		if (comparison_covers(comparison, item->key))
			tally_merge(&own[table->row_of_item->items[at]], &item->figures.tally);
	}
	for (size_t at = 0; !err && at < table->rows->count; at++)
		if (is_comparable(comparison, &table->rows->items[at]))
			err = compare_row(matcher, &table->rows->items[at], &own[at]);
	free(own);
	return err;
}

static bool has_vanished(const struct match *match)
{
	return match->key && !match->has_row && !match->now.count && !match->now.time;
}

static struct tally scaled(struct tally tally, double share)
{
	if (share < 1) {
		tally.count = (uint64_t)((double)tally.count * share);
		tally.sum = (uint64_t)((double)tally.sum * share);
		tally.time = (uint64_t)((double)tally.time * share);
		tally.spin = (uint64_t)((double)tally.spin * share);
	}
	return tally;
}

/* There is room for the name. */
static int add_vanished_row(const struct matcher *matcher, const struct match *match, double share)
{
	const struct changed_rows *table = matcher->table;
	const struct selection *before = &matcher->comparison->before;
	const struct name *name = grouping_name(before->store, match->key, table->grouping);
	struct row row = {
		.store = before->store,
		.value = { table->grouping, match->id },
		.split_id = match->split_id,
		.key = match->key,
		.figures = { .classes = match->before.classes,
			     .flags = match->before.flags & WAIT_POLLED },
		.kind = row_kind_of(before->store, match->key, table->grouping),
		.change = { .kind = CHANGE_VANISHED,
			    .shared = share < 1,
			    .sampled = match->before.flags & WAIT_SAMPLED,
			    .before = scaled(match->before.tally, share) },
		.parent = ROW_NONE,
	};

	row.change.rate_before = comparison_rate(before, row.change.before.time);
	if (name) {
		struct name *copy = &table->names->items[table->names->count++];

		*copy = (struct name){ .id = name->id,
				       .kind = name->kind,
				       .partial = name->partial,
				       .text = name->text,
				       .object = name->object,
				       .group = name->group,
				       .description = name->description };
		row.name = copy;
	}
	if (idmap_intern(table->index, row_identity(&row), table->rows->count) == IDMAP_NONE)
		return -ENOMEM;
	return array_push(table->rows, row);
}

static int add_vanished_rows(const struct matcher *matcher)
{
	double share = comparison_share(matcher->comparison);
	size_t count = 0;
	int err;

	array_for_each(match, &matcher->matches)
		count += has_vanished(match);
	matcher->table->names->count = 0;
	err = array_reserve(matcher->table->names, count);
	array_for_each(match, &matcher->matches)
		if (!err && has_vanished(match))
			err = add_vanished_row(matcher, match, share);
	return err;
}

int row_changes_fill(const struct changed_rows *table, const struct comparison *comparison)
{
	struct matcher matcher = { .table = table, .comparison = comparison };
	int err = add_waits_before(&matcher) ?: add_waits_now(&matcher);

	err = err ?: compare_rows(&matcher);
	if (!err && !comparison->only_waiting)
		err = add_vanished_rows(&matcher);
	array_free(&matcher.matches);
	idmap_free(&matcher.index);
	idmap_free(&matcher.known_before);
	idmap_free(&matcher.known_now);
	return err;
}
