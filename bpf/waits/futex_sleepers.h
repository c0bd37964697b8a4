/* SPDX-License-Identifier: MIT */
/*
 * Finds the waits for user locks that began before tracing did. Only a thread's stack and code tell
 * a lock from an idle thread, so a helper process judges each thread that sleeps on a futex. A wait
 * gets its slot when the answer comes. All of this runs on the poller's thread, and so does not
 * delay the start.
 */
#ifndef LOCKTOP_BPF_WAITS_FUTEX_SLEEPERS_H
#define LOCKTOP_BPF_WAITS_FUTEX_SLEEPERS_H

#include "bpf/waits/preexisting.h"
#include "bpf/waits/tracker.h"

struct futex_sleepers {
	struct preexisting *preexisting;
	struct tracker *tracker;
	ARRAY(struct found_sleeper) found; /* in the order of their processes */
	size_t unanswered;
};

/* Lists the sleepers, and asks about the first. */
int futex_sleepers_find(struct futex_sleepers *sleepers, struct preexisting *preexisting,
			struct tracker *tracker);

/* Asks about more of them. Call it in each drain. */
void futex_sleepers_ask(struct futex_sleepers *sleepers);

void futex_sleepers_free(struct futex_sleepers *sleepers);

#endif
