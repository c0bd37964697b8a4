/* SPDX-License-Identifier: MIT */
/*
 * A thread that takes signals while the main thread is busy starting, and ends the process by
 * one that asks for that. The kernel then kills the helper processes, and a command that is still
 * held back exits unrun. The thread holds no lock of the C library, so forking remains safe.
 *
 * The main thread makes all these calls.
 */
#ifndef LOCKTOP_TUI_RUN_START_GUARD_H
#define LOCKTOP_TUI_RUN_START_GUARD_H

#include <stdbool.h>

#include "model/base/error.h"

/*
 * Call it after signals_open(). A process whose run never begins stays guarded until it exits. With
 * @may_finish, a signal leaves the start half a second to finish, so that there can be a report.
 */
int start_guard_begin(bool may_finish, struct error *error);

/*
 * These two enclose the opening of the report's file and the recording's. Either path may be
 * NULL. A signal removes those files that did not exist before.
 */
void start_guard_before_opening(const char *output, const char *recording);
void start_guard_after_opening(void);

/* Hands signals over to the main thread. Returns whether one has already asked to end the run. */
bool start_guard_end(void);

#endif
