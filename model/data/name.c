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

static struct name *find(const struct name_table *name_table, enum name_kind kind, uint64_t id)
{
	uint32_t at = idmap_get(&name_table->index, index_id(kind, id));

	return at == IDMAP_NONE ? NULL : &name_table->names.items[at];
}

const struct name *name_table_find(const struct name_table *name_table, enum name_kind kind,
				   uint64_t id)
{
	return find(name_table, kind, id);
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

int name_table_set(struct name_table *name_table, const struct name *name)
{
	struct name *held;
	int text, object;
	uint32_t at;

	if (array_reserve(&name_table->names, 1))
		return -ENOMEM;
	at = idmap_intern(&name_table->index, index_id(name->kind, name->id),
			  name_table->names.count);
	if (at == IDMAP_NONE)
		return -ENOMEM;
	held = &name_table->names.items[at];
	if (at == name_table->names.count) {
		*held = (struct name){ .id = name->id,
				       .kind = name->kind,
				       .changed = name_table->epoch };
		name_table->names.count++;
	}

	text = update_text(&held->text, name->text);
	object = update_text(&held->object, name->object);
	if (text)
		held->group = group_of(held);
	if (text || object || held->gone != name->gone || held->address != name->address)
		held->changed = name_table->epoch;
	held->gone = name->gone;
	held->partial = name->partial;
	held->address = name->address;
	held->used = name_table->epoch;
	return text < 0 || object < 0 ? -ENOMEM : 0;
}

int name_table_merge(struct name_table *name_table, const struct name_table *from)
{
	/* At least this many will be held, and growing by steps costs more than filling. */
	int err = idmap_reserve(&name_table->index, from->names.count);

	array_for_each(name, &from->names)
		err = err ?: name_table_set(name_table, name);
	return err;
}

void name_table_touch(struct name_table *name_table, enum name_kind kind, uint64_t id)
{
	struct name *name = id_is_fixed(id) ? NULL : find(name_table, kind, id);

	if (name)
		name->used = name_table->epoch;
}

void name_table_touch_key(struct name_table *name_table, const struct wait_key *key)
{
	for (enum key_part part = 0; part < KEY_PARTS; part++)
		name_table_touch(name_table, key_part_kinds[part], key->parts[part]);
}

static void free_name(struct name *name)
{
	free(name->text);
	free(name->object);
}

void name_table_sweep(struct name_table *name_table, uint64_t epoch)
{
	size_t kept = 0;

	idmap_clear(&name_table->index);
	array_for_each(name, &name_table->names) {
		if (name->used >= epoch || (name->kind == NAME_CGROUP && !name->gone)) {
			idmap_intern(&name_table->index, index_id(name->kind, name->id), kept);
			name_table->names.items[kept++] = *name;
		} else {
			free_name(name);
		}
	}
	name_table->names.count = kept;
}

void name_table_free(struct name_table *name_table)
{
	array_for_each(name, &name_table->names)
		free_name(name);
	array_free(&name_table->names);
	idmap_free(&name_table->index);
}
