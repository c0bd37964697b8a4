/* SPDX-License-Identifier: MIT */
/*
 * Joining a thread at exit, which must take a bounded time whatever the thread is stuck on.
 */
#ifndef LOCKTOP_MODEL_BASE_THREAD_H
#define LOCKTOP_MODEL_BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

#include "model/base/clock.h"

#define THREAD_JOIN_TIMEOUT (2 * SECOND)

/* Returns false if @thread is still running. Nothing that it uses may be freed then. */
static inline bool thread_join_briefly(pthread_t thread)
{
	struct timespec deadline = clock_timespec(clock_read(CLOCK_REALTIME) + THREAD_JOIN_TIMEOUT);

	return !pthread_timedjoin_np(thread, NULL, &deadline);
}

#endif
