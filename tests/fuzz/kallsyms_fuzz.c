// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "model/symbols/frames.h"
#include "tests/fuzz/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct symbols *symbols;
	struct symbol found;
	struct error error;
	uint64_t frames[16];

	if (symbols_open(&symbols, input_file(bytes, size), NULL, NULL, &error))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(frames); i++) {
		frames[i] = 0xffffffff81000001 + i * 0x80;
		if (symbols_data(symbols, frames[i], &found) && found.offset >= found.size)
			abort();
	}
	free(frames_describe(symbols, frames, ARRAY_SIZE(frames), FRAMES_OF_HOOK, 8));
	symbols_free(symbols);
	return 0;
}
