// SPDX-License-Identifier: MIT
#include "model/data/note_list.h"

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>

int note_list_add(note_list *notes, const char *text)
{
	char *copy = array_reserve(notes, 1) ? NULL : strdup(text);

	if (!copy)
		return -ENOMEM;
	notes->items[notes->count++] = copy;
	return 0;
}

static bool same_but_for_numbers(const char *a, const char *b)
{
	while (*a && *b) {
		size_t a_length = strcspn(a, " "), b_length = strcspn(b, " ");
		bool numbers = isdigit((unsigned char)*a) && isdigit((unsigned char)*b);

		if (!numbers && (a_length != b_length || memcmp(a, b, a_length) != 0))
			return false;
		a += a_length + (a[a_length] == ' ');
		b += b_length + (b[b_length] == ' ');
	}
	return *a == *b;
}

int note_list_update(note_list *notes, size_t first, const char *text)
{
	size_t at = first;
	char *copy;

	while (at < notes->count && !same_but_for_numbers(notes->items[at], text))
		at++;
	if (at == first + RUN_NOTES_MAX)
		return 0;
	if (at == first + RUN_NOTES_MAX - 1)
		text = "Further notes were left out.";
	if (at == notes->count)
		return note_list_add(notes, text);
	copy = strdup(text);
	if (!copy)
		return -ENOMEM;
	free(notes->items[at]);
	notes->items[at] = copy;
	return 0;
}

int note_list_merge(note_list *into, size_t first, const note_list *from)
{
	int err = 0;

	array_for_each(note, from)
		err = err ?: note_list_update(into, first, *note);
	return err;
}

void note_list_free(note_list *notes)
{
	array_for_each(note, notes)
		free(*note);
	array_free(notes);
}
