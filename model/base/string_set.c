// SPDX-License-Identifier: MIT
#include "model/base/string_set.h"

#include <string.h>

#include "model/base/hash.h"

const char *string_set_add(struct string_set *set, const char *text)
{
	uint64_t hash = hash_text(text, strlen(text));
	uint32_t at = idmap_get(&set->index, hash);
	char *copy;

	if (at != IDMAP_NONE)
		return set->strings.items[at];
	if (array_reserve(&set->strings, 1) || idmap_reserve(&set->index, set->strings.count + 1) ||
	    !(copy = strdup(text)))
		return NULL;
	idmap_intern(&set->index, hash, set->strings.count);
	set->strings.items[set->strings.count++] = copy;
	return copy;
}

void string_set_free(struct string_set *set)
{
	array_for_each(string, &set->strings)
		free(*string);
	array_free(&set->strings);
	idmap_free(&set->index);
}
