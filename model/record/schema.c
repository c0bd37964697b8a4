// SPDX-License-Identifier: MIT
#include "model/record/schema.h"

#include <errno.h>

/* Leaves room for the notes that the recording itself has. */
#define SKIP_NOTES_MAX (RUN_NOTES_MAX / 2)

const char *const schema_list_names[LIST_KINDS] = {
	[LIST_WAITS] = "waits",	    [LIST_KEYS] = "keys",	 [LIST_OPEN] = "open",
	[LIST_USAGE] = "usage",	    [LIST_HOT] = "hot",		 [LIST_CPUS] = "cpus",
	[LIST_HOLDERS] = "holders", [LIST_TURNS] = "lock_turns",
};

const char *const schema_name_kinds[NAME_KINDS + 1] = {
	[NAME_TASK] = "task",	[NAME_LOCK] = "lock",	[NAME_CGROUP] = "cgroup",
	[NAME_STACK] = "stack", [NAME_CAUSE] = "cause",
};

/* The encoder writes an item's fields in this order, and the decoder asks for them in it. */
static const char *const list_fields[LIST_KINDS][KNOWN_FIELDS_MAX + 1] = {
	[LIST_WAITS] = { "key", "count", "sum", "time", "spin", "ago", "min", "max", "bins" },
	[LIST_KEYS] = { FOR_EACH_KEY_PART(KEY_PART_NAME) "cpu", "type", "flags" },
	[LIST_OPEN] = { "key", "age", "holder", "uncertain", "gone" },
	[LIST_USAGE] = { "cgroup", "cpu", "known", "since", "span", "time", "cycles", "throttled",
			 "throttles", "limit" },
	[LIST_HOT] = { "stack", "time", "in_lock", "lock" },
	[LIST_CPUS] = { "socket", "node", "online" },
	[LIST_HOLDERS] = { "lock", "holder", "stack", "cause", "time", "ticks", "state" },
	[LIST_TURNS] = { "lock", "count", "time" },
};

/* What the header of a version 1 recording would say. This must never change. */
#define QUOTE(...) #__VA_ARGS__
/* clang-format off */
static const char version_1_schema[] = QUOTE({
	"types": [["spinlock", "kernel"], ["rwlock:R", "kernel"], ["rwlock:W", "kernel"],
		  ["mutex", "kernel"], ["rwsem:R", "kernel"], ["rwsem:W", "kernel"],
		  ["semaphore", "kernel"], ["rt-mutex", "kernel"], ["rwlock-rt:R", "kernel"],
		  ["rwlock-rt:W", "kernel"], ["pcpu-sem:R", "kernel"], ["pcpu-sem:W", "kernel"],
		  ["unknown", "kernel"]],
	"flags": ["slept", "estimated", "uncertain", "at_least", "lock_unknown"],
	"fields": {
		"waits": ["key", "count", "sum", "time", "spin", "ago", "min", "max", "bins"],
		"keys": ["lock", "task", "cgroup", "stack", "user_stack", "holder", "holder_cgroup",
			 "holder_stack", "cpu", "type", "flags"],
		"open": ["key", "age", "holder", "uncertain"],
		"usage": ["cgroup", "cpu", "known", "since", "span", "time", "cycles", "throttled",
			  "throttles", "limit"],
		"hot": ["stack", "time", "in_lock"],
		"cpus": ["socket", "node", "online"]
	}
});
/* clang-format on */

/* Appends @value. If that fails, it releases both and returns NULL. */
static json_t *append(json_t *array, json_t *value)
{
	if (!json_array_append_new(array, value))
		return array;
	json_decref(array);
	return NULL;
}

static json_t *strings_to_json(const char *const *strings)
{
	json_t *array = json_array();

	while (*strings)
		array = append(array, json_string(*strings++));
	return array;
}

/* A header without the member means kernel locks alone, so this is NULL for them. */
static json_t *classes_to_json(class_set classes)
{
	json_t *names = classes == CLASS_BIT(CLASS_KERNEL) ? NULL : json_array();

	for_each_class(class, names ? classes : 0)
		json_array_append_new(names, json_string(wait_classes[class].name));
	return names;
}

json_t *schema_describe(class_set classes)
{
	json_t *types = json_array(), *states = json_array(), *fields = json_object();
	int failed = 0;

	for (enum wait_type type = 0; type < WAIT_TYPES; type++)
		types = append(types, json_pack("[ss]", wait_types[type].name,
						wait_classes[wait_types[type].class].name));
	for (enum holder_state state = 0; state < HOLDER_STATES; state++)
		states = append(states, json_string(holder_states[state].name));
	for (enum list_kind list = 0; list < LIST_KINDS; list++)
		failed |= json_object_set_new(fields, schema_list_names[list],
					      strings_to_json(list_fields[list]));
	if (failed)
		json_decref(fields);
	return json_pack("{so* so so so so}", "classes", classes_to_json(classes), "types", types,
			 "flags", strings_to_json(wait_flag_names), "holder_states", states,
			 "fields", failed ? NULL : fields);
}

/* Returns the index of @name, or else the index of the NULL that ends @strings. */
static size_t find_string(const char *const *strings, const char *name)
{
	size_t index = 0;

	while (strings[index] && strcmp(strings[index], name) != 0)
		index++;
	return index;
}

static const char *string_at(const json_t *array, size_t index)
{
	return json_string_value(json_array_get(array, index));
}

static int add_note(struct schema *schema, const char *what, const char *name, const char *outcome)
{
	char note[256];

	snprintf(note, sizeof(note), "The recording's %s '%.64s' needs a newer locktop, and %s.",
		 what, name, outcome);
	return note_list_update(&schema->notes, 0, note);
}

/* Version 1 cannot be extended, so anything unknown in it is damage. */
static int skip(struct schema *schema, const char *what, const char *name)
{
	if (schema->version == 1)
		return -EBADMSG;
	if (schema->notes.count < SKIP_NOTES_MAX)
		return add_note(schema, what, name, "was skipped");
	return note_list_update(&schema->notes, 0,
				"More of the recording may need a newer locktop.");
}

int schema_skip_line(struct schema *schema, json_t *line)
{
	const char *first_member = json_object_iter_key(json_object_iter(line));

	return first_member ? skip(schema, "kind of line", first_member) : -EBADMSG;
}

int schema_skip_members(struct schema *schema, json_t *object, const char *const *known)
{
	const char *name;
	json_t *value;
	int err = 0;

	/* Readers of version 1 have always ignored unknown members. */
	if (schema->version == 1)
		return 0;
	json_object_foreach(object, name, value)
	{
		if (!err && !known[find_string(known, name)])
			err = skip(schema, "member", name);
	}
	return err;
}

/* Whether a recording may lack a field, because it is older than that field. */
static bool is_optional(enum list_kind list, size_t field)
{
	return (list == LIST_KEYS && field < KEY_PARTS) ||
	       (list == LIST_OPEN && !strcmp(list_fields[list][field], "gone")) ||
	       (list == LIST_HOT && !strcmp(list_fields[list][field], "lock"));
}

static int map_fields(struct schema *schema, enum list_kind list, const json_t *names)
{
	struct field_map *map = &schema->fields[list];
	int err = 0;

	if (!names && list >= LIST_HOLDERS)
		return 0;
	map->recorded = json_array_size(names);
	while (list_fields[list][map->known])
		map->indexes[map->known++] = FIELD_ABSENT;
	for (size_t index = 0; !err && index < map->recorded; index++) {
		const char *name = string_at(names, index);
		size_t field = name ? find_string(list_fields[list], name) : 0;

		if (!name || (field < map->known && map->indexes[field] != FIELD_ABSENT))
			return -EBADMSG;
		if (field < map->known)
			map->indexes[field] = index;
		else
			err = skip(schema, "field", name);
	}
	for (size_t field = 0; field < map->known; field++)
		if (map->indexes[field] == FIELD_ABSENT && !is_optional(list, field))
			return -EBADMSG;
	/* The bins take up the rest of an item, so they must be its last field. */
	if (list == LIST_WAITS && map->indexes[map->known - 1] != map->recorded - 1)
		return -EBADMSG;
	return err;
}

int schema_read(struct schema *schema, json_t *header, json_int_t version)
{
	json_t *source = version == 1 ? json_loads(version_1_schema, 0, NULL) : json_incref(header);
	const json_t *fields = json_object_get(source, "fields");
	int err = source ? 0 : -ENOMEM;

	schema->version = version;
	schema->types = json_incref(json_object_get(source, "types"));
	schema->flags = json_incref(json_object_get(source, "flags"));
	schema->states = json_incref(json_object_get(source, "holder_states"));
	if (!err && (!json_is_array(schema->types) || !json_is_array(schema->flags)))
		err = -EBADMSG;
	for (enum list_kind list = 0; !err && list < LIST_KINDS; list++)
		err = map_fields(schema, list, json_object_get(fields, schema_list_names[list]));
	json_decref(source);
	return err;
}

/* Converts the name of a class. @class becomes WAIT_CLASSES if we do not know it. */
static int map_class(struct schema *schema, const char *name, enum wait_class *class)
{
	if (!name)
		return -EBADMSG;
	for (*class = 0; *class < WAIT_CLASSES; (*class)++)
		if (!strcmp(name, wait_classes[*class].name))
			return 0;
	return add_note(schema, "class", name, "its waits were skipped");
}

int schema_map_classes(struct schema *schema, const json_t *header, class_set *classes)
{
	const json_t *names = schema->version == 1 ? NULL : json_object_get(header, "classes");
	int err = !names || json_is_array(names) ? 0 : -EBADMSG;

	*classes = names ? 0 : CLASS_BIT(CLASS_KERNEL);
	for (size_t index = 0; !err && index < json_array_size(names); index++) {
		enum wait_class class;

		err = map_class(schema, string_at(names, index), &class);
		*classes |= err ? 0 : CLASS_BIT(class) & CLASS_SET_ALL;
	}
	return err;
}

int schema_map_type(struct schema *schema, size_t number, uint8_t *type)
{
	const json_t *recorded = json_array_get(schema->types, number);
	const char *name = string_at(recorded, 0);
	enum wait_class class;
	char outcome[64];
	int err = name ? map_class(schema, string_at(recorded, 1), &class) : -EBADMSG;

	*type = WAIT_TYPES;
	if (err || class == WAIT_CLASSES)
		return err;
	for (*type = 0; *type < WAIT_TYPES; (*type)++)
		if (wait_types[*type].class == class && !strcmp(name, wait_types[*type].name))
			return 0;
	/* A new type still belongs in the totals of its class. */
	*type = (uint8_t)wait_classes[class].other_type;
	snprintf(outcome, sizeof(outcome), "is shown as '%s'", wait_types[*type].name);
	return add_note(schema, "type", name, outcome);
}

int schema_map_flags(struct schema *schema, uint64_t recorded, uint8_t *flags)
{
	int err = 0;

	for (*flags = 0; !err && recorded; recorded &= recorded - 1) {
		const char *name = string_at(schema->flags, (size_t)__builtin_ctzll(recorded));
		size_t bit;

		if (!name)
			return -EBADMSG;
		bit = find_string(wait_flag_names, name);
		if (wait_flag_names[bit])
			*flags = (uint8_t)(*flags | 1U << bit);
		else
			err = skip(schema, "flag", name);
	}
	return err;
}

int schema_map_state(struct schema *schema, size_t number, enum holder_state *state)
{
	const char *name = string_at(schema->states, number);

	for (*state = 0; name && *state < HOLDER_STATES; (*state)++)
		if (!strcmp(name, holder_states[*state].name))
			return 0;
	return name ? skip(schema, "holder state", name) : -EBADMSG;
}

int schema_map_unseen(struct schema *schema, const json_t *names, unseen_set *unseen)
{
	int err = !names || json_is_array(names) ? 0 : -EBADMSG;

	*unseen = 0;
	for (size_t index = 0; !err && index < json_array_size(names); index++) {
		const char *name = string_at(names, index);
		enum unseen_kind kind = 0;

		if (!name)
			return -EBADMSG;
		while (kind < UNSEEN_KINDS && strcmp(name, unseen_kinds[kind].name) != 0)
			kind++;
		if (kind < UNSEEN_KINDS)
			*unseen |= UNSEEN_BIT(kind);
		else
			err = skip(schema, "kind of program", name);
	}
	return err;
}

int schema_map_name_kind(struct schema *schema, const char *name, enum name_kind *kind)
{
	*kind = (enum name_kind)find_string(schema_name_kinds, name);
	return *kind == NAME_KINDS ? skip(schema, "kind of name", name) : 0;
}

void schema_free(struct schema *schema)
{
	json_decref(schema->types);
	json_decref(schema->flags);
	json_decref(schema->states);
	note_list_free(&schema->notes);
}
