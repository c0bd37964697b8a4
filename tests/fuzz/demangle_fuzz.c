// SPDX-License-Identifier: MIT
/*
 * The name of a program's symbol.
 */
#include <stdlib.h>
#include <string.h>

#include "model/programs/demangle.h"
#include "tests/fuzz/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	char *symbol = input_text(bytes, size), name[DEMANGLED_BYTES];

	if (strnlen(demangle(symbol, name), sizeof(name)) == sizeof(name) ||
	    strnlen(demangle_with_parameters(symbol, name), sizeof(name)) == sizeof(name))
		abort();
	free(symbol);
	return 0;
}
