/* SPDX-License-Identifier: MIT */
/*
 * Looks up the running kernel's symbols, from kallsyms and from a vmlinux. One thread at a time may
 * use them. The strings of a symbol that was found last until the next reload.
 */
#ifndef LOCKTOP_MODEL_SYMBOLS_SYMBOLS_H
#define LOCKTOP_MODEL_SYMBOLS_SYMBOLS_H

#include "model/base/error.h"
#include "model/base/helper_process.h"
#include "model/data/machine.h"
#include "model/symbols/symtab.h"

struct symbols;

/*
 * @kallsyms and @vmlinux are the user's files or NULL, and must outlive the symbols. It is an error
 * only if one of those is unusable. @searcher, from vmlinux_search_start() or NULL, is asked for a
 * vmlinux if none is given and kallsyms lists no variables.
 */
int symbols_open(struct symbols **result, const char *kallsyms, const char *vmlinux,
		 struct helper_process *searcher, struct error *error);
void symbols_free(struct symbols *symbols);

/* Records in @machine which symbols are available, and why others are missing. */
void symbols_describe(const struct symbols *symbols, struct machine *machine);

/* Reads /proc/kallsyms again, after a module was loaded or unloaded. It touches no disk. */
int symbols_reload(struct symbols *symbols);

/* These find a symbol only if it provably covers @address. */
bool symbols_function(const struct symbols *symbols, uint64_t address, struct symbol *found);
bool symbols_data(const struct symbols *symbols, uint64_t address, struct symbol *found);

/* The address of a symbol outside any module, or 0. This is a linear search. */
uint64_t symbols_address(const struct symbols *symbols, const char *name);

#endif
