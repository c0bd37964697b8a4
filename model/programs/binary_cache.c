// SPDX-License-Identifier: MIT
#include "model/programs/binary_cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/base/hash.h"

static struct cached_binary *use(struct binary_cache *cache, uint64_t id)
{
	array_for_each(entry, &cache->entries)
		if (entry->id == id) {
			entry->last_use = ++cache->uses;
			return entry;
		}
	return NULL;
}

static uint64_t id_of(const struct stat *status)
{
	return hash_add(
		hash_pair(status->st_dev, status->st_ino),
		hash_pair((uint64_t)status->st_ctim.tv_sec, (uint64_t)status->st_ctim.tv_nsec));
}

/* The descriptor keeps the file that was identified within reach, even if its process exits. */
static struct binary *add(struct binary_cache *cache, struct binary_location location, int fd,
			  uint64_t id)
{
	struct cached_binary entry = { .id = id, .last_use = ++cache->uses };
	char link[32];

	if (array_reserve(&cache->entries, 1))
		return NULL;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	location.path = link;
	entry.binary = binary_open(&location);
	cache->entries.items[cache->entries.count++] = entry;
	return entry.binary;
}

struct binary *binary_cache_open(struct binary_cache *cache, const struct binary_location *location,
				 uint64_t *id)
{
	int fd = open(location->path, O_PATH | O_CLOEXEC);
	struct binary *binary = NULL;
	struct stat status;

	*id = 0;
	if (fd < 0)
		return NULL;
	if (!fstat(fd, &status)) {
		const struct cached_binary *known;

		*id = id_of(&status);
		known = use(cache, *id);
		binary = known ? known->binary : add(cache, *location, fd, *id);
	}
	close(fd);
	return binary;
}

struct binary *binary_cache_find(struct binary_cache *cache, uint64_t id)
{
	const struct cached_binary *known = use(cache, id);

	return known ? known->binary : NULL;
}

static size_t bytes_of(const struct cached_binary *entry)
{
	return entry->binary ? binary_bytes(entry->binary) : 0;
}

void binary_cache_trim(struct binary_cache *cache)
{
	size_t bytes = 0;

	array_for_each(entry, &cache->entries)
		bytes += bytes_of(entry);
	while (cache->entries.count > BINARY_CACHE_COUNT_MAX ||
	       (cache->entries.count > 1 && bytes > BINARY_CACHE_BYTES_MAX)) {
		struct cached_binary *oldest = cache->entries.items;

		array_for_each(entry, &cache->entries)
			if (entry->last_use < oldest->last_use)
				oldest = entry;
		bytes -= bytes_of(oldest);
		binary_close(oldest->binary);
		*oldest = cache->entries.items[--cache->entries.count];
	}
}

void binary_cache_free(struct binary_cache *cache)
{
	array_for_each(entry, &cache->entries)
		binary_close(entry->binary);
	array_free(&cache->entries);
}
