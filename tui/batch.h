/* SPDX-License-Identifier: MIT */
/*
 * Prints reports instead of opening the screen.
 */
#ifndef LOCKTOP_TUI_BATCH_H
#define LOCKTOP_TUI_BATCH_H

#include "tui/run/output.h"
#include "tui/run/session.h"

/* Returns when the source has ended or the reader has gone. Without @output, nothing is printed. */
int batch_run(struct session *session, struct output *output, struct error *error);

#endif
