// SPDX-License-Identifier: MIT
#include "model/query/cgroup_cpu.h"

#include <errno.h>

#include "model/base/hash.h"

/* Readings come just after an interval ends, so they may miss 2% of a window plus this much. */
#define COVER_SLACK (30 * MILLISECOND)

static uint64_t identity_of(struct grouping_value value, uint64_t split_id)
{
	return row_identity(&(struct row){ .value = value, .split_id = split_id });
}

static struct row_cpu *find(const struct cgroup_cpu *all, struct grouping_value value,
			    uint64_t split_id)
{
	uint32_t at = idmap_get(&all->index, identity_of(value, split_id));

	return at == IDMAP_NONE ? NULL : &all->cgroups.items[at];
}

static int add_usage(struct cgroup_cpu *all, const struct store *store, struct usage usage,
		     enum grouping split)
{
	const struct wait_key key = { .cgroup = usage.cgroup, .cpu = usage.cpu };
	uint64_t split_id = grouping_of(store, &key, split);
	uint32_t at;

	if (array_reserve(&all->cgroups, 1))
		return -ENOMEM;
	at = idmap_intern(
		&all->index,
		identity_of((struct grouping_value){ GROUPING_CGROUP, usage.cgroup }, split_id),
		all->cgroups.count);
	if (at == IDMAP_NONE)
		return -ENOMEM;
	if (at == all->cgroups.count)
		all->cgroups.items[all->cgroups.count++] = (struct row_cpu){
			.key = key, .split_id = split_id, .usage.subtree = usage.subtree
		};
	/*
	 * Without a split, the time comes from the cgroup files, and the per-CPU counters add only
	 * the cycles.
	 */
	if (!split && usage.cpu != USAGE_ALL_CPUS)
		usage = (struct usage){ .cycles = usage.cycles,
					.known = usage.known & USAGE_CYCLES };
	/* The CPUs of a node or socket are read together, so count the span of the first only. */
	if (split && usage.cpu != all->cgroups.items[at].key.cpu)
		usage.span = 0;
	usage_merge(&all->cgroups.items[at].usage, &usage);
	return 0;
}

int cgroup_cpu_gather(struct cgroup_cpu *all, const struct selection *selection,
		      enum grouping split)
{
	uint64_t needed = selection->duration - selection->duration / 50;
	int err = 0;

	for (const struct interval *interval = selection->first;
	     interval && interval <= selection->last; interval++)
		array_for_each(usage, &interval->usage)
			if (usage->since >= selection->first->start &&
			    (!split || usage->cpu != USAGE_ALL_CPUS))
				err = err ?: add_usage(all, selection->store, *usage, split);
	/* If two cgroups had the same path at different times, the subtree uses the later one. */
	for (size_t at = all->cgroups.count; !err && at--;) {
		struct row_cpu *cpu = &all->cgroups.items[at];
		struct grouping_value path = { GROUPING_SUBTREE, cpu->usage.subtree };

		cpu->partial = cpu->usage.span + COVER_SLACK < needed;
		if (idmap_intern(&all->index, identity_of(path, cpu->split_id), at) == IDMAP_NONE)
			err = -ENOMEM;
	}
	return err;
}

static void add_spin_to_ancestors(const struct cgroup_cpu *all, const struct row *row)
{
	const char *path = row->name->text;
	uint64_t hash = HASH_SEED;

	for (const char *at = path; *at && at[1]; at++) {
		struct row_cpu *cpu;

		hash = hash_add(hash, (unsigned char)*at);
		if (at != path && at[1] != '/')
			continue;
		cpu = find(all, (struct grouping_value){ GROUPING_SUBTREE, hash }, row->split_id);
		if (cpu)
			cpu->spin += row->figures.tally.spin;
	}
}

void cgroup_cpu_assign(struct cgroup_cpu *all, row_array *rows)
{
	if (!all->cgroups.count)
		return;
	array_for_each(row, rows) {
		struct row_cpu *cpu = find(all, row->value, row->split_id);

		if (row->kind != ROW_NORMAL)
			continue;
		row->cpu = cpu;
		if (row->value.grouping != GROUPING_CGROUP)
			continue;
		if (cpu)
			cpu->spin += row->figures.tally.spin;
		if (row->name && row->name->text)
			add_spin_to_ancestors(all, row);
	}
}

void cgroup_cpu_free(struct cgroup_cpu *all)
{
	array_free(&all->cgroups);
	idmap_free(&all->index);
}
