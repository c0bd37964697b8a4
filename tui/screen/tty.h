/* SPDX-License-Identifier: MIT */
/*
 * Sets the terminal's termios modes, and restores them however the process ends. The main thread
 * calls these functions, and none waits more than about a second for a stalled terminal.
 */
#ifndef LOCKTOP_TUI_SCREEN_TTY_H
#define LOCKTOP_TUI_SCREEN_TTY_H

#include <stdbool.h>
#include <stddef.h>

/* Sets the reset sequence, which leaves the alternate screen and restores the mouse and cursor. */
void tty_set_reset(const char *bytes, size_t size);

/* Installs a handler that calls tty_release() for each fatal signal that has no handler yet. */
void tty_catch_fatal_signals(void);

bool tty_in_background(void);

/* Sets the modes that the screen needs. The terminal is then "taken" until tty_release(). */
void tty_take(void);
bool tty_is_taken(void);

/*
 * Sends the reset sequence and restores the modes, if the terminal is taken. If the terminal does
 * not accept the sequence within a second, the printer thread sends it later.
 */
void tty_release(void);

#endif
