// SPDX-License-Identifier: MIT
#include "model/programs/mappings.h"

#include <sys/sysmacros.h>

#include "model/base/str.h"

#define DELETED " (deleted)"
#define READ_BYTES 16384

/* Takes a number and the one character after it from the start of *@text. */
static uint64_t take_number(char **text, int base)
{
	uint64_t number = strtoull(*text, text, base);

	*text += **text != '\0';
	return number;
}

/* The path of @mapping points into @line. This runs for each request, and sscanf() is too slow. */
static bool parse_line(char *line, struct space_mapping *mapping)
{
	const char *access;
	unsigned int major;

	mapping->start = take_number(&line, 16);
	mapping->end = take_number(&line, 16);
	access = strsep(&line, " ");
	if (!line || strlen(access) != strlen("rwxp"))
		return false;
	mapping->writable = access[1] == 'w';
	mapping->executable = access[2] == 'x';
	mapping->shared = access[3] == 's';
	mapping->offset = take_number(&line, 16);
	major = (unsigned int)take_number(&line, 16);
	mapping->device = makedev(major, (unsigned int)take_number(&line, 16));
	mapping->inode = take_number(&line, 10);
	mapping->path = line + strspn(line, " ");
	if (str_has_suffix(mapping->path, DELETED))
		mapping->path[strlen(mapping->path) - strlen(DELETED)] = '\0';
	return mapping->start < mapping->end;
}

void mappings_read(struct mappings *mappings, FILE *maps)
{
	typeof(mappings->text) *text = &mappings->text;
	uint64_t end = 0;
	char *rest;

	while (text->count < MAPPINGS_TEXT_MAX && !feof(maps) && !ferror(maps) &&
	       !array_reserve(text, READ_BYTES))
		text->count += fread(text->items + text->count, 1, READ_BYTES, maps);
	if (array_push(text, '\0'))
		return;
	array_shrink(text);
	/* What follows the last newline was cut short. */
	rest = text->items;
	for (char *line = strsep(&rest, "\n"); rest; line = strsep(&rest, "\n")) {
		struct space_mapping mapping;

		/* Lines overlap if the process changes its mappings between two reads. */
		if (parse_line(line, &mapping) && mapping.start >= end &&
		    !array_push(&mappings->list, mapping))
			end = mapping.end;
	}
}

void mappings_free(struct mappings *mappings)
{
	array_free(&mappings->list);
	array_free(&mappings->text);
}

static int compare_address(const void *key, const void *item)
{
	const struct space_mapping *mapping = item;
	const uint64_t *address = key;

	return *address < mapping->start ? -1 : *address >= mapping->end;
}

const struct space_mapping *mappings_find(const struct mappings *mappings, uint64_t address)
{
	if (!mappings->list.count)
		return NULL;
	return bsearch(&address, mappings->list.items, mappings->list.count,
		       sizeof(*mappings->list.items), compare_address);
}
