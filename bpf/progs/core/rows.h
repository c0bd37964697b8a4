/* SPDX-License-Identifier: MIT */
/*
 * Adds up the waits that have ended, in the hook's table for the current generation.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_ROWS_H
#define LOCKTOP_BPF_PROGS_CORE_ROWS_H

#include "bpf/progs/core/maps.h"

/* Counts the wait of @slot, which ended at the time @end. */
int rows_add(struct hook_state *hook, const struct slot *slot, uint64_t end);

#endif
