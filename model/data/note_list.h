/* SPDX-License-Identifier: MIT */
/*
 * Notes are sentences that say what is missing from the data, and why. A list owns its notes, and a
 * zeroed list is empty. It is not locked, so one thread uses it at a time.
 */
#ifndef LOCKTOP_MODEL_DATA_NOTE_LIST_H
#define LOCKTOP_MODEL_DATA_NOTE_LIST_H

#include "model/base/array.h"

/* How many different notes a run can add to those of its start. */
#define RUN_NOTES_MAX 32

typedef ARRAY(char *) note_list;

int note_list_add(note_list *notes, const char *text);

/*
 * Adds a note that arose during the run. If one from index @first on differs from @text only in its
 * numbers, @text replaces that one, so that a running count is a single note.
 */
int note_list_update(note_list *notes, size_t first, const char *text);
int note_list_merge(note_list *into, size_t first, const note_list *from);

void note_list_free(note_list *notes);

#endif
