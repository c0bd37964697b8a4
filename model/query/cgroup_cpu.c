// SPDX-License-Identifier: MIT
#include "model/query/cgroup_cpu.h"

#include <errno.h>

#include "model/base/hash.h"

/* Readings are taken just after an interval ends, so they never cover a window to the dot. */
#define COVER_SLACK (30 * MILLISECOND)

static uint64_t index_id(struct grouping_value value, uint64_t place)
{
	return row_identity(&(struct row){ .value = value, .split_id = place });
}

static struct row_cpu *find(const struct table *table, struct grouping_value value, uint64_t place)
{
	uint32_t at = idmap_get(&table->account_index, index_id(value, place));

	return at == IDMAP_NONE ? NULL : &table->accounts.items[at];
}

static int book(struct table *table, struct usage usage, enum grouping split)
{
	const struct wait_key key = { .cgroup = usage.cgroup, .cpu = usage.cpu };
	uint64_t place = grouping_of(table->selection->store, &key, split);
	uint32_t at;

	if (array_reserve(&table->accounts, 1))
		return -ENOMEM;
	at = idmap_intern(&table->account_index,
			  index_id((struct grouping_value){ GROUPING_CGROUP, usage.cgroup }, place),
			  table->accounts.count);
	if (at == IDMAP_NONE)
		return -ENOMEM;
	if (at == table->accounts.count)
		table->accounts.items[table->accounts.count++] = (struct row_cpu){
			.key = key, .split_id = place, .usage.subtree = usage.subtree
		};
	/* Unsplit, the time is the cgroup's own account, and only the cycles come from counters. */
	if (!split && usage.cpu != USAGE_ALL_CPUS)
		usage = (struct usage){ .cycles = usage.cycles,
					.known = usage.known & USAGE_CYCLES };
	/* A place's CPUs are read together, so the first tells how much time they cover. */
	if (split && usage.cpu != table->accounts.items[at].key.cpu)
		usage.span = 0;
	usage_merge(&table->accounts.items[at].usage, &usage);
	return 0;
}

static int add_empty_row(struct table *table, const struct row_cpu *account)
{
	const struct row row = { .value = { GROUPING_CGROUP, account->key.cgroup },
				 .split_id = account->split_id,
				 .key = &account->key,
				 .parent = ROW_NONE };
	uint32_t at = idmap_intern(&table->index, row_identity(&row), table->rows.count);

	if (at == IDMAP_NONE)
		return -ENOMEM;
	return at == table->rows.count ? array_push(&table->rows, row) : 0;
}

int accounts_gather(struct table *table, enum grouping split)
{
	const struct selection *selection = table->selection;
	uint64_t needed = selection->duration - selection->duration / 50;
	int err = 0;

	for (const struct interval *interval = selection->first;
	     interval && interval <= selection->last; interval++)
		array_for_each(usage, &interval->usage)
			if (usage->since >= selection->first->start &&
			    (!split || usage->cpu != USAGE_ALL_CPUS))
				err = err ?: book(table, *usage, split);
	/* Of two cgroups that had one path in turn, the later stands for it. */
	for (size_t at = table->accounts.count; !err && at--;) {
		struct row_cpu *account = &table->accounts.items[at];
		struct grouping_value path = { GROUPING_SUBTREE, account->usage.subtree };

		account->partial = account->usage.span + COVER_SLACK < needed;
		if (idmap_intern(&table->account_index, index_id(path, account->split_id), at) ==
		    IDMAP_NONE)
			err = -ENOMEM;
	}
	array_for_each(account, &table->accounts)
		if (split)
			err = err ?: add_empty_row(table, account);
	return err ?: array_reserve(&table->order, table->rows.count);
}

static void charge_ancestors(const struct table *table, const struct row *row)
{
	const char *path = row->name->text;
	uint64_t hash = HASH_SEED;

	for (const char *at = path; *at && at[1]; at++) {
		struct row_cpu *account;

		hash = hash_add(hash, (unsigned char)*at);
		if (at != path && at[1] != '/')
			continue;
		account = find(table, (struct grouping_value){ GROUPING_SUBTREE, hash },
			       row->split_id);
		if (account)
			account->spin += row->figures.tally.spin;
	}
}

void accounts_assign(struct table *table)
{
	if (!table->accounts.count)
		return;
	array_for_each(row, &table->rows) {
		struct row_cpu *account = find(table, row->value, row->split_id);

		if (row->kind != ROW_NORMAL)
			continue;
		row->cpu = account;
		if (row->value.grouping != GROUPING_CGROUP)
			continue;
		if (account)
			account->spin += row->figures.tally.spin;
		if (row->name && row->name->text)
			charge_ancestors(table, row);
	}
}
