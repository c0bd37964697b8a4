/* SPDX-License-Identifier: MIT */
/*
 * The binaries that a helper process has read, shared by all processes that map them. The cache
 * owns them, and they last until binary_cache_trim(): keep an id for longer. A zeroed cache is
 * empty.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_BINARY_CACHE_H
#define LOCKTOP_MODEL_PROGRAMS_BINARY_CACHE_H

#include "model/base/array.h"
#include "model/base/clock.h"
#include "model/programs/binary.h"

#define BINARY_CACHE_COUNT_MAX 256
#define BINARY_CACHE_BYTES_MAX (192U << 20)
/* Most programs are read only once, to find that their sleeps are no waits for locks. */
#define BINARY_CACHE_LIFETIME (300 * SECOND)

struct cached_binary {
	uint64_t id; /* a hash of the file's device, inode and change time */
	uint64_t used_at;
	struct binary *binary; /* NULL if the file is not a binary */
};

struct binary_cache {
	ARRAY(struct cached_binary) entries;
	uint64_t used_at; /* the latest of the entries' */
};

/* Returns NULL if the file is not a binary. It sets *@id, to 0 if the file cannot be opened. */
struct binary *binary_cache_open(struct binary_cache *cache, const struct binary_location *location,
				 uint64_t *id);

/* Touches no file, and so works after the process has gone. Returns NULL once it was dropped. */
struct binary *binary_cache_find(struct binary_cache *cache, uint64_t id);

/*
 * Drops the binaries that are stale at the time @now, and the least recently used ones that exceed
 * the limits. Call it between requests.
 */
void binary_cache_trim(struct binary_cache *cache, uint64_t now);
void binary_cache_free(struct binary_cache *cache);

#endif
