/* SPDX-License-Identifier: MIT */
/*
 * Receives libbpf's log, which includes the verifier's. It keeps the cause of a failed load for the
 * error message, and copies the whole log to a stream for --debug. The state is global, because
 * libbpf's callback takes no context. Only the main thread loads programs, but any thread may log.
 */
#ifndef LOCKTOP_BPF_KERNEL_LOAD_LOG_H
#define LOCKTOP_BPF_KERNEL_LOAD_LOG_H

#include <stdbool.h>
#include <stdio.h>

struct load_failure {
	char program[64]; /* that libbpf last warned about, or "" */
	char reason[256]; /* the verifier's, or "" */
	/* A lack of memory or descriptors, which libbpf may return as another error, or 0. */
	int shortage;
};

/* Clears the failure, and returns it. The calls of libbpf that follow fill it in. */
const struct load_failure *load_log_begin(void);

/* Copies all messages to @stream from now on, or stops copying if it is NULL. */
void load_log_set_debug(FILE *stream);
bool load_log_is_debug(void);

/* Prints to the debug stream, if there is one. */
void load_log_debug(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
