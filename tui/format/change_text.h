/* SPDX-License-Identifier: MIT */
/*
 * Puts a comparison with the baseline into words, for the screen and for every report. Each
 * function fills and returns the caller's buffer. Names are as the machine gave them, so the text
 * needs cleaning. Without a baseline, every sentence is empty.
 */
#ifndef LOCKTOP_TUI_FORMAT_CHANGE_TEXT_H
#define LOCKTOP_TUI_FORMAT_CHANGE_TEXT_H

#include "model/insights/trend.h"
#include "model/query/row.h"
#include "tui/format/text.h"

/* Seconds of waiting a second, as in "41.2 ms/s" and "0". */
const char *change_text_rate(char out[FIGURE_MAX], double rate);

/* As in "+41.2 ms/s", "new +1.20 s/s" and "gone -3.00 s/s". It has 15 columns at most. */
const char *change_text_of_row(char out[FIGURE_MAX], const struct row *row);

/* As in "Better than the baseline: waiting for file locks fell from 2.00 s/s to 41.2 ms/s." */
const char *change_text_headline(char out[TEXT_MAX], const struct trend *trend);

/* The headline, the locks that changed most, and the classes that were not compared. */
const char *change_text_verdict(char out[TEXT_MAX], const struct trend *trend);

/* Says what the baseline is, as in "Baseline old.zst: db7, Linux 6.12.9, 8 CPUs: 10.00 s up to". */
const char *change_text_source(char out[TEXT_MAX], const struct trend *trend);

/* Gives the reason at @index why the comparison may mislead. Returns false after the last. */
bool change_text_warning(char out[TEXT_MAX], const struct trend *trend, size_t index);

#endif
