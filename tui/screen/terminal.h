/* SPDX-License-Identifier: MIT */
/*
 * The terminal, through curses. There is one, and only the main thread uses it. Curses waits for
 * its output, so it writes to a file in memory, and the printer passes the bytes on.
 */
#ifndef LOCKTOP_TUI_SCREEN_TERMINAL_H
#define LOCKTOP_TUI_SCREEN_TERMINAL_H

#include <stdbool.h>

#include "model/base/error.h"
#include "tui/screen/canvas.h"
#include "tui/screen/input.h"

/*
 * Returns the descriptor that keys come from, or a negative errno value. The printer must have been
 * started on standard output.
 */
int terminal_open(struct error *error);
void terminal_close(void);

/*
 * Gives the terminal back as it was found, and takes it again. Taking it fails while locktop is in
 * the background. Keys are read and pictures shown only while it is taken.
 */
void terminal_leave(void);
bool terminal_enter(void);

/* Returns false if no input is waiting. */
bool terminal_read(struct input *input);

/* Asks the kernel, so it also follows a resize. */
void terminal_size(int *width, int *height);

/* Returns false if the terminal has not yet taken the last canvas; see printer_fd(). */
bool terminal_show(const struct canvas *canvas);

#endif
