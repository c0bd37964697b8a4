/* SPDX-License-Identifier: MIT */
/*
 * A screen without a terminal, which tests read as text. With UPDATE_SCREENS=1 the expected screens
 * are written anew, to be read in a diff.
 */
#ifndef LOCKTOP_TESTS_UNIT_SCREEN_H
#define LOCKTOP_TESTS_UNIT_SCREEN_H

#include "tests/unit/scenes.h"
#include "tui/screen/browser.h"
#include "tui/screen/input.h"

#define UP "\x01"
#define DOWN "\x02"
#define LEFT "\x03"
#define RIGHT "\x04"
#define ESC "\x1b"

#define TEST(name) cmocka_unit_test_teardown(name, close_screen)

extern struct test_screen {
	struct options options;
	struct session session;
	struct browser browser;
	struct canvas canvas;
	char text[CANVAS_ROWS_MAX * (LINE_BYTES_MAX + 1)];
} screen;

void open_screen(void (*scene)(struct store *), const char *options, int width, int rows);
int close_screen(void **state);

/* Draws the screen, checks that every line is inert and fits, and returns the text. */
const char *look(void);

void act(struct input input);
const char *press(const char *keys);
void click_on(const char *text);
const char *selected_line(void);

/* The last line that has @text, and the style of that text. Both fail if there is none. */
const char *line_with(const char *text);
enum style style_of(const char *text);

/* Compares @seen with the screen of that name in tests/screen/expected/. */
void assert_screen(const char *name, const char *seen);

#endif
