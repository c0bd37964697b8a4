/* SPDX-License-Identifier: MIT */
/*
 * A lock's object is the file, file system or process that it belongs to. This module tracks
 * objects, so that their text stays right after a rename or an exec. It updates the entries of the
 * caller's name table, on the poller's thread.
 */
#ifndef LOCKTOP_BPF_NAMES_OBJECTS_H
#define LOCKTOP_BPF_NAMES_OBJECTS_H

#include "bpf/names/freezes.h"
#include "bpf/names/paths.h"
#include "model/data/name.h"

struct objects {
	struct tracer *tracer;
	struct name_table *known; /* the names of locks; its epoch is the generation */
	struct path_reader paths;
	struct freeze_reader freezes;
	ARRAY(struct tracked_object) tracked;
	struct idmap index;
	size_t next_idle;		    /* where the round-robin refresh continues */
	unsigned int refreshes;		    /* caused by waits in this generation */
	uint32_t start_time, exec_id, comm; /* offsets in a task_struct */
};

void objects_start(struct objects *objects, struct tracer *tracer, struct name_table *known);
void objects_free(struct objects *objects);

/*
 * Starts to track the object of a new lock whose enclosing struct is known. @text may be empty.
 * Returns the lock's own text if that follows the state of the object, and otherwise NULL.
 */
const char *objects_track(struct objects *objects, const struct wait_labels *labels,
			  char text[PATH_MAX]);

/* For OBJECT_DESCRIPTOR, as in "nginx[812] fd 5". It is not tracked. */
void objects_name_descriptor(const struct lock_label *lock, char text[PATH_MAX]);

/* Refreshes the object of a known lock that has another wait, within a budget. */
void objects_use(struct objects *objects, const struct wait_labels *labels);

/* Marks the locks of tracked objects as used. Call it before the name table is swept. */
void objects_keep(struct objects *objects);

/* Starts a generation, and refreshes a few objects in turn. */
void objects_age(struct objects *objects);

/* Refreshes the objects of the locks in @names, or @all objects, and adds the changed names. */
int objects_add_changed(struct objects *objects, struct name_table *names, bool all);

#endif
