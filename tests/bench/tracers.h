/* SPDX-License-Identifier: MIT */
/*
 * Switches an unchanged tracer on and off within milliseconds. While it is off, its programs are
 * detached, its perf events are disabled and its process is stopped. A tracer that uses no raw
 * tracepoint is started and ended instead. A failure ends the program.
 */
#ifndef TESTS_BENCH_TRACERS_H
#define TESTS_BENCH_TRACERS_H

#include <stddef.h>
#include <sys/types.h>

/* The descriptor on which the preloaded release_links.so listens. */
#define RELEASE_SOCKET 99

#define TRACER_HOOKS_MAX 64

struct switched_hook {
	char tracepoint[64];
	int program, link;
};

/* A zeroed one traces nothing. */
struct switched_tracer {
	const char *command;
	pid_t pid;
	int input, output, socket;
	struct switched_hook hooks[TRACER_HOOKS_MAX];
	size_t hook_count;
};

/*
 * The shell runs @command, which must copy its input to its output while it traces, as a tracer of
 * `cat` does. The tracer is off afterwards.
 */
void switched_open(struct switched_tracer *tracer, const char *command);

/* Programs that do nothing, on the tracepoints of @model. */
void switched_open_empty(struct switched_tracer *tracer, const struct switched_tracer *model);

void switched_on(struct switched_tracer *tracer);
void switched_off(struct switched_tracer *tracer);
void switched_close(struct switched_tracer *tracer);

#endif
