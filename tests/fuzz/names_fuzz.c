// SPDX-License-Identifier: MIT
/*
 * A name from the machine, as a cgroup's path, a stack and text for a terminal.
 */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "model/cgroup/label.h"
#include "tests/fuzz/input.h"
#include "tui/format/text.h"

static void check_inert(const char *text)
{
	char clean[TEXT_MAX];
	int width = text_clean(clean, sizeof(clean), text);

	for (const char *at = clean; *at; at++)
		if ((unsigned char)*at < ' ' || *at == 0x7f)
			abort();
	if (width != text_width(clean) || mbstowcs(NULL, clean, 0) == (size_t)-1 ||
	    text_wrap(clean, width / 2) > strlen(clean))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	char *text = input_text(bytes, size), label[TEXT_MAX], small[12];

	setlocale(LC_CTYPE, size % 2 ? "C" : "C.UTF-8");
	check_inert(text);
	cgroup_label(small, sizeof(small), text);
	cgroup_label(label, sizeof(label), text);
	check_inert(label);
	for (const char *rest = text; rest;) {
		rest = text_next_frame(label, sizeof(label), rest);
		text_drop_offset(label, false);
	}
	free(text);
	return 0;
}
