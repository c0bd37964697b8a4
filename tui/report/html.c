// SPDX-License-Identifier: MIT
#include "tui/report/html.h"

#include "tui/format/stacks.h"

void html_text(FILE *out, const char *text)
{
	char clean[TEXT_MAX];

	text_clean_utf8(clean, sizeof(clean), text);
	for (const char *at = clean; *at; at++) {
		if (strchr("<>&\"'", *at))
			fprintf(out, "&#%d;", *at);
		else
			fputc(*at, out);
	}
}

void html_frames(FILE *out, const char *frames, const char *user_frames)
{
	struct frame_walk walk = { frames, user_frames };
	char frame[TEXT_MAX];

	fputs("<pre>", out);
	while (stacks_next_frame(&walk, frame, sizeof(frame))) {
		html_text(out, frame);
		fputc('\n', out);
	}
	fputs("</pre>", out);
}
