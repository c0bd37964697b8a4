/* SPDX-License-Identifier: MIT */
/*
 * Reads the symbols of the running kernel's ELF file.
 */
#ifndef LOCKTOP_MODEL_NAMES_VMLINUX_H
#define LOCKTOP_MODEL_NAMES_VMLINUX_H

#include "model/names/symtab.h"

/*
 * Adds them to @table, whose kallsyms tell how far KASLR has moved the kernel. A file of another
 * build is refused.
 */
int vmlinux_read(struct symtab *table, const char *path, struct error *error);

#endif
