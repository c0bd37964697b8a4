/* SPDX-License-Identifier: MIT */
/*
 * A process that looks things up where that can block on a stuck lock. A thread would not do,
 * since a process cannot end while one of its threads is blocked uninterruptibly.
 *
 * The two sides exchange whole messages. Only the scout ever waits for room to send one.
 */
#ifndef LOCKTOP_MODEL_BASE_HELPER_PROCESS_H
#define LOCKTOP_MODEL_BASE_HELPER_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A zeroed one has no process. */
struct scout {
	pid_t pid;
	int fd;
	uint64_t silent_since; /* its last message, or the first request after that */
	bool asked;	       /* since its last message */
};

/* Runs @serve in a new process, with no descriptor open but @fd. No thread may be running. */
int scout_start(struct scout *scout, void (*serve)(int fd, const void *context),
		const void *context);
void scout_stop(struct scout *scout);

bool scout_ask(struct scout *scout, const void *request, size_t size);

/* Waits until @deadline, which may have passed, for a message. Returns its size, or 0. */
size_t scout_receive(struct scout *scout, void *message, size_t size, uint64_t deadline);

bool scout_has_died(const struct scout *scout);

/* For how long a scout that owes an answer has sent nothing. */
uint64_t scout_silence(const struct scout *scout);

/* The CPU time that the scout has used. */
uint64_t scout_cpu_time(const struct scout *scout);

#endif
