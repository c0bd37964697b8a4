/* SPDX-License-Identifier: MIT */
/*
 * Names user-space locks. What a lock's label tells is set at once, and its symbol or shared file
 * follows when a helper process has read it. It updates the entries of the caller's name table, on
 * the poller's thread.
 */
#ifndef LOCKTOP_BPF_NAMES_USER_LOCKS_H
#define LOCKTOP_BPF_NAMES_USER_LOCKS_H

#include <limits.h>

#include "bpf/progs/shared/labels.h"
#include "model/data/name.h"
#include "model/programs/reader.h"

#define USER_LOCK_NAME_BYTES 256

/* The newest names that a helper gave, up to this many, are kept long after their last wait. */
#define USER_LOCKS_KEPT 1024

struct user_lock_names {
	struct reader *reader;
	struct name_table *known;
	ARRAY(struct wait_labels) unasked; /* for lack of room in the reader's queue */
	ARRAY(uint64_t) changed;	   /* since the last sample */
	uint64_t kept[USER_LOCKS_KEPT];
	size_t kept_count; /* ever; the array is a ring */
};

void user_lock_names_start(struct user_lock_names *names, struct reader *reader,
			   struct name_table *known);
void user_lock_names_free(struct user_lock_names *names);

/* Writes what is known so far of a new lock, and asks for the rest. Either text may become "". */
void user_lock_names_add(struct user_lock_names *names, const struct wait_labels *labels,
			 char text[USER_LOCK_NAME_BYTES], char object[PATH_MAX]);

/* Repeats the requests that found no room. Call it once in each generation. */
void user_lock_names_ask_again(struct user_lock_names *names);

/* Marks the kept names as used. Call it before the name table is swept. */
void user_lock_names_keep(struct user_lock_names *names);

/* Adds the names that have come since the last call to @into. */
int user_lock_names_add_changed(struct user_lock_names *names, struct name_table *into);

#endif
