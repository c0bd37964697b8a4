/* SPDX-License-Identifier: MIT */
/*
 * Gives locks their names, and says what they belong to. A name is right or absent.
 *
 * The main thread sets this up. From then on only the polling thread uses it.
 */
#ifndef LOCKTOP_BPF_LOCK_NAMES_H
#define LOCKTOP_BPF_LOCK_NAMES_H

#include "bpf/tracer.h"
#include "model/lock_type.h"
#include "model/name.h"
#include "model/names/symbols.h"

struct lock_names;

/* Returns NULL without memory. @tracer and its BTF must outlive the result. */
struct lock_names *lock_names_new(struct tracer *tracer);
void lock_names_free(struct lock_names *names);

/* Before each attempt to load. */
void lock_names_configure(struct lock_names *names);

/* After the load and before any hook is attached. @symbols must outlive @names. */
void lock_names_start(struct lock_names *names, const struct symbols *symbols);

/*
 * Sets the NAME_LOCK @id in @into, with its address at least. @tag is what lock_tag() gave.
 * Returns 0 or -ENOMEM.
 */
int lock_names_add(struct lock_names *names, struct catalog *into, uint64_t id, uint64_t address,
		   uint64_t tag, enum lock_type type);

#endif
