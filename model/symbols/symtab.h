/* SPDX-License-Identifier: MIT */
/*
 * A table from addresses to symbols: add them, sort once, and then search. A zeroed table is empty.
 * It copies the strings that it is given, and has no locking.
 */
#ifndef LOCKTOP_MODEL_SYMBOLS_SYMTAB_H
#define LOCKTOP_MODEL_SYMBOLS_SYMTAB_H

#include <stdbool.h>
#include <stdint.h>

#include "model/base/array.h"

/* The result of a look-up. Its strings belong to the table. */
struct symbol {
	const char *name;
	const char *module; /* NULL outside kernel modules */
	uint64_t offset;    /* of the address from the symbol's start */
	uint64_t size;	    /* may include padding */
};

enum symbol_kind {
	SYMBOL_FUNCTION,
	SYMBOL_OBJECT,
	/* A marker is a section boundary. It ends the previous symbol and is never found itself. */
	SYMBOL_CODE_MARKER,
	SYMBOL_MARKER,
};

struct symtab_entry {
	uint64_t address;
	uint32_t name; /* offset in the text; the module's name follows it */
	uint32_t size : 28;
	uint32_t kind : 2;
	uint32_t in_module : 1;
	uint32_t sized : 1; /* the size was given, not inferred from the next symbol */
};

struct symtab {
	ARRAY(struct symtab_entry) entries;
	ARRAY(char) text;
	size_t functions, objects; /* counts; objects in modules are left out */
};

/* With a @size of 0, the symbol ends where the next begins. @module may be NULL. */
int symtab_add(struct symtab *table, enum symbol_kind kind, uint64_t address, uint64_t size,
	       const char *name, const char *module);
void symtab_sort(struct symtab *table);
void symtab_free(struct symtab *table);

bool symtab_find(const struct symtab *table, enum symbol_kind kind, uint64_t address,
		 struct symbol *found);

/* The address of a symbol outside any module, or 0. This needs no sorting. */
uint64_t symtab_address(const struct symtab *table, const char *name);

#endif
