/* SPDX-License-Identifier: MIT */
/*
 * The terminal, through curses. There is one, and only the main thread uses it.
 */
#ifndef LOCKTOP_TUI_SCREEN_TERMINAL_H
#define LOCKTOP_TUI_SCREEN_TERMINAL_H

#include <stdbool.h>

#include "model/error.h"
#include "tui/screen/input.h"
#include "tui/screen/picture.h"

/* Returns the descriptor that keys come from, or a negative errno value. */
int terminal_open(struct error *error);
void terminal_close(void);

/* Returns false if no input is waiting. */
bool terminal_read(struct input *input);

/* Asks the kernel, so it also follows a resize. */
void terminal_size(int *width, int *height);
void terminal_show(const struct picture *picture);

/* Stops the process as Ctrl-Z would, with the terminal restored meanwhile. */
void terminal_suspend(void);

#endif
