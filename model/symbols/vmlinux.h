/* SPDX-License-Identifier: MIT */
/*
 * Reads the symbols of the running kernel's ELF file.
 */
#ifndef LOCKTOP_MODEL_SYMBOLS_VMLINUX_H
#define LOCKTOP_MODEL_SYMBOLS_VMLINUX_H

#include "model/base/error.h"
#include "model/symbols/symtab.h"

/* Two names for the start of the running kernel's code, or 0. They tell how far KASLR moved it. */
struct kernel_start {
	uint64_t text, stext;
};

/* Adds the file's variables to @objects. A file of another build is refused. */
int vmlinux_read(struct symtab *objects, const struct kernel_start *start, const char *path,
		 struct error *error);

#endif
