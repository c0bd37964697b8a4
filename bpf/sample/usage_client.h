/* SPDX-License-Identifier: MIT */
/*
 * Asks the usage helper process for the CPU usage of the cgroups in each sample and of the scope,
 * and adds the replies to the sample. After the start it runs on the poller's thread.
 */
#ifndef LOCKTOP_BPF_SAMPLE_USAGE_CLIENT_H
#define LOCKTOP_BPF_SAMPLE_USAGE_CLIENT_H

#include "bpf/core/config.h"
#include "bpf/sample/builder.h"
#include "model/cgroup/usage_helper.h"

struct usage_client {
	struct helper_process helper;
	bool asked; /* a request is not yet answered in full */
	uint64_t start, asked_at;
	bool counting;			   /* per-CPU counters are in use */
	uint64_t new_paths, hotplug_steps; /* these counts as of the last request */
	char counter_error[512];	   /* the last problem that the helper reported */
	struct usage_message message;
};

/* Enables the BPF program that counts CPU hotplug steps, which the CPU profiler needs too. */
void usage_client_configure(struct tracer *tracer);

/* If the cgroups in scope get per-CPU counters, @machine records the outcome. */
void usage_client_start(struct usage_client *client, struct sample_builder *builder,
			const struct collector_config *config, struct machine *machine);

/* Asks the helper to move its counters if cgroups or CPUs have changed. It does not wait. */
int usage_client_follow(struct usage_client *client, struct sample_builder *builder);

/* Reads the interval that ends at @now. Replies that miss @deadline go into a later sample. */
int usage_client_read(struct usage_client *client, struct sample_builder *builder, uint64_t now,
		      uint64_t deadline);

#endif
