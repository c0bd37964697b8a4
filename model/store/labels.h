/* SPDX-License-Identifier: MIT */
/*
 * A lock's label is what people are shown: its name, or for a kernel lock that has only an address
 * or an offset in a slab object, a description such as "lock taken in flock_lock_inode". So it is
 * for a user lock on the heap. The store derives descriptions from the waits that it takes in, so
 * recordings need not have them. They belong to the store's names, and are used on the main thread.
 */
#ifndef LOCKTOP_MODEL_STORE_LABELS_H
#define LOCKTOP_MODEL_STORE_LABELS_H

#include "model/base/str.h"
#include "model/data/machine.h"
#include "model/store/interval.h"

#define LABEL_TAKEN_IN "lock taken in "

/* Describes the locks of @interval that lack a name. @keys are those that its entries index. */
int labels_update(struct name_table *names, const struct wait_key *keys,
		  const struct interval *interval, const struct machine *machine);

/* A program's frames get their names late. This describes the user locks that had to do without. */
int labels_catch_up(struct name_table *names, const struct wait_key *keys, size_t count);

static inline const char *label_of_lock(const struct name *lock)
{
	return lock->description ?: lock->text ?: "unnamed lock";
}

/* Whether the label of @lock is its name, and not a description. */
static inline bool label_is_name(const struct name *lock)
{
	return lock->text && !lock->description;
}

/* Where @lock is taken, if @key waits for a user lock that is known only by that; or else NULL. */
static inline const char *label_site(const struct name *lock, const struct wait_key *key)
{
	return wait_key_class(key) == CLASS_USER && lock->description ?
		       str_after_prefix(lock->description, LABEL_TAKEN_IN) :
		       NULL;
}

/* Whether @lock would have a name if the kernel's ELF file were given. */
static inline bool label_needs_vmlinux(const struct name *lock, const struct machine *machine)
{
	return !lock->text && lock->address >= machine->unnamed_start &&
	       lock->address < machine->unnamed_end;
}

#endif
