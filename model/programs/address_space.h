/* SPDX-License-Identifier: MIT */
/*
 * The address space of one process instance, which lasts from one exec to the next. It keeps its
 * mappings and their files, so addresses can still be located after the process has gone. It never
 * reads the program that has the pid next.
 *
 * These calls can block for ever and parse untrusted files, so only a helper process makes them;
 * see reader.h. What they return belongs to the space, and lasts until its next refresh. For a
 * handler of requests, that is until it returns.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_ADDRESS_SPACE_H
#define LOCKTOP_MODEL_PROGRAMS_ADDRESS_SPACE_H

#include "model/programs/mappings.h"

struct address_space;
struct binary;

struct location {
	const struct space_mapping *mapping;
	/* The last part of the path, also in the anonymous tail of .bss. Or "[vdso]", or NULL. */
	const char *file_name;
	uint64_t offset; /* in the mapping's file */

	/* NULL unless the address is in a program or a library whose file can be read. */
	struct binary *binary;
	uint64_t address; /* as that binary's symbols count it */
};

/*
 * Opens whatever has @pid in our PID namespace now. Whether that is the instance that was meant is
 * for the caller to check afterwards. Returns 0 or a negative errno.
 */
int address_space_open(struct address_space **result, uint32_t pid);
void address_space_close(struct address_space *space);

/* Prepares for addresses that were noted shortly before @time: reads the mappings, if older. */
void address_space_refresh(struct address_space *space, uint64_t time);

/*
 * A refresh opens the mapped files, so that they can be read after an exit. This closes them until
 * the next, since they keep their file systems busy. Binaries that were read stay known.
 */
void address_space_release(struct address_space *space);

/* What the space costs, apart from its binaries. */
size_t address_space_bytes(const struct address_space *space);
size_t address_space_descriptors(const struct address_space *space);

/* All spaces share their binaries. This drops those that exceed the limits, between requests. */
void address_space_trim_binaries(void);

/* The pid in our PID namespace. */
uint32_t address_space_pid(const struct address_space *space);

/* Returns false if nothing is mapped at @address, or if it is uncertain what was. */
bool address_space_locate(struct address_space *space, uint64_t address, struct location *found);

/* All mappings, in the order of their addresses. */
const struct space_mapping *address_space_mappings(const struct address_space *space,
						   size_t *count);

/* Reads the process's present memory. Returns false unless all @size bytes could be read. */
bool address_space_read(struct address_space *space, uint64_t address, void *bytes, size_t size);

/*
 * Writes a name such as "main+0x1a (server)", "server+0x41a" without a symbol, or a name from the
 * process's perf map. Failing those, it writes the address and returns false. The name has no
 * newline. @is_return tells that @address follows a call, and so may lie just past its function.
 */
bool address_space_name_frame(struct address_space *space, uint64_t address, bool is_return,
			      char *name, size_t size);

#endif
