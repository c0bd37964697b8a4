/* SPDX-License-Identifier: MIT */
/*
 * What the helper process that reads CPU usage is asked, and what it tells. It is not the one that
 * walks the tree, so that a long walk delays no reading.
 */
#ifndef LOCKTOP_MODEL_CGROUP_USAGE_HELPER_H
#define LOCKTOP_MODEL_CGROUP_USAGE_HELPER_H

#include "model/base/helper_process.h"
#include "model/data/cgroup_usage.h"
#include "model/data/machine.h"

/* Cgroups that are read each interval, ancestors included. */
#define USAGE_WATCHED_MAX 512

enum usage_topic {
	USAGE_START,  /* count the paths listed on each CPU; answered with USAGE_DONE */
	USAGE_READ,   /* watch the cgroups listed too, and read all; likewise */
	USAGE_FOLLOW, /* move the counters to the cgroups and CPUs that there are now; likewise */
	USAGE_ENTRIES,
	USAGE_CPUS, /* all of them, since one has come or gone */
	USAGE_DONE, /* with a sentence on counters that could not be opened, or "" */
};

/* Only as much is sent as @size says. */
struct usage_message {
	enum usage_topic topic;
	uint32_t size;		/* of the union */
	uint64_t start, since;	/* of the run, and of the interval */
	uint64_t hotplug_steps; /* changes whenever a CPU comes or goes */
	union {
		char text[65536]; /* in a request, a line of "ID PATH" for each cgroup */
		struct usage entries[1024];
		struct cpu_place cpus[MACHINE_CPUS_MAX];
	};
};

static inline size_t usage_message_size(const struct usage_message *message)
{
	return offsetof(struct usage_message, text) + message->size;
}

int usage_helper_start(struct helper_process *helper);

#endif
