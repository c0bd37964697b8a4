// SPDX-License-Identifier: MIT
#include "model/facet.h"

#include <stddef.h>

#include "model/hash.h"

#define SUBJECT(member, kind)                                 \
	{                                                     \
		offsetof(struct wait_key, member), kind, true \
	}

static const struct {
	size_t offset;
	enum name_kind kind;
	bool named;
} subjects[FACETS] = {
	[FACET_CALLER] = SUBJECT(stack, NAME_STACK),
	[FACET_STACK] = SUBJECT(stack, NAME_STACK),
	[FACET_TASK] = SUBJECT(task, NAME_TASK),
	[FACET_PROCESS] = SUBJECT(task, NAME_TASK),
	[FACET_COMM] = SUBJECT(task, NAME_TASK),
	[FACET_LOCK] = SUBJECT(lock, NAME_LOCK),
	[FACET_LOCK_NAME] = SUBJECT(lock, NAME_LOCK),
	[FACET_CGROUP] = SUBJECT(cgroup, NAME_CGROUP),
	[FACET_SUBTREE] = SUBJECT(cgroup, NAME_CGROUP),
	[FACET_HOLDER] = SUBJECT(holder, NAME_TASK),
	[FACET_HOLDER_STACK] = SUBJECT(holder_stack, NAME_STACK),
};

uint64_t facet_subject(const struct wait_key *key, enum facet facet)
{
	if (!subjects[facet].named)
		return ID_NONE;
	return *(const uint64_t *)((const char *)key + subjects[facet].offset);
}

const struct name *facet_name(const struct store *store, const struct wait_key *key,
			      enum facet facet)
{
	uint64_t id = facet_subject(key, facet);

	return id_is_fixed(id) ? NULL : store_name(store, key, subjects[facet].offset / sizeof(id));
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
		return key->user_stack ? hash_add(id, key->user_stack) : id;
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
		return key->cpu;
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
