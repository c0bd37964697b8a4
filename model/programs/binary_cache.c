// SPDX-License-Identifier: MIT
#include "model/programs/binary_cache.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/base/hash.h"

/* No two uses get the same time, however coarse the clock is. */
static uint64_t time_of_use(struct binary_cache *cache)
{
	uint64_t now = clock_now();

	return cache->used_at = MAX(now, cache->used_at + 1);
}

static struct cached_binary *use(struct binary_cache *cache, uint64_t id)
{
	array_for_each(entry, &cache->entries)
		if (entry->id == id) {
			entry->used_at = time_of_use(cache);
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
	struct cached_binary entry = { .id = id, .used_at = time_of_use(cache) };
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

void binary_cache_trim(struct binary_cache *cache, uint64_t now)
{
	size_t bytes = 0, count = cache->entries.count;

	array_for_each(entry, &cache->entries)
		bytes += bytes_of(entry);
	while (cache->entries.count > 1) {
		struct cached_binary *oldest = cache->entries.items;

		array_for_each(entry, &cache->entries)
			if (entry->used_at < oldest->used_at)
				oldest = entry;
		if (cache->entries.count <= BINARY_CACHE_COUNT_MAX &&
		    bytes <= BINARY_CACHE_BYTES_MAX &&
		    oldest->used_at + BINARY_CACHE_LIFETIME > now)
			break;
		bytes -= bytes_of(oldest);
		binary_close(oldest->binary);
		*oldest = cache->entries.items[--cache->entries.count];
	}
	if (cache->entries.count < count)
		malloc_trim(0);
}

void binary_cache_free(struct binary_cache *cache)
{
	array_for_each(entry, &cache->entries)
		binary_close(entry->binary);
	array_free(&cache->entries);
}
