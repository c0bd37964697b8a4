/* SPDX-License-Identifier: MIT */
/*
 * Sentences on the waits and detail that a selection lacks, and on the remedy, for the screen and
 * for every report.
 */
#ifndef LOCKTOP_TUI_FORMAT_NOTES_H
#define LOCKTOP_TUI_FORMAT_NOTES_H

#include "model/query/selection.h"

#define NOTES_MAX 9

struct notes {
	char texts[NOTES_MAX][192];
	size_t count;
};

void notes_find(struct notes *notes, const struct selection *selection);

/* Finds only the note on waits that were left out because they lack the detail to be filtered. */
void notes_find_undecided(struct notes *notes, const struct selection *selection);

/* Adds a note for people if --vmlinux would name the locks of a good part of the waiting. */
void notes_add_vmlinux(struct notes *notes, const struct selection *selection);

#endif
