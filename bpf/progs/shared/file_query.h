/* SPDX-License-Identifier: MIT */
/*
 * What user space shares with the programs that it runs to learn about a wait for a file lock.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_FILE_QUERY_H
#define LOCKTOP_BPF_PROGS_SHARED_FILE_QUERY_H

#include "bpf/progs/shared/labels.h"

#define FILE_TAKERS 8192

/* Who was granted a lock. A newer lock may overwrite the entry, which loses only these hints. */
struct file_taker {
	uint64_t key;
	uint32_t thread;
	uint32_t heir; /* who may have the file once the taker has gone; at first its parent */
};

/* The granted lock that is in a request's way. */
struct file_blocker {
	uint64_t owner; /* its struct file or files_struct, or 0 if there is no such lock */
	uint64_t key;	/* in the table of takers */
	uint64_t task;	/* that holds it, or 0 */
	uint32_t steps; /* that the search took, through locks and descriptors */
};

struct file_query {
	struct wait_labels labels;
	struct file_blocker blocker;
	bool for_chains; /* the question is whom the waiter depends on */

	uint64_t task;		/* a possible waiter, or a possible heir of the blocker */
	uint32_t stack_pointer; /* the offset of the saved one in a task_struct */
};

#endif
