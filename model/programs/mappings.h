/* SPDX-License-Identifier: MIT */
/*
 * The mappings of a process, as /proc/PID/maps lists them. A zeroed list is empty, and a list owns
 * its paths.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_MAPPINGS_H
#define LOCKTOP_MODEL_PROGRAMS_MAPPINGS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "model/base/array.h"

/* Mappings that lie beyond this many bytes of text are left out. */
#define MAPPINGS_TEXT_MAX ((size_t)32 << 20)

struct space_mapping {
	uint64_t start, end, offset;
	uint64_t device, inode; /* the inode is 0 for private anonymous memory */
	bool writable, executable, shared;
	char *path; /* without " (deleted)"; or a label such as "[heap]"; or "" */
};

struct mappings {
	ARRAY(struct space_mapping) list; /* in the order of their addresses, without overlaps */
	ARRAY(char) text;		  /* which the paths point into */
};

/* Fills an empty list. */
void mappings_read(struct mappings *mappings, FILE *maps);
void mappings_free(struct mappings *mappings);

static inline size_t mappings_bytes(const struct mappings *mappings)
{
	return mappings->list.capacity * sizeof(struct space_mapping) + mappings->text.capacity;
}

/* Returns the mapping that covers @address, or NULL. */
const struct space_mapping *mappings_find(const struct mappings *mappings, uint64_t address);

static inline bool mapping_has_file(const struct space_mapping *mapping)
{
	return mapping->path[0] == '/';
}

/* Whether @mapping is the code of a program or a library. */
static inline bool mapping_is_file_code(const struct space_mapping *mapping)
{
	return mapping->executable && mapping_has_file(mapping);
}

/* The subvolumes of btrfs share a device and repeat inode numbers, so the path counts too. */
static inline bool mappings_share_file(const struct space_mapping *one,
				       const struct space_mapping *other)
{
	return one->inode == other->inode && one->device == other->device &&
	       !strcmp(one->path, other->path);
}

#endif
