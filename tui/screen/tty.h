/* SPDX-License-Identifier: MIT */
/*
 * The terminal device: its modes, and getting them back whatever ends the process. The main thread
 * makes these calls, and none of them waits long for a stalled terminal.
 */
#ifndef LOCKTOP_TUI_SCREEN_TTY_H
#define LOCKTOP_TUI_SCREEN_TTY_H

#include <stdbool.h>
#include <stddef.h>

/* Sets the bytes that turn off the alternate screen and the mouse, and show the cursor. */
void tty_set_reset(const char *bytes, size_t size);

/* Has every fatal signal that can be caught, and is not ignored, release the terminal first. */
void tty_catch_fatal_signals(void);

bool tty_in_background(void);

/* Sets the modes that the screen needs. */
void tty_take(void);
bool tty_is_taken(void);

/*
 * Sends the reset and restores the modes, if the terminal is taken. A reset that the terminal does
 * not take within a second is left to the printer.
 */
void tty_release(void);

#endif
