/* SPDX-License-Identifier: MIT */
/*
 * Looks through the processes in scope for programs that have locks which cannot be seen, so that
 * the verdict does not take their silence for calm. After the start it runs on the poller's thread.
 */
#ifndef LOCKTOP_BPF_SAMPLE_UNSEEN_PROGRAMS_H
#define LOCKTOP_BPF_SAMPLE_UNSEEN_PROGRAMS_H

#include "bpf/core/config.h"
#include "bpf/kernel/tracer.h"
#include "model/data/unseen.h"
#include "model/programs/reader.h"

/* Any further processes in scope are not looked at. */
#define UNSEEN_PROCESSES_MAX 256

struct scope_process {
	uint64_t instance;
	uint64_t listed; /* the time of the last listing that had it */
	unsigned int listings;
	unseen_set unseen;
};

/* A zeroed one finds nothing. */
struct unseen_programs {
	struct tracer *tracer;
	struct reader *reader;
	struct scope_process processes[UNSEEN_PROCESSES_MAX];
	size_t count;
	uint64_t listed, period; /* the time of the last listing, and until the next */
	unseen_set found;	 /* since the last sample */
};

/* Starts to look, if the class user is traced and the scope is one of tasks or cgroups. */
void unseen_programs_start(struct unseen_programs *programs, struct tracer *tracer,
			   struct reader *reader, const struct collector_config *config);

/* Call it in each drain. */
void unseen_programs_look(struct unseen_programs *programs, uint64_t now);

/* Returns the kinds of program that were in scope since the last call. */
unseen_set unseen_programs_take(struct unseen_programs *programs);

#endif
