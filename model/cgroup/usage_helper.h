/* SPDX-License-Identifier: MIT */
/*
 * The helper process that reads the CPU usage of cgroups, and its messages. Its client is
 * bpf/sample/usage_client.c. It is separate from the path helper, so that a long walk delays no
 * reading.
 */
#ifndef LOCKTOP_MODEL_CGROUP_USAGE_HELPER_H
#define LOCKTOP_MODEL_CGROUP_USAGE_HELPER_H

#include "model/base/helper_process.h"
#include "model/data/activity.h"
#include "model/data/cgroup_usage.h"
#include "model/data/machine.h"

/* The most cgroups that are read in each interval, ancestors included. */
#define USAGE_WATCHED_MAX 512

/* The first four topics are requests, and the others are replies. */
enum usage_topic {
	USAGE_SCOPE,  /* also read the listed cgroups, or CPUs, or else the machine, as a whole */
	USAGE_START,  /* open per-CPU counters for the listed cgroups */
	USAGE_READ,   /* add the listed cgroups to those watched, and read them all */
	USAGE_FOLLOW, /* reopen the counters, since cgroups or CPUs have changed */
	USAGE_ENTRIES,
	USAGE_CPUS, /* the list of all CPUs, after hotplug */
	USAGE_DONE, /* ends each reply; its text says why counters could not be opened, or is "" */
};

/* The union is sent only as far as it is used. */
struct usage_message {
	enum usage_topic topic;
	uint32_t size;		     /* bytes used in the union */
	uint64_t start, since;	     /* when the run and the current interval began */
	uint64_t hotplug_steps;	     /* changes whenever a CPU goes online or offline */
	struct time_spent scope_cpu; /* in the first reply to USAGE_READ */
	union {
		/* In a request: a line of "ID PATH" for each cgroup, and of "ID " for each CPU. */
		char text[65536];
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
