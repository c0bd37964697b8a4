/* SPDX-License-Identifier: MIT */
/*
 * The table of key bindings, from which the main thread handles input and writes the help.
 */
#ifndef LOCKTOP_TUI_SCREEN_KEYS_H
#define LOCKTOP_TUI_SCREEN_KEYS_H

#include "tui/screen/browser.h"
#include "tui/screen/input.h"

#define BINDING_KEYS_MAX 10

struct binding {
	const char *label; /* the keys as the help shows them; NULL for the heading of a group */
	const char *help;
	void (*act)(struct browser *browser, int arg);
	struct {
		int key, arg;
	} keys[BINDING_KEYS_MAX];
};

/* The last entry has no help text. */
extern const struct binding bindings[];

/* Call draw_update() first. Clicks are looked up in @canvas, the frame that the user saw. */
void keys_handle(struct browser *browser, const struct input *input, const struct canvas *canvas);

bool keys_is_quit(int key);

#endif
