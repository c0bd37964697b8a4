// SPDX-License-Identifier: MIT
#include "model/query/grouping.h"

#include "model/base/hash.h"

static const struct {
	enum key_part part;
	bool named;
} subjects[FACETS] = {
	[FACET_CALLER] = { PART_STACK, true },
	[FACET_STACK] = { PART_STACK, true },
	[FACET_TASK] = { PART_TASK, true },
	[FACET_PROCESS] = { PART_TASK, true },
	[FACET_COMM] = { PART_TASK, true },
	[FACET_LOCK] = { PART_LOCK, true },
	[FACET_LOCK_NAME] = { PART_LOCK, true },
	[FACET_CGROUP] = { PART_CGROUP, true },
	[FACET_SUBTREE] = { PART_CGROUP, true },
	[FACET_HOLDER] = { PART_HOLDER, true },
	[FACET_HOLDER_STACK] = { PART_HOLDER_STACK, true },
};

uint64_t facet_subject(const struct wait_key *key, enum facet facet)
{
	return subjects[facet].named ? key->parts[subjects[facet].part] : ID_NONE;
}

const struct name *facet_name(const struct store *store, const struct wait_key *key,
			      enum facet facet)
{
	return id_is_fixed(facet_subject(key, facet)) ?
		       NULL :
		       store_name(store, key, subjects[facet].part);
}

bool facet_is_lost(const struct store *store, const struct wait_key *key, enum facet facet)
{
	const struct name *name;

	if (facet >= FACET_CPU)
		return key->cpu == CPU_OTHER;
	if (!subjects[facet].named || !wait_key_is_partial(key, subjects[facet].part))
		return facet_subject(key, facet) == ID_OTHER;
	if (facet != FACET_PROCESS)
		return facet != FACET_CALLER && facet != FACET_COMM && facet != FACET_LOCK_NAME;
	name = facet_name(store, key, facet);
	return !name || !name->pid;
}

static uint64_t place_of(const struct machine *machine, unsigned int cpu, enum facet facet)
{
	int place = -1;

	if (cpu < machine->cpus.count)
		place = facet == FACET_NODE ? machine->cpus.items[cpu].node :
					      machine->cpus.items[cpu].socket;
	return place < 0 ? ID_OTHER : (uint64_t)place;
}

uint64_t facet_of(const struct store *store, const struct wait_key *key, enum facet facet)
{
	uint64_t id = facet_subject(key, facet);
	const struct name *name;

	switch (facet) {
	case FACET_CALLER:
		name = facet_name(store, key, facet);
		return hash_add(name && name->text ? name->group : id, key->type);
	case FACET_STACK:
		return key->user_stack ? hash_add(hash_add(HASH_SEED, id), key->user_stack) : id;
	case FACET_HOLDER:
		/* Guesses get a row of their own, so that they cast no doubt on what is proven. */
		return key->flags & WAIT_UNCERTAIN && !id_is_fixed(id) ?
			       hash_add(id, WAIT_UNCERTAIN) :
			       id;
	case FACET_PROCESS:
		name = facet_name(store, key, facet);
		return name && name->pid ? name->pid : id;
	case FACET_COMM:
	case FACET_LOCK_NAME:
	case FACET_SUBTREE:
		name = facet_name(store, key, facet);
		return name && name->text ? name->group : id;
	case FACET_CPU:
		return key->cpu == CPU_OTHER ? ID_OTHER : key->cpu;
	case FACET_NODE:
	case FACET_SOCKET:
		return place_of(&store->machine, key->cpu, facet);
	default:
		return id;
	}
}

/* Whether @id is the hash of one of the directories above @path. */
static bool has_ancestor(const char *path, uint64_t id)
{
	uint64_t hash = HASH_SEED;

	for (const char *at = path; *at; at++) {
		hash = hash_add(hash, (unsigned char)*at);
		if (hash == id && (at == path || at[1] == '/'))
			return true;
	}
	return false;
}

bool facet_matches(const struct store *store, const struct wait_key *key, struct facet_value value)
{
	const struct name *cgroup;

	if (facet_of(store, key, value.facet) == value.id)
		return true;
	if (value.facet != FACET_SUBTREE)
		return false;
	cgroup = facet_name(store, key, FACET_CGROUP);
	return cgroup && cgroup->text && has_ancestor(cgroup->text, value.id);
}

bool facet_needs_stack(enum facet facet)
{
	return facet == FACET_CALLER || facet == FACET_STACK;
}
