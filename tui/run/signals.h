/* SPDX-License-Identifier: MIT */
/*
 * The signals that locktop acts on. They are blocked in every thread and helper process, and are
 * read from a descriptor by one thread at a time.
 */
#ifndef LOCKTOP_TUI_RUN_SIGNALS_H
#define LOCKTOP_TUI_RUN_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

#include "model/base/error.h"

/* A shell reports death by a signal as this exit status plus the signal's number. */
#define STATUS_SIGNALLED 128

/*
 * Blocks SIGINT, SIGTERM, SIGHUP, SIGCHLD, SIGWINCH and, for the screen, SIGTSTP and SIGCONT. It
 * must run before any thread starts. A closed pipe or a file size limit becomes an error.
 *
 * An ignored SIGTSTP stays ignored, and so does an ignored SIGHUP where there is no screen. SIGINT
 * always ends the run, since a shell ignores it for every background job that a script starts.
 */
int signals_open(bool screen, struct error *error);

/* Polls as readable while a signal is pending. */
int signals_fd(void);

/* Returns the next pending signal, or 0. */
int signals_next(void);

/* Returns true for SIGINT, SIGTERM and SIGHUP. */
bool signals_asks_to_end(int signal);

/*
 * Returns true once a signal means that locktop must not wait for a stalled output. A first Ctrl-C
 * does not: it is how the user asks for the report, which a pager may then read slowly.
 */
bool signals_are_urgent(void);

/* Stops the process as Ctrl-Z would, and returns once it is continued. */
void signals_suspend(void);

/* Ends the process as the signal @number does by default. A signal handler may call this. */
void signals_die(int number) __attribute__((noreturn));

#endif
