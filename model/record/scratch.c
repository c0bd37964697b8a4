// SPDX-License-Identifier: MIT
#include "model/record/scratch.h"

#include <jansson.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

static _Thread_local struct scratch *current;

static void *take(size_t size)
{
	void *memory;

	if (!current || size >= sizeof(current->bytes) - current->used)
		return malloc(size);
	memory = current->bytes + current->used;
	current->used += roundup(size, _Alignof(max_align_t));
	return memory;
}

static void give_back(void *memory)
{
	if (!current || (uintptr_t)memory - (uintptr_t)current->bytes >= sizeof(current->bytes))
		free(memory);
}

void scratch_install(void)
{
	json_set_alloc_funcs(take, give_back);
}

void scratch_enter(struct scratch *scratch)
{
	current = scratch;
	current->used = 0;
}

void scratch_leave(void)
{
	current = NULL;
}
