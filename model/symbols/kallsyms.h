/* SPDX-License-Identifier: MIT */
/*
 * Reads symbols in the form of /proc/kallsyms or System.map, in any order.
 */
#ifndef LOCKTOP_MODEL_SYMBOLS_KALLSYMS_H
#define LOCKTOP_MODEL_SYMBOLS_KALLSYMS_H

#include "model/base/error.h"
#include "model/symbols/symtab.h"

#define KALLSYMS_BYTES_MAX (128U << 20)

/* Lines that are no symbols are passed over. */
int kallsyms_read(struct symtab *table, const char *path, struct error *error);

#endif
