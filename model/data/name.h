/* SPDX-License-Identifier: MIT */
/*
 * What the ids in keys stand for, and the catalog that holds such names.
 *
 * Text is as the machine gave it, and may hold any byte but NUL. A zeroed catalog is empty.
 * Pointers into a catalog last until it next changes.
 */
#ifndef LOCKTOP_MODEL_DATA_NAME_H
#define LOCKTOP_MODEL_DATA_NAME_H

#include <stdbool.h>
#include <stdint.h>

#include "model/base/array.h"
#include "model/base/idmap.h"
#include "model/data/wait.h"

enum name_kind {
	NAME_TASK,
	NAME_LOCK,
	NAME_CGROUP,
	NAME_STACK,
	NAME_KINDS
};

/* What each of a key's parts is the id of. */
extern const enum name_kind key_part_kinds[KEY_PARTS];

struct name {
	uint64_t id;
	enum name_kind kind;
	bool gone;    /* a cgroup that was removed */
	bool partial; /* it stands for several things, and lacks what differs between them */
	/*
	 * A task's comm, a lock's name, a cgroup's path, or a stack's frames from the caller
	 * outwards with '\n' between them. NULL where unknown.
	 */
	char *text;
	char *object; /* what a lock belongs to, or NULL */
	union {
		uint64_t address; /* of a lock */
		struct {
			uint32_t tid, pid; /* 0 for a task outside our PID namespace */
		};
	};

	/* Kept by the catalog. */
	uint64_t group; /* a hash of the text, or of a stack's first frame; ID_NONE without text */
	uint64_t changed, used; /* the catalog's epoch when that last happened */
};

struct name_table {
	ARRAY(struct name) names;
	struct idmap index;
	uint64_t epoch;
};

const struct name *name_table_find(const struct name_table *name_table, enum name_kind kind,
				   uint64_t id);

/* Adds a copy of @name, or updates the name that has its kind and id. */
int name_table_set(struct name_table *name_table, const struct name *name);

/* Does that for every name of @from. */
int name_table_merge(struct name_table *name_table, const struct name_table *from);

/* Marks a name, or all of a key's, as used in this epoch. */
void name_table_touch(struct name_table *name_table, enum name_kind kind, uint64_t id);
void name_table_touch_key(struct name_table *name_table, const struct wait_key *key);

/* Drops the names that were last used before @epoch, except those of cgroups that exist. */
void name_table_sweep(struct name_table *name_table, uint64_t epoch);

void name_table_free(struct name_table *name_table);

#endif
