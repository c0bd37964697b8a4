/* SPDX-License-Identifier: MIT */
/*
 * The functions and variables of a binary: add its tables, sort once, and then search. Names point
 * into the files, which must stay open. A zeroed struct is empty.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_BINARY_SYMBOLS_H
#define LOCKTOP_MODEL_PROGRAMS_BINARY_SYMBOLS_H

#include <stdbool.h>
#include <stdint.h>

#include "model/base/array.h"

struct binary_file;

struct binary_symbol {
	const char *name; /* mangled, and without a version; see demangle.h */
	uint64_t start, size;
};

struct binary_symbols_entry {
	uint64_t start;
	const char *name;
	uint32_t size;
	uint16_t obscurity; /* of aliases, the one with the least is shown */
	uint8_t type;	    /* STT_FUNC or STT_OBJECT */
};

struct binary_symbols {
	ARRAY(struct binary_symbols_entry) entries;
};

/* Adds the dynamic symbols of @file and the others. It may be closed, and then adds none. */
void binary_symbols_add(struct binary_symbols *symbols, const struct binary_file *file);
void binary_symbols_sort(struct binary_symbols *symbols);
void binary_symbols_free(struct binary_symbols *symbols);

bool binary_symbols_at(const struct binary_symbols *symbols, unsigned int type, uint64_t address,
		       struct binary_symbol *found);
bool binary_symbols_named(const struct binary_symbols *symbols, const char *name,
			  struct binary_symbol *found);

#endif
