/* SPDX-License-Identifier: MIT */
/*
 * Key presses and mouse events, independent of curses.
 */
#ifndef LOCKTOP_TUI_SCREEN_INPUT_H
#define LOCKTOP_TUI_SCREEN_INPUT_H

/* A key that types a character is represented by its byte. */
enum key {
	PRESS_TAB = '\t',
	PRESS_ENTER = '\n',
	PRESS_ESCAPE = 27,
	PRESS_BACKSPACE = 127,
	PRESS_UP = 256,
	PRESS_DOWN,
	PRESS_LEFT,
	PRESS_RIGHT,
	PRESS_PAGE_UP,
	PRESS_PAGE_DOWN,
	PRESS_HOME,
	PRESS_END,
	PRESS_BACK_TAB,
	PRESS_F1,
	PRESS_F10,
	PRESS_WHEEL_UP,
	PRESS_WHEEL_DOWN,
	PRESS_CLICK,
	PRESS_OTHER,
};

#define PRESS_CONTROL(letter) ((letter)&0x1f)

struct input {
	int key;
	int x, y; /* of a click */
};

#endif
