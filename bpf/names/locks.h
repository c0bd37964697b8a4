/* SPDX-License-Identifier: MIT */
/*
 * Keeps the names of locks and of the files or processes that they belong to. A name is right or
 * absent. After the start it runs on the poller's thread. It owns the names that it returns, which
 * last until the next call.
 */
#ifndef LOCKTOP_BPF_NAMES_LOCKS_H
#define LOCKTOP_BPF_NAMES_LOCKS_H

#include "bpf/core/source.h"
#include "bpf/core/wait_maps.h"
#include "bpf/kernel/module_types.h"
#include "bpf/names/objects.h"
#include "bpf/names/user_locks.h"

struct lock_names {
	struct tracer *tracer;
	const struct wait_maps *maps;
	struct name_table known;
	struct objects objects;
	struct user_lock_names users;
	struct module_types modules;
	uint64_t module_changes; /* as counted when the proofs were made */
	uint64_t *runqueues;	 /* the address of each CPU's runqueue, or 0 */
	long runqueue_offset;	 /* among the per-CPU variables */
};

/* What a source's name_lock operation is given, and fills in. */
struct naming {
	struct lock_names *names;
	const struct wait_labels *labels;
	const struct lock_label *lock; /* &labels->lock */
	enum wait_type type;
	uint64_t address;      /* the one to show, or 0; starts as that of the label */
	char text[256];	       /* as in "inode.i_rwsem" */
	char object[PATH_MAX]; /* what the lock belongs to; starts as "" */
};

void lock_names_configure(struct lock_names *names);

/* Call it before the hooks are attached. */
int lock_names_start(struct lock_names *names, struct reader *reader, struct machine *machine);
void lock_names_free(struct lock_names *names);

/* Returns the name of the wait's lock, which is built on first use, or NULL without memory. */
const struct name *lock_names_use(struct lock_names *names, const struct wait_labels *labels);

/* Adds the names that have changed to @into. With @all, every object is refreshed first. */
int lock_names_add_changed(struct lock_names *names, struct name_table *into, bool all);

/* Forgets locks that have not been waited for in a while. Call it once in each generation. */
void lock_names_age(struct lock_names *names);

#endif
