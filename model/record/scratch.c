// SPDX-License-Identifier: MIT
#include "model/record/scratch.h"

#include <jansson.h>
#include <stdint.h>
#include <sys/param.h>

#include "model/record/format.h"

#define BLOCK_BYTES (4 * MEBIBYTE)

static _Thread_local struct scratch *current;

static void *add_block(struct scratch *scratch, size_t size)
{
	char *block = array_reserve(&scratch->blocks, 1) ? NULL : malloc(MAX(size, BLOCK_BYTES));

	if (block) {
		scratch->blocks.items[scratch->blocks.count++] = block;
		scratch->used = size;
	}
	scratch->exhausted |= !block;
	return block;
}

static void *take(size_t size)
{
	struct scratch *scratch = current;

	if (!scratch)
		return malloc(size);
	/* Nothing in a value is wider than a double or a pointer. */
	size = roundup(size, sizeof(uint64_t));
	if (!scratch->blocks.count || scratch->used + size > BLOCK_BYTES)
		return add_block(scratch, size);
	scratch->used += size;
	return scratch->blocks.items[scratch->blocks.count - 1] + scratch->used - size;
}

static void give_back(void *memory)
{
	if (!current)
		free(memory);
}

void scratch_install(void)
{
	json_set_alloc_funcs(take, give_back);
}

void scratch_enter(struct scratch *scratch)
{
	current = scratch;
}

void scratch_leave(void)
{
	current = NULL;
}

void scratch_clear(struct scratch *scratch)
{
	while (scratch->blocks.count > 1)
		free(scratch->blocks.items[--scratch->blocks.count]);
	scratch->used = 0;
}

void scratch_free(struct scratch *scratch)
{
	array_for_each(block, &scratch->blocks)
		free(*block);
	array_free(&scratch->blocks);
}
