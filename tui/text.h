/* SPDX-License-Identifier: MIT */
/*
 * Makes names from the machine safe to show, and figures easy to read. All output passes through
 * here. Widths are in terminal columns, and depend on the locale that main() set.
 */
#ifndef LOCKTOP_TUI_TEXT_H
#define LOCKTOP_TUI_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Enough for any name once it is cleaned: the kernel's paths have up to 4096 bytes. */
#define TEXT_MAX 4200

/* Enough for any figure. */
#define FIGURE_MAX 32

/* Copies @text, with '?' for whatever a terminal would not simply print. Returns the width. */
int text_clean(char *out, size_t size, const char *text);

/* The same in UTF-8, whatever the locale: for files that programs read. */
void text_clean_utf8(char *out, size_t size, const char *text);

/* Prints a line to standard error, cleaned and with the program's name. */
void text_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The bytes of cleaned text that fit in @width. The second stops at the end of a word if it can. */
size_t text_fit(const char *clean, int width);
size_t text_wrap(const char *clean, int width);

/* As in "41.20 ms". */
const char *text_time(char out[FIGURE_MAX], uint64_t ns);

/* As in "9999" and "31.2k". */
const char *text_count(char out[FIGURE_MAX], uint64_t count);

/* As in "68%" and "0.4%". */
const char *text_percent(char out[FIGURE_MAX], double share);

/* As in "2026-12-25T14:02:11.250Z", from nanoseconds since the epoch. */
const char *text_timestamp(char out[FIGURE_MAX], uint64_t wall);

/* Copies the first of a stack's @frames. Returns the rest, or NULL after the last. */
const char *text_next_frame(char *out, size_t size, const char *frames);

#endif
