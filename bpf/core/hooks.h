/* SPDX-License-Identifier: MIT */
/*
 * Gives the core of the BPF programs, in bpf/progs/core/, the settings that all sources share.
 */
#ifndef LOCKTOP_BPF_CORE_HOOKS_H
#define LOCKTOP_BPF_CORE_HOOKS_H

#include "bpf/core/config.h"
#include "bpf/kernel/tracer.h"

void hooks_configure(struct tracer *tracer, const struct collector_config *config);

#endif
