/* SPDX-License-Identifier: MIT */
/*
 * Gives locks their names, and says what they belong to. A name is right or absent.
 */
#ifndef LOCKTOP_BPF_NAMES_LOCKS_H
#define LOCKTOP_BPF_NAMES_LOCKS_H

#include "bpf/core/source.h"
#include "bpf/core/wait_maps.h"
#include "bpf/names/objects.h"

struct lock_names {
	struct tracer *tracer;
	const struct wait_maps *maps;
	struct name_table known;
	struct objects objects;
	uint64_t *runqueues;  /* of each CPU, or 0 */
	long runqueue_offset; /* among the per-CPU variables */
};

/* Before each attempt to load. */
void lock_names_configure(struct lock_names *names);

/* Before the hooks are attached. */
int lock_names_start(struct lock_names *names, struct machine *machine);
void lock_names_free(struct lock_names *names);

/* The name_lock operation of a source whose locks are kernel addresses. */
bool lock_names_name_kernel_lock(struct naming *naming);

/* The name of the lock of @labels, which is made when first asked for. NULL without memory. */
const struct name *lock_names_use(struct lock_names *names, const struct wait_labels *labels);

/*
 * Completes the names of a sample with the objects that have been renamed since they were told.
 * For the @last sample, every object is looked at again.
 */
int lock_names_tell(struct lock_names *names, struct name_table *sample, bool last);

/* Forgets locks that have not been waited for in a while. Call it once in each generation. */
void lock_names_age(struct lock_names *names);

#endif
