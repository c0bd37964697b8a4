/* SPDX-License-Identifier: MIT */
/*
 * Opens an untrusted ELF file so that libelf and libdw stay within limits. They read whatever
 * sections they find, whole, and follow links to other files. So each section that locktop does not
 * need, or that is too large, is made to look empty to them. Only a helper process calls this.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_BINARY_FILE_H
#define LOCKTOP_MODEL_PROGRAMS_BINARY_FILE_H

#include "model/symbols/elf_file.h"

/* A zeroed one is closed. */
struct binary_file {
	struct elf_file file;
	void *image;	/* the bytes of a file that was unpacked into memory */
	uint64_t size;	/* of the file */
	size_t bytes;	/* the memory that its remaining sections take once they are read */
	bool has_lines; /* whether the sections for source lines remain */
};

/*
 * Opens a regular file, and never a device or a pipe. Unless @root is NULL, neither @path nor a
 * symbolic link in it can lead out of that folder.
 */
bool binary_file_open(struct binary_file *file, const char *root, const char *path);

/* Opens the ELF file in @image, which is then freed with the file, or at once on failure. */
bool binary_file_open_image(struct binary_file *file, void *image, size_t size);

bool binary_file_has_section(const struct binary_file *file, const char *name);
/* Returns NULL if the section is missing, or was made to look empty. */
Elf_Data *binary_file_section(const struct binary_file *file, const char *name);

/* Whether all sections of that name, if there are any, end with a null byte. */
bool binary_file_ends_strings(const struct binary_file *file, const char *name);

/* Closes the descriptor. What libelf has read so far stays in memory. */
void binary_file_finish_reading(struct binary_file *file);
void binary_file_close(struct binary_file *file);

#endif
