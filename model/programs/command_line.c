// SPDX-License-Identifier: MIT
#include "model/programs/command_line.h"

#include <string.h>
#include <unistd.h>

#include "model/base/str.h"
#include "model/programs/process.h"

#define CUT_MARK "..."
#define UTF8_BYTES_MAX 4

int command_line_join(const char *arguments, size_t size, char text[NAME_COMMAND_MAX])
{
	bool is_cut;

	/* A program that has set its own title pads it. */
	while (size && (!arguments[size - 1] || arguments[size - 1] == ' '))
		size--;
	is_cut = size >= NAME_COMMAND_MAX;
	if (is_cut) {
		size = NAME_COMMAND_MAX - sizeof(CUT_MARK);
		for (int back = 1;
		     back < UTF8_BYTES_MAX && str_continues_character(arguments[size]); back++)
			size--;
	}
	for (size_t at = 0; at < size; at++)
		text[at] = (char)(arguments[at] ?: ' ');
	return (int)(stpcpy(text + size, is_cut ? CUT_MARK : "") - text);
}

int command_line_read(uint32_t pid, char text[NAME_COMMAND_MAX])
{
	int fd = process_open_file(pid, "cmdline");
	char arguments[2 * NAME_COMMAND_MAX];
	ssize_t size;

	if (fd < 0)
		return fd;
	size = read(fd, arguments, sizeof(arguments));
	close(fd);
	return command_line_join(arguments, size > 0 ? (size_t)size : 0, text);
}
