// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "model/symbols/user_symbols.h"
#include "tests/fuzz/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	FILE *maps = fopen(input_file(bytes, size), "re");
	struct user_symbols seen = { 0 };

	user_symbols_read_mappings(&seen, maps);
	user_symbols_free(&seen);
	fclose(maps);
	return 0;
}
