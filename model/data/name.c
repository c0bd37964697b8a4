// SPDX-License-Identifier: MIT
#include "model/data/name.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "model/base/hash.h"

const enum name_kind key_part_kinds[KEY_PARTS] = { FOR_EACH_KEY_PART(KEY_PART_KIND) };

uint64_t name_hash(enum name_kind kind, uint64_t id)
{
	return hash_pair(id, kind);
}

struct name *name_table_edit(const struct name_table *table, enum name_kind kind, uint64_t id)
{
	uint32_t at = idmap_get(&table->index, name_hash(kind, id));

	return at == IDMAP_NONE ? NULL : &table->names.items[at];
}

const struct name *name_table_find(const struct name_table *table, enum name_kind kind, uint64_t id)
{
	return name_table_edit(table, kind, id);
}

/* Returns 1 if the text changed, 0 if not, or -ENOMEM. */
static int update_text(char **stored, const char *text)
{
	char *copy;

	if (*stored && text ? !strcmp(*stored, text) : *stored == text)
		return 0;
	copy = text ? strdup(text) : NULL;
	if (text && !copy)
		return -ENOMEM;
	free(*stored);
	*stored = copy;
	return 1;
}

bool name_next_former(const char **list, char object[NAME_FORMER_MAX])
{
	size_t length = *list ? strcspn(*list, "\n") : 0;

	if (!length)
		return false;
	snprintf(object, NAME_FORMER_MAX, "%.*s", (int)length, *list);
	*list += length + ((*list)[length] == '\n');
	return true;
}

/* Returns 1 if @object was added, 0 if it is listed already or does not fit, or -ENOMEM. */
static int add_former(struct name *name, const char *object)
{
	const char *list = name->former;
	char text[NAME_FORMER_MAX];

	while (name_next_former(&list, text))
		if (!strcmp(text, object))
			return 0;
	if (!*object || strchr(object, '\n') ||
	    snprintf(text, sizeof(text), "%s%s%s", name->former ?: "", name->former ? "\n" : "",
		     object) >= NAME_FORMER_MAX)
		return 0;
	return update_text(&name->former, text);
}

/* Returns like update_text(). @name may share its list of former objects with @stored. */
static int update_object(struct name *stored, const struct name *name)
{
	const char *list = name->object ? name->former : NULL;
	char object[NAME_FORMER_MAX];
	int result = 0;

	if (name->object && stored->object && strcmp(name->object, stored->object) != 0) {
		list = list == stored->former ? NULL : list;
		result = add_former(stored, stored->object);
	}
	while (result >= 0 && name_next_former(&list, object))
		result = add_former(stored, object) ?: result;
	return result < 0 ? result : update_text(&stored->object, name->object) ?: result;
}

/* Returns like update_text(). */
static int update_task(struct name_table *table, struct name *stored, const struct name *name)
{
	bool learns_ids = name->ns_pid && !stored->ns_pid;

	if (learns_ids) {
		stored->ns_tid = name->ns_tid;
		stored->ns_pid = name->ns_pid;
	}
	if (stored->command || !name->command)
		return learns_ids;
	stored->command = string_set_add(&table->commands, name->command);
	return stored->command ? 1 : -ENOMEM;
}

static uint64_t text_group(const struct name *name)
{
	if (!name->text)
		return ID_NONE;
	return hash_text(name->text, strcspn(name->text, name->kind == NAME_STACK ? "\n" : ""));
}

int name_table_set(struct name_table *table, const struct name *name)
{
	struct name *stored;
	int text, object, task;
	uint32_t at;

	if (array_reserve(&table->names, 1))
		return -ENOMEM;
	at = idmap_intern(&table->index, name_hash(name->kind, name->id), table->names.count);
	if (at == IDMAP_NONE)
		return -ENOMEM;
	stored = &table->names.items[at];
	if (at == table->names.count) {
		*stored = (struct name){ .id = name->id,
					 .kind = name->kind,
					 .changed = table->epoch };
		table->names.count++;
	}

	text = update_text(&stored->text, name->text);
	object = update_object(stored, name);
	task = update_task(table, stored, name);
	/* A description goes with the text that it stands in for, as into a partial name. */
	if (text > 0 && update_text(&stored->description, name->description) < 0)
		text = -ENOMEM;
	if (text)
		stored->group = text_group(stored);
	if (text || object || task || stored->gone != name->gone ||
	    stored->address != name->address)
		stored->changed = table->epoch;
	stored->gone = name->gone;
	stored->partial = name->partial;
	stored->in_use = name->in_use;
	stored->weight = name->weight;
	stored->address = name->address;
	stored->used = table->epoch;
	return text < 0 || object < 0 || task < 0 ? -ENOMEM : 0;
}

int name_table_merge(struct name_table *table, const struct name_table *from)
{
	/* Size the index once; growing it step by step costs more than filling it. */
	int err = idmap_reserve(&table->index, from->names.count);

	array_for_each(name, &from->names)
		err = err ?: name_table_set(table, name);
	return err;
}

void name_table_touch(struct name_table *table, enum name_kind kind, uint64_t id)
{
	struct name *name = id_is_fixed(id) ? NULL : name_table_edit(table, kind, id);

	if (name)
		name->used = table->epoch;
}

void name_table_touch_key(struct name_table *table, const struct wait_key *key)
{
	for (enum key_part part = 0; part < KEY_PARTS; part++)
		name_table_touch(table, key_part_kinds[part], key->parts[part]);
}

void name_free(struct name *name)
{
	free(name->text);
	free(name->object);
	free(name->former);
	free(name->description);
}

void name_table_sweep(struct name_table *table, uint64_t epoch)
{
	struct string_set commands = { 0 };
	size_t kept = 0;

	idmap_clear(&table->index);
	array_for_each(name, &table->names) {
		if (name->used >= epoch || (name->kind == NAME_CGROUP && !name->gone)) {
			if (name->command)
				name->command = string_set_add(&commands, name->command);
			idmap_intern(&table->index, name_hash(name->kind, name->id), kept);
			table->names.items[kept++] = *name;
		} else {
			name_free(name);
		}
	}
	table->names.count = kept;
	string_set_free(&table->commands);
	table->commands = commands;
}

void name_table_free(struct name_table *table)
{
	array_for_each(name, &table->names)
		name_free(name);
	array_free(&table->names);
	idmap_free(&table->index);
	string_set_free(&table->commands);
}
