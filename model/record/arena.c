// SPDX-License-Identifier: MIT
#include "model/record/arena.h"

#include <jansson.h>
#include <stdint.h>
#include <sys/param.h>

#include "model/record/format.h"

#define BLOCK_BYTES (4 * MEBIBYTE)

static _Thread_local struct arena *thread_arena;

static void *add_block(struct arena *arena, size_t size)
{
	char *block = array_reserve(&arena->blocks, 1) ? NULL : malloc(MAX(size, BLOCK_BYTES));

	if (block) {
		arena->blocks.items[arena->blocks.count++] = block;
		arena->used = size;
	}
	arena->exhausted |= !block;
	return block;
}

static void *allocate(size_t size)
{
	struct arena *arena = thread_arena;

	if (!arena)
		return malloc(size);
	/* JSON values need no stricter alignment than a double or a pointer. */
	size = roundup(size, sizeof(uint64_t));
	if (!arena->blocks.count || arena->used + size > BLOCK_BYTES)
		return add_block(arena, size);
	arena->used += size;
	return arena->blocks.items[arena->blocks.count - 1] + arena->used - size;
}

static void release(void *memory)
{
	if (!thread_arena)
		free(memory);
}

void arena_install(void)
{
	json_set_alloc_funcs(allocate, release);
}

void arena_enter(struct arena *arena)
{
	thread_arena = arena;
}

void arena_leave(void)
{
	thread_arena = NULL;
}

void arena_clear(struct arena *arena)
{
	while (arena->blocks.count > 1)
		free(arena->blocks.items[--arena->blocks.count]);
	arena->used = 0;
}

void arena_free(struct arena *arena)
{
	array_for_each(block, &arena->blocks)
		free(*block);
	array_free(&arena->blocks);
}
