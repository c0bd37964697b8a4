// SPDX-License-Identifier: MIT
#include "model/query/grouping.h"

#include "model/base/hash.h"
#include "model/store/labels.h"

/* The part of the key that each grouping looks at. Those from GROUPING_CPU on have none. */
static const enum key_part subjects[GROUPINGS] = {
	[GROUPING_CALLER] = PART_STACK,	      [GROUPING_STACK] = PART_STACK,
	[GROUPING_TASK] = PART_TASK,	      [GROUPING_PROCESS] = PART_TASK,
	[GROUPING_COMM] = PART_TASK,	      [GROUPING_LOCK] = PART_LOCK,
	[GROUPING_LOCK_NAME] = PART_LOCK,     [GROUPING_CGROUP] = PART_CGROUP,
	[GROUPING_SUBTREE] = PART_CGROUP,     [GROUPING_HOLDER] = PART_HOLDER,
	[GROUPING_HOLDER_COMM] = PART_HOLDER, [GROUPING_HOLDER_STACK] = PART_HOLDER_STACK,
};

uint64_t grouping_subject(const struct wait_key *key, enum grouping grouping)
{
	return grouping && grouping < GROUPING_CPU ? key->parts[subjects[grouping]] : ID_NONE;
}

const struct name *grouping_name(const struct store *store, const struct wait_key *key,
				 enum grouping grouping)
{
	uint64_t id = grouping_subject(key, grouping);

	if (id_is_fixed(id))
		return NULL;
	if (subjects[grouping] == PART_LOCK)
		return store_lock_name(store, key);
	return name_table_find(&store->names, key_part_kinds[subjects[grouping]], id);
}

bool grouping_is_lost(const struct store *store, const struct wait_key *key, enum grouping grouping)
{
	const struct name *name;

	if (grouping >= GROUPING_CPU)
		return key->cpu == CPU_OTHER;
	if (grouping == GROUPING_NONE || !wait_key_is_partial(key, subjects[grouping]))
		return grouping_subject(key, grouping) == ID_OTHER;
	if (grouping != GROUPING_PROCESS)
		return grouping != GROUPING_CALLER && grouping != GROUPING_COMM &&
		       grouping != GROUPING_HOLDER_COMM && grouping != GROUPING_LOCK_NAME;
	name = grouping_name(store, key, grouping);
	return !name || !name->pid;
}

static uint64_t topology_id(const struct machine *machine, unsigned int cpu, enum grouping grouping)
{
	int number = -1;

	if (cpu < machine->cpus.count)
		number = grouping == GROUPING_NODE ? machine->cpus.items[cpu].node :
						     machine->cpus.items[cpu].socket;
	return number < 0 ? ID_OTHER : (uint64_t)number;
}

/* Outside kernel and user locks, waits of several types can share one object, or have none. */
static uint64_t with_family(uint64_t id, const struct wait_key *key)
{
	const char *family = wait_types[key->type].family;

	return hash_pair(id, hash_text(family, strlen(family)));
}

uint64_t grouping_of(const struct store *store, const struct wait_key *key, enum grouping grouping)
{
	uint64_t id = grouping_subject(key, grouping);
	const struct name *name;

	if (!wait_key_names_lock(key) && id != ID_OTHER &&
	    (grouping == GROUPING_LOCK || grouping == GROUPING_LOCK_NAME))
		return with_family(grouping == GROUPING_LOCK ? id : ID_NONE, key);
	switch (grouping) {
	case GROUPING_CALLER:
		name = grouping_name(store, key, grouping);
		return hash_add(name && name->text ? name->group : id, key->type);
	case GROUPING_STACK:
		return key->user_stack ? hash_pair(id, key->user_stack) : id;
	case GROUPING_HOLDER_COMM:
		name = grouping_name(store, key, grouping);
		id = name && name->text ? name->group : id;
		/* fall through */
	case GROUPING_HOLDER:
		/* A guessed holder gets its own row, so that a known holder's row stays exact. */
		return key->flags & WAIT_UNCERTAIN && !id_is_fixed(id) ?
			       hash_add(id, WAIT_UNCERTAIN) :
			       id;
	case GROUPING_PROCESS:
		name = grouping_name(store, key, grouping);
		return name && name->pid ? name->pid : id;
	case GROUPING_COMM:
	case GROUPING_LOCK_NAME:
	case GROUPING_SUBTREE:
		name = grouping_name(store, key, grouping);
		/* Labels group heap locks, and the unrelated locks at one offset in a cache. */
		if (name && name->description && (name->text || label_site(name, key)))
			return hash_text(name->description, strlen(name->description));
		return name && name->text ? name->group : id;
	case GROUPING_CPU:
		return key->cpu == CPU_OTHER ? ID_OTHER : key->cpu;
	case GROUPING_NODE:
	case GROUPING_SOCKET:
		return topology_id(&store->machine, key->cpu, grouping);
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

bool grouping_matches(const struct store *store, const struct wait_key *key,
		      struct grouping_value value)
{
	const struct name *cgroup;

	if (grouping_of(store, key, value.grouping) == value.id)
		return true;
	/* An insight can be about an object's own id, and so about its waits of every type. */
	if (value.grouping == GROUPING_LOCK)
		return key->lock == value.id && !id_is_fixed(value.id);
	if (value.grouping != GROUPING_SUBTREE)
		return false;
	cgroup = grouping_name(store, key, GROUPING_CGROUP);
	return cgroup && cgroup->text && has_ancestor(cgroup->text, value.id);
}

bool grouping_needs_stack(enum grouping grouping)
{
	return grouping == GROUPING_CALLER || grouping == GROUPING_STACK;
}
