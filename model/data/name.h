/* SPDX-License-Identifier: MIT */
/*
 * A name describes the task, lock, cgroup, stack or cause that an id stands for.
 *
 * A name table owns its names and their text, and is used by one thread at a time. A zeroed table
 * is empty. Pointers into a table are valid until it next changes. Text is as the machine gave it,
 * and may hold any byte but NUL.
 */
#ifndef LOCKTOP_MODEL_DATA_NAME_H
#define LOCKTOP_MODEL_DATA_NAME_H

#include <stdbool.h>
#include <stdint.h>

#include "model/base/array.h"
#include "model/base/idmap.h"
#include "model/base/string_set.h"
#include "model/data/wait.h"

/* The size of a lock's list of former objects. Objects that no longer fit are left out. */
#define NAME_FORMER_MAX 4096

/* The size of a task's command line. A longer one is cut, and ends in "...". */
#define NAME_COMMAND_MAX 512

/*
 * The texts of the lock that stands for a frozen file system, whose object is the mount point. Only
 * a FROZEN_FILE_SYSTEM is for a user to thaw. The lock keeps its text after the thaw.
 */
#define FROZEN_FILE_SYSTEM "frozen file system"
#define FREEZING_FILE_SYSTEM "freezing file system"
#define SUSPENDED_FILE_SYSTEM "suspended file system"

enum name_kind {
	NAME_TASK,
	NAME_LOCK,
	NAME_CGROUP,
	NAME_STACK,
	NAME_CAUSE, /* of a holder's state: a device, or a cgroup's CPU limit or low weight */
	NAME_KINDS
};

/* The kind of name that each part of a key refers to. */
extern const enum name_kind key_part_kinds[KEY_PARTS];

struct name {
	uint64_t id;
	enum name_kind kind;
	bool gone;	 /* the cgroup was removed */
	bool partial;	 /* the name covers several things, and has only what they share */
	bool in_use;	 /* in the collector: a sample has had this cgroup's name */
	uint16_t weight; /* of a cause that is a cgroup's low CPU weight, as in its file */
	/*
	 * A task's comm, a lock's name, a cgroup's path, or a stack's frames from the caller
	 * outwards with '\n' between them. For a cause, the file that holds a cgroup's limit or
	 * weight. NULL where unknown.
	 */
	char *text;
	char *object; /* what a lock belongs to; a cause's device or cgroup path; or NULL */
	char *former; /* the lock's earlier objects with '\n' between them, or NULL */
	/*
	 * A task's command line with spaces between the arguments, and the ids that it has in its
	 * own PID namespace. NULL and 0 where unknown, as in a partial name. They can arrive after
	 * the name, and then never change. A command line may hold secrets.
	 */
	const char *command;
	uint32_t ns_tid, ns_pid;
	union {
		uint64_t address;    /* of a lock; a renumbered cgroup's own id */
		uint64_t sleep_type; /* of a blocked task's stack, in the collector */
		uint64_t
			asked_frames; /* likewise, a hash of a user stack that was sent for names */
		struct {
			uint32_t tid, pid; /* 0 for a task outside our PID namespace */
		};
		struct {
			uint32_t quota_us, period_us; /* of a cause that is a cgroup's limit */
		};
	};

	/* The name table sets these. */
	uint64_t group; /* a hash of the text, or of a stack's first frame; ID_NONE without text */
	uint64_t changed, used; /* the table's epoch at the name's last change and last use */

	/* The store sets these for a lock that lacks a name; see model/store/labels.h. */
	char *description;
	uint64_t caller_time, caller_seen; /* the described caller's longest and latest waiting */
};

struct name_table {
	ARRAY(struct name) names;
	struct idmap index;
	struct string_set commands; /* which all threads of a process share */
	uint64_t epoch; /* a counter that the table's owner advances, to find unused names */
};

/* Ids are unique only within a kind, so an index of names is keyed by this hash of both. */
uint64_t name_hash(enum name_kind kind, uint64_t id);

/* Frees all texts but the command, which the name does not own. */
void name_free(struct name *name);

/* Whether @task is in a PID namespace below ours, where it goes by other ids. */
static inline bool name_has_inner_ids(const struct name *task)
{
	return task->ns_pid && (task->ns_pid != task->pid || task->ns_tid != task->tid);
}

/* Copies the former object at *@list and advances *@list. Returns false at the end of the list. */
bool name_next_former(const char **list, char object[NAME_FORMER_MAX]);

const struct name *name_table_find(const struct name_table *table, enum name_kind kind,
				   uint64_t id);

/* The same, for the table's owner to change the name. */
struct name *name_table_edit(const struct name_table *table, enum name_kind kind, uint64_t id);

/*
 * Adds a copy of @name, or updates the name that has its kind and id. An object that is replaced
 * joins the former objects, as do those of @name. A known command line or inner id is kept.
 */
int name_table_set(struct name_table *table, const struct name *name);

/* Calls name_table_set() for every name of @from. */
int name_table_merge(struct name_table *table, const struct name_table *from);

/* These mark one name, or all the names of a key, as used in the current epoch. */
void name_table_touch(struct name_table *table, enum name_kind kind, uint64_t id);
void name_table_touch_key(struct name_table *table, const struct wait_key *key);

/* Drops the names that were last used before @epoch, except those of cgroups that exist. */
void name_table_sweep(struct name_table *table, uint64_t epoch);

void name_table_free(struct name_table *table);

#endif
