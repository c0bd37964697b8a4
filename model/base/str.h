/* SPDX-License-Identifier: MIT */
/*
 * Tests for the prefixes and suffixes of strings. Any thread may call them.
 */
#ifndef LOCKTOP_MODEL_BASE_STR_H
#define LOCKTOP_MODEL_BASE_STR_H

#include <stdbool.h>
#include <string.h>

/* Returns the rest of @text after @prefix, or NULL if @text does not start with @prefix. */
static inline const char *str_after_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static inline bool str_has_prefix(const char *text, const char *prefix)
{
	return str_after_prefix(text, prefix);
}

static inline bool str_has_suffix(const char *text, const char *suffix)
{
	size_t length = strlen(text);

	return length >= strlen(suffix) && !strcmp(text + length - strlen(suffix), suffix);
}

/* Whether @byte is one of those after the first in a character of UTF-8. */
static inline bool str_continues_character(char byte)
{
	return ((unsigned char)byte & 0xc0) == 0x80;
}

#endif
