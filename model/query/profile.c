// SPDX-License-Identifier: MIT
#include "model/query/profile.h"

#include <errno.h>

#include "model/base/hash.h"

static int add(profile_lines *lines, struct idmap *index, uint64_t id, struct profile_line line)
{
	uint32_t at = idmap_intern(index, id, lines->count);

	if (at == IDMAP_NONE)
		return -ENOMEM;
	if (at == lines->count)
		return array_push(lines, line);
	lines->items[at].time += line.time;
	lines->items[at].in_lock &= line.in_lock;
	return 0;
}

static int hotter_first(const void *left, const void *right)
{
	const struct profile_line *a = left, *b = right;

	if (a->time != b->time)
		return a->time > b->time ? -1 : 1;
	return strcmp(a->frames, b->frames);
}

static int add_spot(struct profile *profile, struct idmap indexes[2], const struct store *store,
		    const struct hotspot *spot)
{
	const struct name *stack = name_table_find(&store->names, NAME_STACK, spot->stack);
	struct profile_line line = { spot->stack ? OTHER_LABEL : "(user space)", spot->time,
				     spot->in_lock };

	if (stack && stack->text)
		line.frames = stack->text;
	profile->busy += spot->time;
	profile->in_lock += spot->in_lock ? spot->time : 0;
	return add(&profile->functions, &indexes[0], hash_text(line.frames, strcspn(line.frames, "\n")), line) ?:
		       add(&profile->stacks, &indexes[1], spot->stack, line);
}

int profile_build(struct profile *profile, const struct selection *selection)
{
	const struct machine *machine = &selection->store->machine;
	struct idmap indexes[2] = { 0 };
	int err = 0;

	profile->functions.count = profile->stacks.count = 0;
	profile->busy = profile->in_lock = 0;
	profile->capacity = machine->frequency ? selection->duration * machine->online_cpus : 0;
	for (const struct interval *interval = selection->first;
	     interval && interval <= selection->last; interval++)
		array_for_each(spot, &interval->hot)
			err = err ?: add_spot(profile, indexes, selection->store, spot);
	idmap_free(&indexes[0]);
	idmap_free(&indexes[1]);
	if (err || !profile->stacks.count)
		return err;
	qsort(profile->functions.items, profile->functions.count, sizeof(struct profile_line),
	      hotter_first);
	qsort(profile->stacks.items, profile->stacks.count, sizeof(struct profile_line),
	      hotter_first);
	return 0;
}

void profile_free(struct profile *profile)
{
	array_free(&profile->functions);
	array_free(&profile->stacks);
}
