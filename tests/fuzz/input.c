// SPDX-License-Identifier: MIT
#include "tests/fuzz/input.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const char *input_file(const uint8_t *bytes, size_t size)
{
	static char path[32];
	static int file;

	if (!*path) {
		file = memfd_create("input", 0);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
	}
	if (ftruncate(file, 0) || pwrite(file, bytes, size, 0) != (ssize_t)size)
		abort();
	return path;
}

char *input_text(const uint8_t *bytes, size_t size)
{
	char *text = calloc(size + 1, 1);

	if (!text)
		abort();
	return memcpy(text, bytes, size);
}
