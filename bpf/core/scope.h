/* SPDX-License-Identifier: MIT */
/*
 * Makes the hooks apply the types, CPUs, processes and threads of a filter. The main thread uses
 * it.
 */
#ifndef LOCKTOP_BPF_CORE_SCOPE_H
#define LOCKTOP_BPF_CORE_SCOPE_H

#include "bpf/core/config.h"
#include "bpf/kernel/tracer.h"

void scope_configure(struct tracer *tracer, const struct collector_config *config);

/* Marks the existing tasks that are in scope. Returns -EINVAL if a requested one is missing. */
int scope_start(struct tracer *tracer, const struct collector_config *config, struct error *error);

#endif
