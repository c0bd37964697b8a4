// SPDX-License-Identifier: MIT
#include "model/record/cursor.h"

#include <errno.h>

#include "model/record/format.h"

/* The index of the next field. Once all are taken, it continues after the last recorded field. */
static size_t next_index(const struct cursor *cursor)
{
	const struct field_map *map = cursor->map;

	if (!map)
		return cursor->taken;
	return cursor->taken < map->known ? map->indexes[cursor->taken] :
					    map->recorded + cursor->taken - map->known;
}

json_int_t cursor_take_in_range(struct cursor *cursor, json_int_t min, json_int_t max)
{
	size_t index = next_index(cursor);
	const json_t *value = json_array_get(cursor->item, index);
	json_int_t number = json_integer_value(value);

	cursor->taken++;
	if (index == FIELD_ABSENT)
		return 0;
	if (json_is_integer(value) && number >= min && number <= max)
		return number;
	cursor->bad = true;
	return min > 0 ? min : 0;
}

uint64_t cursor_take(struct cursor *cursor)
{
	return (uint64_t)cursor_take_in_range(cursor, 0, INT64_MAX);
}

uint64_t cursor_take_or_same(struct cursor *cursor, uint64_t before)
{
	json_int_t number = cursor_take_in_range(cursor, RECORD_SAME, INT64_MAX);

	return number == RECORD_SAME ? before : (uint64_t)number;
}

bool cursor_has_more(const struct cursor *cursor)
{
	return !cursor->bad && next_index(cursor) < json_array_size(cursor->item);
}

int text_from_json(const json_t *value, size_t max_length, char **text)
{
	size_t length = json_is_array(value) ? json_array_size(value) : json_string_length(value);
	struct cursor bytes = { .item = value };

	if (!value || json_is_null(value))
		return 0;
	if (!json_is_array(value) && !json_is_string(value))
		return -EBADMSG;
	if (length > max_length)
		return -EFBIG;
	*text = json_is_string(value) ? strdup(json_string_value(value)) : calloc(length + 1, 1);
	if (!*text)
		return -ENOMEM;
	for (char *next = *text; cursor_has_more(&bytes); next++)
		*next = (char)cursor_take_in_range(&bytes, 1, UINT8_MAX);
	return bytes.bad ? -EBADMSG : 0;
}
