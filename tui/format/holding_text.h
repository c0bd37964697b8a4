/* SPDX-License-Identifier: MIT */
/*
 * Words a row's holding, for the details on the screen and in reports. The text goes into the
 * caller's buffers, and is not yet cleaned.
 */
#ifndef LOCKTOP_TUI_FORMAT_HOLDING_TEXT_H
#define LOCKTOP_TUI_FORMAT_HOLDING_TEXT_H

#include "model/query/holding.h"
#include "tui/format/text.h"

/* A part of the waiting, with the state that it passed in. */
struct state_line {
	double share;
	uint64_t time;
	char text[TEXT_MAX]; /* as in "the holder was waiting for I/O on sda" */
};

/* Gives the state with the @rank-th most time, from 0. Returns false if there is no such state. */
bool holding_text_state(struct state_line *line, const struct holding *holding, size_t rank);

/* These give a sentence about a lock, or NULL if it has no such figure. */
const char *holding_text_turn(char out[TEXT_MAX], const struct holding *holding);
const char *holding_text_untraced_spin(char out[TEXT_MAX], const struct holding *holding);

#endif
