/* SPDX-License-Identifier: MIT */
/*
 * The names that a runtime gives to the code that it compiles, in /tmp/perf-PID.map. Each line has
 * a start and a size in hex, and a name. The file is untrusted, and grows or is written anew while
 * the process runs, so only a helper process reads it. A zeroed map is empty.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_JIT_MAP_H
#define LOCKTOP_MODEL_PROGRAMS_JIT_MAP_H

#include "model/programs/process.h"

/* Beyond this much memory, the older half of the names is dropped. Longer names are cut. */
#define JIT_MAP_BYTES_MAX ((size_t)16 << 20)
#define JIT_NAME_MAX 200

struct jit_function {
	uint64_t start;
	uint32_t size;
	uint32_t name; /* its offset in the text */
};

struct jit_map {
	ARRAY(struct jit_function) functions; /* in the order of the file */
	ARRAY(char) text;
	uint64_t position; /* up to which the file has been read */
	uint64_t tail;	   /* a hash of the bytes before that, which shows a rewritten file */
};

/* Returns an O_PATH descriptor of the file that @process has written below its @root, or -1. */
int jit_map_find_file(const struct process *process, int root);

/* Reads the whole lines that are new since the last call. */
void jit_map_update(struct jit_map *map, const char *path);
void jit_map_free(struct jit_map *map);

/* Returns the latest name for @address, which lasts until the next update, or NULL. */
const char *jit_map_name(const struct jit_map *map, uint64_t address, uint64_t *start);

size_t jit_map_bytes(const struct jit_map *map);

#endif
