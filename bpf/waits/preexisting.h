/* SPDX-License-Identifier: MIT */
/*
 * The tasks that were already blocked when tracing began, and so fire no begin event.
 * A proven wait gets a slot, in which the end hook ends it like any other.
 */
#ifndef LOCKTOP_BPF_WAITS_PREEXISTING_H
#define LOCKTOP_BPF_WAITS_PREEXISTING_H

#include "bpf/sample/builder.h"

struct blocked_task {
	struct wait_labels labels;
	uint64_t since, switches;
	bool seen;
};

struct preexisting {
	struct tracer *tracer;
	struct wait_maps *maps;
	struct sample_builder *builder;
	ARRAY(struct blocked_task) tasks;
	struct idmap index; /* by task id, as they were found */
};

/* Once the hooks are attached. */
int preexisting_find(struct preexisting *preexisting, struct machine *machine);

/* Keeps the names of their stacks, which are otherwise forgotten within a long interval. */
void preexisting_keep(const struct preexisting *preexisting);

/* Adds those that are blocked for an unknown reason, and have not run since, to the sample. */
void preexisting_report(struct preexisting *preexisting, uint64_t now);

void preexisting_free(struct preexisting *preexisting);

#endif
