/* SPDX-License-Identifier: MIT */
/*
 * Traces the running kernel: it loads the BPF programs, and starts the thread that polls their
 * maps. The main thread makes all these calls.
 */
#ifndef LOCKTOP_BPF_COLLECTOR_H
#define LOCKTOP_BPF_COLLECTOR_H

#include "bpf/core/config.h"
#include "model/data/machine.h"
#include "model/data/sample_queue.h"

struct collector;

/*
 * Returns once tracing is on, with what cannot be seen noted in @machine. Samples then arrive in
 * @queue, which is the only argument that is used after the call. -EINVAL means a fault in @config.
 */
int collector_start(struct collector **result, const struct collector_config *config,
		    struct sample_queue *queue, struct machine *machine, struct error *error);

/* Neither blocks. After the second, the poller sends a last sample and closes the queue. */
void collector_set_delay(struct collector *collector, uint64_t delay);
void collector_finish(struct collector *collector);

/*
 * Ends tracing. It takes a bounded time, whatever the machine is stuck on. Returns false if the
 * thread is stuck, and so may still use the queue.
 */
bool collector_free(struct collector *collector);

#endif
