/* SPDX-License-Identifier: MIT */
/*
 * The interactive screen. Its event loop runs on the main thread, around one poll().
 */
#ifndef LOCKTOP_TUI_SCREEN_SCREEN_H
#define LOCKTOP_TUI_SCREEN_SCREEN_H

#include "tui/run/session.h"

/* Returns when the user quits or the run is over, with the terminal restored. */
int screen_run(struct session *session, struct error *error);

#endif
