/* SPDX-License-Identifier: MIT */
/*
 * Finds the function at an address of a process, in its ELF files or their separate debug files.
 * These calls can block for ever. A zeroed struct has seen nothing.
 */
#ifndef LOCKTOP_MODEL_SYMBOLS_USER_SYMBOLS_H
#define LOCKTOP_MODEL_SYMBOLS_USER_SYMBOLS_H

#include <limits.h>
#include <stdio.h>

#include "model/symbols/elf_file.h"

struct program_segment {
	uint64_t offset, size, address;
};

/* One ELF file, which is empty if it could not be read. */
struct program {
	uint64_t identity;
	struct symtab functions;
	ARRAY(struct program_segment) segments;
};

struct program_mapping {
	uint64_t start, end, offset, inode;
	char *path;
};

struct user_symbols {
	ARRAY(struct program) programs;
	ARRAY(struct program_mapping) mappings; /* of the process that was entered last */
	uint32_t pid;
};

void user_symbols_enter(struct user_symbols *seen, uint32_t pid);

/* As in "main+0x1a (server)", or "server+0x41a" without a symbol. Returns false outside any file.
 */
bool user_symbols_name(struct user_symbols *seen, uint64_t address, bool returns, char *out,
		       size_t size);

void user_symbols_free(struct user_symbols *seen);

/* The steps of the above. Debug files are looked for below the folder @root, and then below "/". */
void user_symbols_read_mappings(struct user_symbols *seen, FILE *maps);
void program_read(struct program *program, const char *path, const char *root);
void program_free(struct program *program);

#endif
