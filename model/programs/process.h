/* SPDX-License-Identifier: MIT */
/*
 * A process's files in /proc, and the files that it sees in its own namespaces. These calls can
 * block for ever, so only a helper process makes them.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_PROCESS_H
#define LOCKTOP_MODEL_PROGRAMS_PROCESS_H

#include <sys/types.h>

#include "model/programs/mappings.h"

/* The kernel ties the maps and the memory to the address space that the process had at the open. */
struct process {
	int folder; /* in /proc */
	int maps;
	int memory;	  /* -1 without the privilege */
	uint32_t own_pid; /* in its own PID namespace */
	uid_t user;
	uint64_t started; /* on the wall clock */
};

/* Opens @pid of our PID namespace. Returns 0, -ESRCH, -EACCES, or another negative errno. */
int process_open(struct process *process, uint32_t pid);
void process_close(struct process *process);

/* Opens @name in the folder of @pid, or of one of its threads that lives. Fails likewise. */
int process_open_file(uint32_t pid, const char *name);

/* Fills an empty list. Returns false, with the list empty, once the address space has gone. */
bool process_read_mappings(const struct process *process, struct mappings *mappings);

/*
 * These return an O_PATH descriptor, or -1. That keeps a file without opening it, which would have
 * effects if it were a device. @root comes from the first of them.
 */
int process_find_root(const struct process *process);
int process_find_file(int root, const char *path);
int process_find_mapped_file(const struct process *process, int root,
			     const struct space_mapping *mapping);

/* The path through which such a descriptor can be opened. */
struct descriptor_path {
	char text[32];
};

struct descriptor_path process_descriptor_path(int fd);

/* Closes *@fd unless it is -1, which it then is. */
void process_close_descriptor(int *fd);

#endif
