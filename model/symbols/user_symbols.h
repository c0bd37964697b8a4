/* SPDX-License-Identifier: MIT */
/*
 * Finds the function at an address of a process, in its ELF files or their separate debug files.
 * These calls can block for ever, so only a helper process makes them. A zeroed struct is empty.
 */
#ifndef LOCKTOP_MODEL_SYMBOLS_USER_SYMBOLS_H
#define LOCKTOP_MODEL_SYMBOLS_USER_SYMBOLS_H

#include <limits.h>
#include <stdio.h>

#include "model/symbols/elf_file.h"

struct user_segment {
	uint64_t offset, size, address;
};

/* An executable or a shared library. It has no functions if it could not be read. */
struct user_binary {
	uint64_t identity; /* a hash of the device, inode and change time */
	struct symtab functions;
	ARRAY(struct user_segment) segments;
};

struct user_mapping {
	uint64_t start, end, offset, inode;
	char *path;
};

struct user_symbols {
	ARRAY(struct user_binary) binaries;
	ARRAY(struct user_mapping) mappings; /* of the selected process */
	uint32_t pid;
};

/* Reads the mappings of @pid, which later calls of user_symbols_name() refer to. */
void user_symbols_select_process(struct user_symbols *symbols, uint32_t pid);

/*
 * Writes a name such as "main+0x1a (server)", or "server+0x41a" if there is no symbol. Returns
 * false if no file is mapped at @address. A return address can lie just past its function.
 */
bool user_symbols_name(struct user_symbols *symbols, uint64_t address, bool is_return, char *out,
		       size_t size);

void user_symbols_free(struct user_symbols *symbols);

/* These steps are exported for the fuzzers. Debug files are sought below @root, then below "/". */
void user_symbols_read_mappings(struct user_symbols *symbols, FILE *maps);
void user_symbols_read_binary(struct user_binary *binary, const char *path, const char *root);
void user_symbols_free_binary(struct user_binary *binary);

#endif
