// SPDX-License-Identifier: MIT
/*
 * A command line, with a word on each line.
 */
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/input.h"
#include "tui/cli/command_line.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	char *text = input_text(bytes, size), *rest = text, *words[32] = { "locktop" };
	struct error error = { 0 };
	struct options options;
	int count = 1;

	while (count + 1 < (int)ARRAY_SIZE(words) && (words[count] = strsep(&rest, "\n")))
		count++;
	if (command_line_parse(&options, count, words, &error) ?
		    !*error.text :
		    options.delay < DELAY_MIN || options.delay > DELAY_MAX || !options.view_count ||
			    (options.duration &&
			     (options.duration < DURATION_MIN || options.duration > DURATION_MAX)))
		abort();
	options_free(&options);
	free(text);
	return 0;
}
