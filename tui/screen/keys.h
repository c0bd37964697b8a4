/* SPDX-License-Identifier: MIT */
/*
 * The one table of key bindings, which feeds the screen and its help.
 */
#ifndef LOCKTOP_TUI_SCREEN_KEYS_H
#define LOCKTOP_TUI_SCREEN_KEYS_H

#include "tui/screen/browser.h"
#include "tui/screen/input.h"

#define BINDING_KEYS_MAX 10

struct binding {
	const char *label; /* the keys as the help shows them; NULL for the heading of a group */
	const char *help;
	void (*act)(struct browser *browser, int which);
	struct {
		int key, which;
	} keys[BINDING_KEYS_MAX];
};

/* Ends with an entry that has no help. */
extern const struct binding bindings[];

/* The contents must be up to date. @canvas is what the user saw, for clicks. */
void keys_handle(struct browser *browser, const struct input *input, const struct canvas *canvas);

bool keys_is_quit(int key);

#endif
