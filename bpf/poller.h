/* SPDX-License-Identifier: MIT */
/*
 * The thread that turns the kernel's tables into samples. It drains them about ten times a second,
 * which keeps them small and lets a lock be named while it still exists.
 */
#ifndef LOCKTOP_BPF_POLLER_H
#define LOCKTOP_BPF_POLLER_H

#include <pthread.h>

#include "bpf/collector.h"
#include "bpf/sample/cpu_profiler.h"
#include "bpf/sample/usage_client.h"
#include "bpf/waits/preexisting.h"
#include "bpf/waits/tracker.h"

struct poller {
	struct tracer tracer;
	struct wait_maps maps;
	struct sample_builder builder;
	struct tracker tracker;
	struct preexisting preexisting;
	struct usage_client usage_client;
	struct cpu_profiler profiler;
	struct sample_queue *queue;

	uint64_t duration, iterations;
	bool early_sample;

	/* What the samples so far account for. */
	uint64_t sent_until, sent_cpu;
	struct losses sent_lost;

	pthread_t thread;
	bool running;
	int wake_fd;
	_Atomic uint64_t delay;
	_Atomic bool finishing, dropping;
};

/* Connects the parts of a zeroed @poller to each other. */
int poller_init(struct poller *poller, const struct collector_config *config,
		struct sample_queue *queue);

/* Empties the tables into the harvest, and sets @now to the time up to which that is complete. */
int poller_drain(struct poller *poller, uint64_t *now);

/* The first interval began at the watch's start. */
int poller_start(struct poller *poller);

/* Has the thread look at the atomic members. */
void poller_wake(struct poller *poller);

/* Ends the thread without a last sample, and frees all parts. Returns false if it is stuck. */
bool poller_free(struct poller *poller);

#endif
