/* SPDX-License-Identifier: MIT */
/*
 * A program or shared library, with what its debug files add. Addresses are those in the ELF file,
 * before the loader moves them. Look up a return address less one, as it can lie past its function.
 *
 * The files are untrusted and opening them can block for ever, so only a helper process does so.
 * They are read at once and closed, so that a binary never keeps a file system busy. Strings in
 * results belong to the binary, and may hold any bytes.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_BINARY_H
#define LOCKTOP_MODEL_PROGRAMS_BINARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/programs/binary_symbols.h"
#include "model/programs/source_lines.h"
#include "model/programs/unwind_rule.h"

/* Enough for any text that binary_describe_code() writes. */
#define BINARY_FRAME_BYTES 320

struct binary;

struct binary_location {
	const char *path;	  /* what to open, such as /proc/1/map_files/1000-2000 */
	const char *root;	  /* the process's root, such as /proc/1/root, or NULL for ours */
	const char *path_in_root; /* as its maps give it, or NULL; debug links start there */
};

/* Returns NULL for anything but a 64-bit ELF file of our byte order. See also binary_cache.h. */
struct binary *binary_open(const struct binary_location *location);
void binary_close(struct binary *binary);

/* Such as EM_X86_64. */
unsigned int binary_machine(const struct binary *binary);
/* Such as "libc.so.6", or "". */
const char *binary_soname(const struct binary *binary);
/* Whether there is a section such as ".go.buildinfo". */
bool binary_has_section(const struct binary *binary, const char *name);
/* An estimate of the memory that the binary takes, which grows as source lines are looked up. */
size_t binary_bytes(const struct binary *binary);

/* The address at which the byte at @offset of the file is loaded. */
bool binary_address_at(const struct binary *binary, uint64_t offset, uint64_t *address);
/* The same for the page at @offset where it is mapped as code. Segments can share a page. */
bool binary_code_mapped_at(const struct binary *binary, uint64_t offset, uint64_t *address);
/* Whether a segment covers @address. This includes .bss, which has no bytes in the file. */
bool binary_contains(const struct binary *binary, uint64_t address);

/* These find the symbol that covers @address, never a neighbour. Of aliases, the public one wins.
 */
bool binary_function_at(const struct binary *binary, uint64_t address, struct binary_symbol *found);
bool binary_variable_at(const struct binary *binary, uint64_t address, struct binary_symbol *found);
/* Finds a function or variable by any of its mangled names. This searches all symbols in turn. */
bool binary_symbol_named(const struct binary *binary, const char *name,
			 struct binary_symbol *found);

/* Copies machine code. Of very large programs none is kept; read the process's memory then. */
bool binary_read_code(const struct binary *binary, uint64_t address, void *out, size_t size);

bool binary_source_line(struct binary *binary, uint64_t address, struct source_line *found);
struct unwind_rule binary_unwind_rule(struct binary *binary, uint64_t address);

/*
 * Writes a frame of a binary whose file is called @file: "store::flush+0x1a (server)", or with
 * debug information "store::flush+0x1a store.cc:12 (server)". Returns false if no function is known
 * there. Unlike the calls above, this takes a return address as it is.
 */
bool binary_describe_code(struct binary *binary, uint64_t address, bool is_return, const char *file,
			  char *out, size_t size);

#endif
