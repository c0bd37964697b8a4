/* SPDX-License-Identifier: MIT */
/*
 * A process that looks things up where that can block on a stuck lock. A thread would not do,
 * since a process cannot end while one of its threads is blocked uninterruptibly.
 *
 * The two sides exchange whole messages. Only the helper process ever waits for room to send one.
 */
#ifndef LOCKTOP_MODEL_BASE_HELPER_PROCESS_H
#define LOCKTOP_MODEL_BASE_HELPER_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A zeroed one has no process. */
struct helper_process {
	pid_t pid;
	int fd;
	uint64_t silent_since; /* its last message, or the first request after that */
	bool asked;	       /* since its last message */
};

/* Runs @serve in a new process, with no descriptor open but @fd. No thread may be running. */
int helper_process_start(struct helper_process *helper, void (*serve)(int fd, const void *context),
			 const void *context);
void helper_process_stop(struct helper_process *helper);

bool helper_process_ask(struct helper_process *helper, const void *request, size_t size);

/* Waits until @deadline, which may have passed, for a message. Returns its size, or 0. */
size_t helper_process_receive(struct helper_process *helper, void *message, size_t size,
			      uint64_t deadline);

/* In the helper: sends @message, whose last member is the string @text, up to that string's NUL. */
void helper_process_reply(int fd, const void *message, const char *text);

bool helper_process_has_died(const struct helper_process *helper);

/* For how long a helper process that owes an answer has sent nothing. */
uint64_t helper_process_silence(const struct helper_process *helper);

/* The CPU time that the helper process has used. */
uint64_t helper_process_cpu_time(const struct helper_process *helper);

#endif
