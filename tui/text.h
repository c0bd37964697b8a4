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

/* Copies @text, with U+FFFD for bytes that are not UTF-8: for formats that escape controls. */
void text_repair_utf8(char *out, size_t size, const char *text);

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
