/* SPDX-License-Identifier: MIT */
/*
 * Adds to each sample what its cgroups used of the CPUs, which a helper process reads.
 */
#ifndef LOCKTOP_BPF_SAMPLE_USAGE_CLIENT_H
#define LOCKTOP_BPF_SAMPLE_USAGE_CLIENT_H

#include "bpf/sample/builder.h"
#include "model/cgroup/usage_helper.h"

struct usage_client {
	struct helper_process helper;
	bool asked; /* and not yet answered in full */
	uint64_t start, asked_at;
	bool counting;			  /* on each CPU */
	uint64_t arrivals, hotplug_steps; /* of cgroups and CPUs, as of the last request */
	char trouble[512];		  /* with the counters, as last told */
	struct usage_message message;
};

/* Asks for the program that counts the steps of CPU hotplug, which the sampler needs too. */
void usage_client_configure(struct tracer *tracer);

/* With @per_cpu, the cgroups of the scope get counters, and @machine says how that went. */
void usage_client_start(struct usage_client *usage_client, struct sample_builder *builder,
			bool per_cpu, struct machine *machine);

/* Has the counters move to new cgroups and CPUs, without waiting for the interval's end. */
int usage_client_follow(struct usage_client *usage_client, struct sample_builder *builder);

/* Reads the interval that ends at @now. What has not come by @deadline goes into a later sample. */
int usage_client_read(struct usage_client *usage_client, struct sample_builder *builder,
		      uint64_t now, uint64_t deadline);

#endif
