/* SPDX-License-Identifier: MIT */
/*
 * Looks into open waits, ever more rarely as they age. It drops those whose end was missed, and
 * takes the stacks of the holders that keep the others waiting.
 */
#ifndef LOCKTOP_BPF_WAITS_STALE_H
#define LOCKTOP_BPF_WAITS_STALE_H

#include "bpf/waits/tracker.h"

void stale_waits_drop(struct tracker *tracker, uint64_t now);

#endif
