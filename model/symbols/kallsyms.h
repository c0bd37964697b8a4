/* SPDX-License-Identifier: MIT */
/*
 * Parses a file in the format of /proc/kallsyms or System.map, whose lines may be in any order,
 * into the caller's table. It keeps no state, so any thread may call it.
 */
#ifndef LOCKTOP_MODEL_SYMBOLS_KALLSYMS_H
#define LOCKTOP_MODEL_SYMBOLS_KALLSYMS_H

#include "model/base/error.h"
#include "model/symbols/symtab.h"

#define KALLSYMS_BYTES_MAX (128U << 20)

/* Lines that do not describe a symbol are skipped. */
int kallsyms_read(struct symtab *table, const char *path, struct error *error);

#endif
