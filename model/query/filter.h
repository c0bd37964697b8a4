/* SPDX-License-Identifier: MIT */
/*
 * The waits that the command line asks for. A wait must match one item in every list that is not
 * empty, so a zeroed filter accepts everything. A filter borrows its strings, and is applied on the
 * main thread.
 */
#ifndef LOCKTOP_MODEL_QUERY_FILTER_H
#define LOCKTOP_MODEL_QUERY_FILTER_H

#include "model/store/store.h"

/* The most items in one list. */
#define FILTER_ITEMS_MAX 1024

struct filter_name {
	const char *text;
	bool matched; /* set by filter_accepts(), so that a typo can be pointed out */
};

typedef ARRAY(struct filter_name) filter_names;
typedef ARRAY(uint32_t) filter_numbers;

struct filter {
	type_set types;
	filter_names locks;	/* addresses, names or objects */
	filter_names functions; /* part of a function's name, anywhere in the stack */

	/* The scope. A live run applies it in the kernel, where it also covers descendant tasks. */
	filter_numbers cpus, pids, tids; /* the last two count as one list, with the processes */
	filter_names processes;		 /* by name, as pidof takes them */
	filter_names cgroups;		 /* paths, with no trailing slash */
	bool scope_applied;
	bool task_matched; /* some wait matched pids or tids; valid unless scope_applied */
};

bool filter_accepts(struct filter *filter, const struct store *store, const struct wait_key *key);
/* True if @task, which may be NULL, is among the pids, tids or processes. */
bool filter_lists_task(struct filter *filter, const struct name *task);
bool filter_is_empty(const struct filter *filter);
/* True if a live run applies part of the filter in the kernel: the scope or the types. */
bool filter_limits_tracing(const struct filter *filter);
void filter_free(struct filter *filter);

static inline bool filter_names_tasks(const struct filter *filter)
{
	return filter->pids.count || filter->tids.count || filter->processes.count;
}

#endif
