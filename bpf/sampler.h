/* SPDX-License-Identifier: MIT */
/*
 * Samples what every CPU is running, for hotspots.
 */
#ifndef LOCKTOP_BPF_SAMPLER_H
#define LOCKTOP_BPF_SAMPLER_H

#include "bpf/harvest.h"

/* A zeroed one samples nothing. */
struct sampler {
	struct harvest *harvest;
	struct perf_buffer *buffers;
	int map_fd;
	uint64_t period; /* the time that a sample stands for */
	hotspots found;
	int err;
};

/* Says in @machine how it went. A failure costs only the hotspots. */
void sampler_start(struct sampler *sampler, struct harvest *harvest, unsigned int frequency,
		   struct machine *machine);

/* Moves what has been sampled into the harvest. */
int sampler_drain(struct sampler *sampler);

void sampler_free(struct sampler *sampler);

#endif
