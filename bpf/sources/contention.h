/* SPDX-License-Identifier: MIT */
/*
 * Fits the two contention hooks to this kernel, and attaches them.
 */
#ifndef LOCKTOP_BPF_SOURCES_CONTENTION_H
#define LOCKTOP_BPF_SOURCES_CONTENTION_H

#include "bpf/collector.h"
#include "bpf/kernel/tracer.h"

void hooks_configure(struct tracer *tracer, const struct collector_config *config);
int hooks_attach(struct tracer *tracer, struct machine *machine, struct error *error);

/* How often the kernel has skipped the begin hook because that was already running. */
uint64_t hooks_missed(const struct tracer *tracer);

#endif
