// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "model/symbols/user_symbols.h"
#include "tests/fuzz/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	FILE *maps = fopen(input_file(bytes, size), "re");
	struct programs_seen seen = { 0 };

	programs_read_mappings(&seen, maps);
	programs_free(&seen);
	fclose(maps);
	return 0;
}
