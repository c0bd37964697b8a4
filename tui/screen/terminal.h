/* SPDX-License-Identifier: MIT */
/*
 * Displays frames and reads keys through curses, on the main thread. Curses blocks when the
 * terminal stalls, so it writes to a memory file, and the printer thread sends the bytes on.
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
 * terminal_leave() restores the terminal for the shell. terminal_enter() sets it up for the screen,
 * and fails while locktop is in the background. Keys and frames pass only after it has succeeded.
 */
void terminal_leave(void);
bool terminal_enter(void);

/* Returns false if no input is waiting. */
bool terminal_read(struct input *input);

/* Reads the size from the kernel, and resizes the curses screen if it has changed. */
void terminal_size(int *width, int *height);

/* Returns false, showing nothing, if the previous frame is still being sent; see printer_fd(). */
bool terminal_show(const struct canvas *canvas);

#endif
