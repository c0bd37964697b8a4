// SPDX-License-Identifier: MIT
#include "model/programs/jit_map.h"
#include "tests/fuzz/input.h"

/* The file grows from its first half to the whole, and is then rewritten as its second half. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const size_t starts[] = { 0, 0, size / 2 }, ends[] = { size / 2, size, size };
	struct jit_map map = { 0 };

	for (size_t step = 0; step < ARRAY_SIZE(starts); step++) {
		jit_map_update(&map, input_file(bytes + starts[step], ends[step] - starts[step]));
		array_for_each(function, &map.functions) {
			uint64_t start;
			const char *name = jit_map_name(&map, function->start, &start);

			if (!name || strlen(name) > JIT_NAME_MAX || strchr(name, '\n'))
				abort();
		}
	}
	jit_map_free(&map);
	return 0;
}
