/* SPDX-License-Identifier: MIT */
/*
 * The tasks that were already blocked when tracing began, and so fire no begin event.
 * A proven wait gets a slot, in which the end hook ends it like any other.
 */
#ifndef LOCKTOP_BPF_WAITS_PREEXISTING_H
#define LOCKTOP_BPF_WAITS_PREEXISTING_H

#include "bpf/sample/builder.h"

struct unproven {
	struct wait_labels labels;
	uint64_t since, switches;
	bool seen;
};

struct blocked {
	struct tracer *tracer;
	struct tables *tables;
	struct harvest *harvest;
	ARRAY(struct unproven) tasks;
	struct idmap index; /* by task id, as they were found */
};

/* Once the hooks are attached. */
int blocked_find(struct blocked *blocked, struct machine *machine);

/* Keeps the names of their stacks, which are otherwise forgotten within a long interval. */
void blocked_keep(const struct blocked *blocked);

/* Adds those that are blocked for an unknown reason, and have not run since, to the sample. */
void blocked_report(struct blocked *blocked, uint64_t now);

void blocked_free(struct blocked *blocked);

#endif
