/* SPDX-License-Identifier: MIT */
/*
 * Adds a note to the sample when a helper process has died or is stuck, or when the paths of
 * cgroups may be wrong. It runs on the poller's thread.
 */
#ifndef LOCKTOP_BPF_SAMPLE_HEALTH_H
#define LOCKTOP_BPF_SAMPLE_HEALTH_H

#include "bpf/sample/usage_client.h"

void health_check(struct sample_builder *builder, const struct usage_client *usage_client);

#endif
