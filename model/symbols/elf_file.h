/* SPDX-License-Identifier: MIT */
/*
 * Reads symbols and build ids from an ELF file, through libelf. The caller owns the struct and
 * closes it after a successful open. These calls read from disk, and so can block.
 */
#ifndef LOCKTOP_MODEL_SYMBOLS_ELF_FILE_H
#define LOCKTOP_MODEL_SYMBOLS_ELF_FILE_H

#include <gelf.h>

#include "model/symbols/symtab.h"

#define BUILD_ID_MAX 64
#define BUILD_ID_TEXT_BYTES (2 * BUILD_ID_MAX + 1)

struct elf_file {
	Elf *elf;
	int fd;
};

/* Returns 0, -ENOEXEC for anything but a regular ELF file, or the error from open(2). */
int elf_file_open(struct elf_file *file, const char *path);
void elf_file_close(struct elf_file *file);

/* These set @id to the build id in hex, or to "". The second takes the bytes of a note section. */
void elf_file_build_id(const struct elf_file *file, char id[BUILD_ID_TEXT_BYTES]);
void elf_file_parse_build_id(const void *notes, size_t size, char id[BUILD_ID_TEXT_BYTES]);

/* The first section of @type, or NULL. */
Elf_Data *elf_file_section(const struct elf_file *file, GElf_Word type, GElf_Shdr *header);

/* Calls @visit for each defined symbol in the table of @type. A nonzero result ends the calls. */
typedef int elf_visitor(const char *name, const GElf_Sym *symbol, void *context);
int elf_file_symbols(const struct elf_file *file, GElf_Word type, elf_visitor *visit,
		     void *context);

#endif
