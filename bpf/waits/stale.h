/* SPDX-License-Identifier: MIT */
/*
 * Drops open waits whose end was missed, and which would otherwise seem to last for ever. Waits are
 * checked ever more rarely as they age. It runs on the poller's thread.
 */
#ifndef LOCKTOP_BPF_WAITS_STALE_H
#define LOCKTOP_BPF_WAITS_STALE_H

#include "bpf/waits/tracker.h"

/* Call it after each scan. */
void stale_waits_drop(struct tracker *tracker, uint64_t now);

/* The seems_over operation of a source whose waiters do nothing else until the wait ends. */
bool stale_task_has_moved_on(struct tracker *tracker, struct tracked_wait *wait);

#endif
