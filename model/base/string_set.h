/* SPDX-License-Identifier: MIT */
/*
 * One copy of each string, for long strings that many items share. The set owns its strings, which
 * never move. A zeroed set is empty, and one thread uses it at a time.
 */
#ifndef LOCKTOP_MODEL_BASE_STRING_SET_H
#define LOCKTOP_MODEL_BASE_STRING_SET_H

#include "model/base/array.h"
#include "model/base/idmap.h"

struct string_set {
	ARRAY(char *) strings;
	struct idmap index;
};

/* Returns the set's copy of @text, which is added if it is new, or NULL without memory. */
const char *string_set_add(struct string_set *set, const char *text);

void string_set_free(struct string_set *set);

#endif
