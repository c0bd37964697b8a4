/* SPDX-License-Identifier: MIT */
/*
 * A live source of samples: the kernel programs, and the thread that polls their maps.
 * The main thread makes all these calls.
 */
#ifndef LOCKTOP_BPF_COLLECTOR_H
#define LOCKTOP_BPF_COLLECTOR_H

#include <sys/types.h>

#include "model/data/machine.h"
#include "model/data/sample_queue.h"
#include "model/query/filter.h"

struct collector_config {
	uint64_t delay;
	uint64_t duration, iterations; /* the channel closes after either; 0 for no limit */

	/* Its types and its scope are applied in the kernel. A command joins its processes. */
	const struct filter *filter;
	pid_t command;

	unsigned int max_stack;
	unsigned int map_entries;  /* keys for each CPU; 0 to suit the machine */
	unsigned int max_sleepers; /* 0 for the default */
	unsigned int frequency;	   /* of samples of what the CPUs run; 0 for none */
	bool all_stacks, user_stacks;
	bool release_stacks; /* also trace holders as they let go, where the kernel can */
	bool cpu_counters;   /* count the time and cycles of the filter's cgroups on each CPU */
	bool early_sample;   /* cut the first interval short, so that a screen fills at once */
	const char *vmlinux, *kallsyms;
};

struct collector;

/*
 * Returns once tracing is on, with what cannot be seen noted in @machine. The last two arguments
 * aside, nothing is used after that but the channel. -EINVAL means a fault in @config.
 */
int collector_start(struct collector **result, const struct collector_config *config,
		    struct sample_queue *queue, struct machine *machine, struct error *error);

/* Neither of these waits. The second makes a last sample, and then closes the channel. */
void collector_set_delay(struct collector *collector, uint64_t delay);
void collector_finish(struct collector *collector);

/*
 * Ends tracing. It takes a bounded time, whatever the machine is stuck on. Returns false if the
 * thread is stuck, and so may still use the channel.
 */
bool collector_free(struct collector *collector);

#endif
