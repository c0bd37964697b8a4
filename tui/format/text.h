/* SPDX-License-Identifier: MIT */
/*
 * Makes names from the machine safe to show, and figures easy to read. All output passes through
 * here, into buffers of the caller. Widths are in terminal columns, and depend on the locale that
 * main() set.
 */
#ifndef LOCKTOP_TUI_FORMAT_TEXT_H
#define LOCKTOP_TUI_FORMAT_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Enough for any name once it is cleaned: the kernel's paths have up to 4096 bytes. */
#define TEXT_MAX 4200

/* Enough for any figure. */
#define FIGURE_MAX 32

/*
 * Cleans @text: copies it with '?' for each character that a terminal would not simply print.
 * Outside UTF-8, the symbols that locktop draws with become ASCII. Returns the width.
 */
int text_clean(char *out, size_t size, const char *text);

/* Returns the width that @text has once it is cleaned. */
int text_width(const char *text);

/* As text_clean(), but in UTF-8 whatever the locale, for files that programs read. */
void text_clean_utf8(char *out, size_t size, const char *text);

/* Prints a line to standard error, cleaned and with the program's name. */
void text_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* These return how many bytes fit in @width. text_wrap() stops at the end of a word if it can. */
size_t text_fit(const char *clean, int width);
size_t text_wrap(const char *clean, int width);

/* As in "41.20 ms". */
const char *text_time(char out[FIGURE_MAX], uint64_t ns);

/* As in "9999" and "31.2k". */
const char *text_count(char out[FIGURE_MAX], uint64_t count);

/* A round length of time, as in "0.5 s" and "10 min". */
const char *text_seconds(char out[FIGURE_MAX], uint64_t ns);

/* An average or a rate, as in "0.04", "3.1" and "48.2k". */
const char *text_amount(char out[FIGURE_MAX], double amount);

/* The local time of day, as in "14:02:11", from nanoseconds since the epoch. */
const char *text_clock(char out[FIGURE_MAX], uint64_t wall);

/* The same in any @format of strftime(). */
const char *text_local_time(char out[FIGURE_MAX], const char *format, uint64_t wall)
	__attribute__((format(strftime, 2, 0)));

/* As in "68%" and "0.4%". */
const char *text_percent(char out[FIGURE_MAX], double share);

/* The same, but also "0.02%", for which a column has no room. */
const char *text_fine_percent(char out[FIGURE_MAX], double share);

/* As in "2026-12-25T14:02:11.250Z", from nanoseconds since the epoch. */
const char *text_timestamp(char out[FIGURE_MAX], uint64_t wall);

/*
 * Removes the offset and any source line from "function+0x1a main.c:12 (file)", in place. For a
 * frame @in_program, "file+0x1a" stays, since the offset is all that tells such frames apart.
 */
void text_drop_offset(char *frame, bool in_program);

/* Copies the first of a stack's @frames. Returns the rest, or NULL after the last. */
const char *text_next_frame(char *out, size_t size, const char *frames);

#endif
