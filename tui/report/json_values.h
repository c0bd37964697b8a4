/* SPDX-License-Identifier: MIT */
/*
 * Makes the values of JSON reports. The caller owns each one, which is NULL without memory.
 */
#ifndef LOCKTOP_TUI_REPORT_JSON_VALUES_H
#define LOCKTOP_TUI_REPORT_JSON_VALUES_H

#include <jansson.h>

#include "tui/format/text.h"

#define FIELD_PATH_DEPTH 3

/* The names of the members that lead to a value. Those that it does not need are NULL. */
struct field_path {
	const char *names[FIELD_PATH_DEPTH];
	bool is_rate; /* a fraction is not a share, and needs all its decimals */
};

/* Text is cleaned and not only escaped, since `jq -r` prints a string as it is. */
static inline json_t *text_of(const char *text)
{
	char clean[TEXT_MAX];

	if (!text)
		return json_null();
	text_clean_utf8(clean, sizeof(clean), text);
	return json_string(clean);
}

static inline json_t *number_of(uint64_t number)
{
	return json_integer(number > INT64_MAX ? INT64_MAX : (json_int_t)number);
}

static inline json_t *id_of(uint32_t id)
{
	return id ? json_integer(id) : json_null();
}

/* Returns @object with one more member, or frees it and returns NULL. */
static inline json_t *object_with(json_t *object, const char *name, json_t *value)
{
	if (!json_object_set_new(object, name, value))
		return object;
	json_decref(object);
	return NULL;
}

#endif
