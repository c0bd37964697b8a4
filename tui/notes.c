// SPDX-License-Identifier: MIT
#include "tui/notes.h"

#include <stdio.h>

#include "tui/text.h"

static void add(struct notes *notes, uint64_t waits, const char *fate)
{
	char count[FIGURE_MAX];

	if (waits)
		snprintf(notes->texts[notes->count++], sizeof(*notes->texts), "%s %s %s",
			 text_count(count, waits), waits == 1 ? "wait was" : "waits were", fate);
}

void notes_find(struct notes *notes, const struct selection *selection)
{
	const struct losses *lost = &selection->lost;

	notes->count = 0;
	add(notes, lost->detail, "folded into (other); a larger -M or a narrower scope helps.");
	add(notes, lost->waits,
	    "missed: within our own hook, for lack of a slot, or with no end event.");
	add(notes, lost->stacks,
	    "counted in (no stack) for lack of room; a smaller --max-stack helps.");
}
