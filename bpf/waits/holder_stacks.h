/* SPDX-License-Identifier: MIT */
/*
 * Takes the stacks of the tasks that keep others waiting. It runs on the poller's thread.
 */
#ifndef LOCKTOP_BPF_WAITS_HOLDER_STACKS_H
#define LOCKTOP_BPF_WAITS_HOLDER_STACKS_H

#include "bpf/waits/tracker.h"

/* Call it after each scan. A wait's holder stack is renewed whenever the wait is due for a check.
 */
void holder_stacks_take(struct tracker *tracker, uint64_t now);

#endif
