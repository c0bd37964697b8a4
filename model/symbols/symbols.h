/* SPDX-License-Identifier: MIT */
/*
 * The running kernel's symbols, from kallsyms and from a vmlinux. One thread at a time uses them.
 */
#ifndef LOCKTOP_MODEL_SYMBOLS_SYMBOLS_H
#define LOCKTOP_MODEL_SYMBOLS_SYMBOLS_H

#include "model/base/error.h"
#include "model/base/helper_process.h"
#include "model/data/machine.h"
#include "model/symbols/symtab.h"

struct symbols;

/*
 * Either path may be NULL, and must otherwise outlive the symbols. Only a file that was asked for
 * and cannot be used is an error. @searcher, from vmlinux_search_start(), may be NULL too. It is
 * asked for a vmlinux if none is given and kallsyms lacks variables.
 */
int symbols_open(struct symbols **result, const char *kallsyms, const char *vmlinux,
		 struct helper_process *searcher, struct error *error);
void symbols_free(struct symbols *symbols);

/* Says in @machine which symbols there are, and why others are missing. */
void symbols_describe(const struct symbols *symbols, struct machine *machine);

/* Reads /proc/kallsyms again, after a module came or went. It touches no disk. */
int symbols_reload(struct symbols *symbols);

/* These find a symbol only if it provably covers @address. */
bool symbols_function(const struct symbols *symbols, uint64_t address, struct symbol *found);
bool symbols_data(const struct symbols *symbols, uint64_t address, struct symbol *found);

/* The address of a symbol of the kernel proper, or 0. It searches them all. */
uint64_t symbols_address(const struct symbols *symbols, const char *name);

#endif
