// SPDX-License-Identifier: MIT
#include "model/array.h"

#include <errno.h>
#include <malloc.h>

/* Smaller arrays come and go with every screen, and fresh pages would slow that down. */
#define LARGE_BYTES (9 << 19)

void array_map_large(void)
{
	mallopt(M_MMAP_THRESHOLD, LARGE_BYTES);
	mallopt(M_TRIM_THRESHOLD, 4 * LARGE_BYTES);
}

int array_resize(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
	void *memory;

	/* @items points to a typed pointer, which may not be accessed as a void pointer. */
	memcpy(&memory, items, sizeof(memory));
	memory = reallocarray(memory, wanted, item_size);
	if (!memory)
		return -ENOMEM;
	memcpy(items, &memory, sizeof(memory));
	*capacity = wanted;
	return 0;
}

int array_grow(void *items, size_t *capacity, size_t least, size_t item_size)
{
	size_t grown = *capacity + *capacity / 2 + 8;

	return array_resize(items, capacity, grown > least ? grown : least, item_size);
}
