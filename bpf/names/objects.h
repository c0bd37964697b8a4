/* SPDX-License-Identifier: MIT */
/*
 * Follows the files and processes that locks belong to, so that the locks' objects stay right when
 * those are renamed. It changes names in a catalog that the caller keeps.
 */
#ifndef LOCKTOP_BPF_NAMES_OBJECTS_H
#define LOCKTOP_BPF_NAMES_OBJECTS_H

#include "bpf/names/paths.h"
#include "model/data/name.h"

struct objects {
	struct tracer *tracer;
	struct name_table *known; /* of locks, whose epoch is the generation */
	struct path_reader paths;
	ARRAY(struct followed) followed;
	struct idmap index;
	size_t turn;			    /* where the next look at idle objects starts */
	unsigned int looks;		    /* that waits have caused in this generation */
	uint32_t start_time, exec_id, comm; /* offsets in a task_struct */
};

void objects_start(struct objects *objects, struct tracer *tracer, struct name_table *known);
void objects_free(struct objects *objects);

/* Sets @text to the object of a lock that has a home and is new to the catalog. It may be empty. */
void objects_follow(struct objects *objects, const struct wait_labels *labels, char text[PATH_MAX]);

/* For a further wait on a lock. */
void objects_use(struct objects *objects, const struct wait_labels *labels);

/* Before the catalog is swept: marks the locks as used that are to be followed further. */
void objects_keep(struct objects *objects);

/* Starts a generation, and looks at a few objects in turn. */
void objects_age(struct objects *objects);

/* Looks at the objects of the locks in @names, or at @all, and adds every name that has changed. */
int objects_tell(struct objects *objects, struct name_table *names, bool all);

#endif
