/* SPDX-License-Identifier: MIT */
/*
 * Opens the recordings that a session reads: the part to replay, and the baseline. The main thread
 * makes these calls.
 */
#ifndef LOCKTOP_TUI_RUN_RECORDINGS_H
#define LOCKTOP_TUI_RUN_RECORDINGS_H

#include "tui/run/session.h"

/* Fails with -EINVAL only if --since or --until is at fault. No thread is left running. */
int recordings_open(struct session *session, struct error *error);

/* Call this even after a failure. Returns false if a stuck replay may still use the queue. */
bool recordings_close(struct session *session);

#endif
