/* SPDX-License-Identifier: MIT */
/*
 * Takes the stacks of the tasks that keep others waiting. It runs on the poller's thread.
 */
#ifndef LOCKTOP_BPF_WAITS_HOLDER_STACKS_H
#define LOCKTOP_BPF_WAITS_HOLDER_STACKS_H

#include "bpf/waits/tracker.h"

/*
 * Renews a holder's stack whenever its wait is due for a check. So call it after each scan and
 * before stale_waits_drop(), which schedules the next check.
 */
void holder_stacks_take(struct tracker *tracker, uint64_t now);

#endif
