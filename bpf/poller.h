/* SPDX-License-Identifier: MIT */
/*
 * The thread that turns the BPF maps into samples. It drains them about ten times a second,
 * which keeps them small and lets a lock be named while it still exists.
 */
#ifndef LOCKTOP_BPF_POLLER_H
#define LOCKTOP_BPF_POLLER_H

#include <pthread.h>

#include "bpf/core/config.h"
#include "bpf/sample/cpu_profiler.h"
#include "bpf/sample/task_times.h"
#include "bpf/sample/unseen_programs.h"
#include "bpf/sample/usage_client.h"
#include "bpf/waits/futex_sleepers.h"
#include "bpf/waits/holder_sampler.h"
#include "bpf/waits/preexisting.h"
#include "bpf/waits/tracker.h"
#include "bpf/waits/turn_meter.h"
#include "model/data/sample_queue.h"

struct poller {
	struct tracer tracer;
	struct wait_maps maps;
	struct sample_builder builder;
	struct task_identities identities;
	struct tracker tracker;
	struct holder_sampler sampler;
	struct preexisting preexisting;
	struct futex_sleepers sleepers;
	struct turn_meter turns;
	struct usage_client usage_client;
	struct task_times task_times;
	struct unseen_programs unseen;
	struct cpu_profiler profiler;
	struct sample_queue *queue;

	uint64_t duration, iterations;
	bool early_sample;

	/* The time, own CPU time and losses that the samples sent so far cover. */
	uint64_t sent_until, sent_cpu;
	struct losses sent_lost;

	pthread_t thread;
	bool running;
	int wake_fd;
	_Atomic uint64_t delay;
	_Atomic bool finishing; /* end after one more sample */
	_Atomic bool stopping;	/* end at once */
};

/* Connects the parts of a zeroed @poller to each other. */
int poller_init(struct poller *poller, const struct collector_config *config,
		struct sample_queue *queue);

/* Empties the maps into the sample that is being built, which is then complete up to @now. */
int poller_drain(struct poller *poller, uint64_t *now);

/* Starts the thread. Its first interval begins at tracker.start. */
int poller_start(struct poller *poller);

/* Wakes the thread after a change to one of the atomic members. */
void poller_wake(struct poller *poller);

/* Ends the thread without a last sample, and frees all parts. Returns false if it is stuck. */
bool poller_free(struct poller *poller);

#endif
