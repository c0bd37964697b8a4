/* SPDX-License-Identifier: MIT */
/*
 * Fits the two contention hooks to this kernel, and attaches them.
 */
#ifndef LOCKTOP_BPF_SOURCES_CONTENTION_H
#define LOCKTOP_BPF_SOURCES_CONTENTION_H

#include "bpf/collector.h"
#include "bpf/kernel/tracer.h"

void contention_configure(struct tracer *tracer, const struct collector_config *config);
int contention_attach(struct tracer *tracer, struct machine *machine, struct error *error);

/* How often the kernel has skipped the begin hook because that was already running. */
uint64_t contention_missed(const struct tracer *tracer);

#endif
