// SPDX-License-Identifier: MIT
#include "tui/report/html.h"

void html_text(FILE *out, const char *before, const char *text, const char *after)
{
	char clean[TEXT_MAX];

	text_clean_utf8(clean, sizeof(clean), text);
	fputs(before, out);
	for (const char *at = clean; *at; at++) {
		if (strchr("<>&\"'", *at))
			fprintf(out, "&#%d;", *at);
		else
			fputc(*at, out);
	}
	fputs(after, out);
}

void html_frames(FILE *out, struct frame_walk walk)
{
	char frame[TEXT_MAX];

	fputs("<pre>", out);
	while (stacks_next_frame(&walk, frame, sizeof(frame)))
		html_text(out, "", frame, "\n");
	fputs("</pre>", out);
}

void html_id(FILE *out, enum wait_class class, const char *name)
{
	if (class != CLASS_KERNEL)
		fprintf(out, "%s-", wait_classes[class].name);
	fputs(name, out);
}
