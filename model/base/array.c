// SPDX-License-Identifier: MIT
#include "model/base/array.h"

#include <errno.h>
#include <malloc.h>
#include <sys/param.h>

/* Smaller arrays are reallocated for every screen, and page faults would slow that down. */
#define LARGE_BYTES (9 << 19) /* 4.5 MiB */

void array_map_large(void)
{
	mallopt(M_MMAP_THRESHOLD, LARGE_BYTES);
	mallopt(M_TRIM_THRESHOLD, 4 * LARGE_BYTES);
}

int array_grow(void *items, size_t *capacity, size_t least, size_t item_size)
{
	size_t wanted = MAX(*capacity + *capacity / 2 + 8, least);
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

/* Copy the array. Shrinking it in place would leave a hole just too small for the next one. */
void array_move(void *items, size_t *capacity, size_t count, size_t item_size)
{
	void *old, *fresh;

	if (count + 1 >= *capacity - *capacity / 4)
		return;
	fresh = malloc((count + 1) * item_size);
	if (!fresh)
		return;
	memcpy(&old, items, sizeof(old));
	memcpy(fresh, old, count * item_size);
	free(old);
	memcpy(items, &fresh, sizeof(fresh));
	*capacity = count + 1;
}
