/* SPDX-License-Identifier: MIT */
/*
 * A schema is the part of a recording's header that names its wait types, its flags and the fields
 * of its lists. The writer describes its own tables. The reader matches the names against its
 * tables, and keeps a note about each one that it does not know. Private to model/record/.
 *
 * Functions that return an int fail with -ENOMEM, or with -EBADMSG for malformed input.
 */
#ifndef LOCKTOP_MODEL_RECORD_SCHEMA_H
#define LOCKTOP_MODEL_RECORD_SCHEMA_H

#include <jansson.h>

#include "model/data/holder_state.h"
#include "model/data/name.h"
#include "model/data/note_list.h"
#include "model/data/unseen.h"

/* A list of strings that ends with NULL. */
#define STRINGS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* The kinds of line that hold a list of items. An item is an array with a value for each field. */
enum list_kind {
	LIST_WAITS,
	LIST_KEYS,
	LIST_OPEN,
	LIST_USAGE,
	LIST_HOT,
	LIST_CPUS,
	LIST_HOLDERS, /* this list and those after it may be absent from a header */
	LIST_TURNS,
	LIST_KINDS
};

extern const char *const schema_list_names[LIST_KINDS];
extern const char *const schema_name_kinds[NAME_KINDS + 1];

#define KNOWN_FIELDS_MAX 16
#define FIELD_ABSENT SIZE_MAX

/* The index in the recording's items of each field that we know, in our own order of fields. */
struct field_map {
	size_t indexes[KNOWN_FIELDS_MAX];
	size_t known,
		recorded; /* how many fields we know, and how many the recording has, if any */
};

struct schema {
	json_int_t version;
	json_t *types, *flags, *states;
	struct field_map fields[LIST_KINDS];
	note_list notes; /* about what was skipped so far */
};

/* Returns a new object with the header's members for our schema and @classes, or NULL. */
json_t *schema_describe(class_set classes);

/* Fills a zeroed @schema from @header. Version 1 has a built-in schema instead. */
int schema_read(struct schema *schema, json_t *header, json_int_t version);

/* Sets @classes to those that were traced, according to @header. */
int schema_map_classes(struct schema *schema, const json_t *header, class_set *classes);

/* Converts a type's number in the recording. @type becomes WAIT_TYPES if its waits are skipped. */
int schema_map_type(struct schema *schema, size_t number, uint8_t *type);
int schema_map_flags(struct schema *schema, uint64_t recorded, uint8_t *flags);

/* Converts a state's number in the recording. @state becomes HOLDER_STATES if we do not know it. */
int schema_map_state(struct schema *schema, size_t number, enum holder_state *state);

/* Converts a list of kinds of program, which may be NULL. */
int schema_map_unseen(struct schema *schema, const json_t *names, unseen_set *unseen);

/* Converts the name of a kind. @kind becomes NAME_KINDS if we do not know it. */
int schema_map_name_kind(struct schema *schema, const char *name, enum name_kind *kind);

/* These note a line of an unknown kind, and the members of @object that are not in @known. */
int schema_skip_line(struct schema *schema, json_t *line);
int schema_skip_members(struct schema *schema, json_t *object, const char *const *known);

void schema_free(struct schema *schema);

#endif
