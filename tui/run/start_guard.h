/* SPDX-License-Identifier: MIT */
/*
 * The start guard is a thread that handles signals while the main thread is busy starting. On a
 * signal that asks locktop to end, it kills the process. The kernel then kills the helper
 * processes, and an unreleased command exits without running. The thread holds no lock of the C
 * library, so forking remains safe.
 *
 * The main thread makes all these calls.
 */
#ifndef LOCKTOP_TUI_RUN_START_GUARD_H
#define LOCKTOP_TUI_RUN_START_GUARD_H

#include <stdbool.h>

#include "model/base/error.h"

/*
 * Call this after signals_open(). If the run never begins, the guard stays until the process exits.
 * With @may_finish, a signal gives the start half a second to finish, so that there can be a
 * report.
 */
int start_guard_begin(bool may_finish, struct error *error);

/*
 * Call these around opening the report's file and the recording's. Either path may be NULL. A fatal
 * signal then removes the files that are new and still empty.
 */
void start_guard_before_opening(const char *output, const char *recording);
void start_guard_after_opening(void);

/* Hands signals over to the main thread. Returns whether one has already asked to end the run. */
bool start_guard_end(void);

#endif
