// SPDX-License-Identifier: MIT
#include "model/programs/mappings.h"

#include <inttypes.h>
#include <sys/sysmacros.h>

#include "model/base/str.h"

#define DELETED " (deleted)"

/* The path of @mapping points into @line. */
static bool parse_line(char *line, struct space_mapping *mapping)
{
	unsigned int major, minor;
	char access[5] = "";
	int path = 0;

	line[strcspn(line, "\n")] = '\0';
	/* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers */
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
		   &mapping->start, &mapping->end, access, &mapping->offset, &major, &minor,
		   &mapping->inode, &path) != 7)
		return false;
	mapping->device = makedev(major, minor);
	mapping->writable = access[1] == 'w';
	mapping->executable = access[2] == 'x';
	mapping->shared = access[3] == 's';
	mapping->path = line + path;
	if (str_has_suffix(mapping->path, DELETED))
		mapping->path[strlen(mapping->path) - strlen(DELETED)] = '\0';
	return mapping->start < mapping->end;
}

void mappings_read(struct mappings *mappings, FILE *maps)
{
	uint64_t end = 0;
	char *line = NULL;
	size_t size;

	while (mappings->bytes < MAPPINGS_BYTES_MAX && getline(&line, &size, maps) > 0 &&
	       !array_reserve(&mappings->list, 1)) {
		struct space_mapping mapping;

		/* Lines overlap if the process changes its mappings between two reads. */
		if (!parse_line(line, &mapping) || mapping.start < end)
			continue;
		mapping.path = strdup(mapping.path);
		if (!mapping.path)
			break;
		end = mapping.end;
		mappings->list.items[mappings->list.count++] = mapping;
		mappings->bytes += sizeof(mapping) + strlen(mapping.path);
	}
	free(line);
}

void mappings_free(struct mappings *mappings)
{
	array_for_each(mapping, &mappings->list)
		free(mapping->path);
	array_free(&mappings->list);
	mappings->bytes = 0;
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
