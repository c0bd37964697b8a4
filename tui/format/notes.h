/* SPDX-License-Identifier: MIT */
/*
 * Sentences on what a selection lacks and on the cure, for the screen and for every report.
 */
#ifndef LOCKTOP_TUI_FORMAT_NOTES_H
#define LOCKTOP_TUI_FORMAT_NOTES_H

#include "model/query/selection.h"

#define NOTES_MAX 7

struct notes {
	char texts[NOTES_MAX][192];
	size_t count;
};

void notes_find(struct notes *notes, const struct selection *selection);

/* Just the note on waits that may belong to the selection but lack the detail to tell, if any. */
void notes_find_undecided(struct notes *notes, const struct selection *selection);

#endif
