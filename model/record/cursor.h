/* SPDX-License-Identifier: MIT */
/*
 * Takes checked values out of a recording's JSON. Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_CURSOR_H
#define LOCKTOP_MODEL_RECORD_CURSOR_H

#include "model/record/schema.h"

/* Reads the integers of an item. One that is missing or out of range marks the item as bad. */
struct cursor {
	const json_t *item;
	const struct field_map *map; /* NULL for an array without fields */
	size_t taken;
	bool bad;
};

/* These take the next field, which is 0 if the recording lacks it. */
json_int_t cursor_take_in_range(struct cursor *cursor, json_int_t min, json_int_t max);
uint64_t cursor_take(struct cursor *cursor);

/* Returns @before for RECORD_SAME. */
uint64_t cursor_take_or_same(struct cursor *cursor, uint64_t before);

bool cursor_has_more(const struct cursor *cursor);

/* Reads a string or an array of bytes. The caller frees @text, even after a failure. */
int text_from_json(const json_t *value, size_t max_length, char **text);

#endif
