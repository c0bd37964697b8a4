// SPDX-License-Identifier: MIT
#include "model/data/name.h"

#include <errno.h>
#include <string.h>

#include "model/base/hash.h"
#include "model/data/wait.h"

const enum name_kind key_part_kinds[KEY_PARTS] = {
	NAME_LOCK,  NAME_TASK, NAME_CGROUP, NAME_STACK,
	NAME_STACK, NAME_TASK, NAME_CGROUP, NAME_STACK,
};

static uint64_t index_id(enum name_kind kind, uint64_t id)
{
	return hash_add(hash_add(HASH_SEED, id), kind);
}

static struct name *find(const struct catalog *catalog, enum name_kind kind, uint64_t id)
{
	uint32_t at = idmap_get(&catalog->index, index_id(kind, id));

	return at == IDMAP_NONE ? NULL : &catalog->names.items[at];
}

const struct name *catalog_find(const struct catalog *catalog, enum name_kind kind, uint64_t id)
{
	return find(catalog, kind, id);
}

/* Returns 1 if the text changed, 0 if not, or -ENOMEM. */
static int update_text(char **held, const char *text)
{
	char *copy;

	if (*held && text ? !strcmp(*held, text) : *held == text)
		return 0;
	copy = text ? strdup(text) : NULL;
	if (text && !copy)
		return -ENOMEM;
	free(*held);
	*held = copy;
	return 1;
}

static uint64_t group_of(const struct name *name)
{
	if (!name->text)
		return ID_NONE;
	return hash_text(name->text, strcspn(name->text, name->kind == NAME_STACK ? "\n" : ""));
}

int catalog_set(struct catalog *catalog, const struct name *name)
{
	struct name *held;
	int text, object;
	uint32_t at;

	if (array_reserve(&catalog->names, 1))
		return -ENOMEM;
	at = idmap_intern(&catalog->index, index_id(name->kind, name->id), catalog->names.count);
	if (at == IDMAP_NONE)
		return -ENOMEM;
	held = &catalog->names.items[at];
	if (at == catalog->names.count) {
		*held = (struct name){ .id = name->id,
				       .kind = name->kind,
				       .changed = catalog->epoch };
		catalog->names.count++;
	}

	text = update_text(&held->text, name->text);
	object = update_text(&held->object, name->object);
	if (text)
		held->group = group_of(held);
	if (text || object || held->gone != name->gone || held->address != name->address)
		held->changed = catalog->epoch;
	held->gone = name->gone;
	held->partial = name->partial;
	held->address = name->address;
	held->used = catalog->epoch;
	return text < 0 || object < 0 ? -ENOMEM : 0;
}

int catalog_merge(struct catalog *catalog, const struct catalog *from)
{
	/* At least this many will be held, and growing by steps costs more than filling. */
	int err = idmap_reserve(&catalog->index, from->names.count);

	array_for_each(name, &from->names)
		err = err ?: catalog_set(catalog, name);
	return err;
}

void catalog_touch(struct catalog *catalog, enum name_kind kind, uint64_t id)
{
	struct name *name = id_is_fixed(id) ? NULL : find(catalog, kind, id);

	if (name)
		name->used = catalog->epoch;
}

void catalog_touch_key(struct catalog *catalog, const struct wait_key *key)
{
	for (enum key_part part = 0; part < KEY_PARTS; part++)
		catalog_touch(catalog, key_part_kinds[part], key->parts[part]);
}

static void free_name(struct name *name)
{
	free(name->text);
	free(name->object);
}

void catalog_sweep(struct catalog *catalog, uint64_t epoch)
{
	size_t kept = 0;

	idmap_clear(&catalog->index);
	array_for_each(name, &catalog->names) {
		if (name->used >= epoch || (name->kind == NAME_CGROUP && !name->gone)) {
			idmap_intern(&catalog->index, index_id(name->kind, name->id), kept);
			catalog->names.items[kept++] = *name;
		} else {
			free_name(name);
		}
	}
	catalog->names.count = kept;
}

void catalog_free(struct catalog *catalog)
{
	array_for_each(name, &catalog->names)
		free_name(name);
	array_free(&catalog->names);
	idmap_free(&catalog->index);
}
