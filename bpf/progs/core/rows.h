/* SPDX-License-Identifier: MIT */
/*
 * Adds up the waits that have ended, in the running CPU's table.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_ROWS_H
#define LOCKTOP_BPF_PROGS_CORE_ROWS_H

#include "bpf/progs/core/maps.h"

int rows_add(struct cpu_state *cpu, const struct slot *slot, uint64_t end);

#endif
