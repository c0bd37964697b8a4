/* SPDX-License-Identifier: MIT */
/*
 * Has the kernel apply the types, CPUs, processes and threads of a filter.
 */
#ifndef LOCKTOP_BPF_CORE_SCOPE_H
#define LOCKTOP_BPF_CORE_SCOPE_H

#include "bpf/collector.h"
#include "bpf/kernel/tracer.h"

void scope_configure(struct tracer *tracer, const struct collector_config *config);

/* Marks the tasks that exist. Returns -EINVAL if one that was asked for does not. */
int scope_start(struct tracer *tracer, const struct collector_config *config, struct error *error);

#endif
