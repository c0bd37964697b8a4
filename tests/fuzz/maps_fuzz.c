// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "model/programs/mappings.h"
#include "tests/fuzz/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	FILE *maps = fopen(input_file(bytes, size), "re");
	struct mappings seen = { 0 };

	mappings_read(&seen, maps);
	array_for_each(mapping, &seen.list)
		if (mappings_find(&seen, mapping->end - 1) != mapping)
			abort();
	mappings_free(&seen);
	fclose(maps);
	return 0;
}
