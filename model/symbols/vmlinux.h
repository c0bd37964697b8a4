/* SPDX-License-Identifier: MIT */
/*
 * Reads the addresses of the kernel's variables from its ELF file, into the caller's table. It
 * reads from disk, and so can block.
 */
#ifndef LOCKTOP_MODEL_SYMBOLS_VMLINUX_H
#define LOCKTOP_MODEL_SYMBOLS_VMLINUX_H

#include "model/base/error.h"
#include "model/symbols/symtab.h"

/* The addresses of _text and _stext in the running kernel, or 0. They give the KASLR offset. */
struct kernel_start {
	uint64_t text, stext;
};

/* Adds the file's variables to @objects. It fails if the build id is not the running kernel's. */
int vmlinux_read(struct symtab *objects, const struct kernel_start *start, const char *path,
		 struct error *error);

#endif
