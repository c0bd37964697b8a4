/* SPDX-License-Identifier: MIT */
/*
 * Finds the line of source code behind an address. For inlined code that is the line of the
 * outermost call, so that the line always lies in the function that the frame names. Only a helper
 * process calls this.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_SOURCE_LINES_H
#define LOCKTOP_MODEL_PROGRAMS_SOURCE_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct Dwarf;
struct binary_file;
struct source_lines;

struct source_line {
	const char *file; /* without its folder */
	unsigned int number;
};

/* Returns NULL if @file has no lines. Its @dwarf must outlast the result, and owns all names. */
struct source_lines *source_lines_new(const struct binary_file *file, struct Dwarf *dwarf);
void source_lines_free(struct source_lines *lines);

bool source_lines_find(struct source_lines *lines, uint64_t address, struct source_line *found);

/* An estimate of the memory that look-ups have taken so far, most of it in libdw. */
size_t source_lines_bytes(const struct source_lines *lines);

#endif
