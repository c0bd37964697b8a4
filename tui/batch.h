/* SPDX-License-Identifier: MIT */
/*
 * Runs a session that prints reports instead of opening the screen, on the main thread.
 */
#ifndef LOCKTOP_TUI_BATCH_H
#define LOCKTOP_TUI_BATCH_H

#include "tui/run/output.h"
#include "tui/run/session.h"

/* Returns when the source has ended or the reader has gone. A NULL @output prints no reports. */
int batch_run(struct session *session, struct output *output, struct error *error);

#endif
