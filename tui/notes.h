/* SPDX-License-Identifier: MIT */
/*
 * Sentences on what a selection lacks and on the cure, for the screen and for every report.
 */
#ifndef LOCKTOP_TUI_NOTES_H
#define LOCKTOP_TUI_NOTES_H

#include "model/selection.h"

#define NOTES_MAX 3

struct notes {
	char texts[NOTES_MAX][192];
	size_t count;
};

void notes_find(struct notes *notes, const struct selection *selection);

#endif
