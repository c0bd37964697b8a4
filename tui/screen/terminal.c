// SPDX-License-Identifier: MIT
#include "tui/screen/terminal.h"

#include <curses.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "tui/run/printer.h"
#include "tui/screen/terminfo.h"
#include "tui/screen/tty.h"

#define ESCAPE_DELAY_MS 25
#define DEFAULT_COLOUR (-1)

/* Yellow and white are avoided, since they are unreadable on a light background. */
static const struct {
	short text, background;
	attr_t with_colour, without;
} palette[STYLES] = {
	[STYLE_PLAIN] = { DEFAULT_COLOUR, DEFAULT_COLOUR, A_NORMAL, A_NORMAL },
	[STYLE_FAINT] = { DEFAULT_COLOUR, DEFAULT_COLOUR, A_DIM, A_DIM },
	[STYLE_STRONG] = { DEFAULT_COLOUR, DEFAULT_COLOUR, A_BOLD, A_BOLD },
	[STYLE_LABEL] = { COLOR_CYAN, DEFAULT_COLOUR, A_NORMAL, A_NORMAL },
	[STYLE_TITLE] = { COLOR_CYAN, DEFAULT_COLOUR, A_BOLD, A_BOLD },
	[STYLE_CALM] = { COLOR_GREEN, DEFAULT_COLOUR, A_NORMAL, A_NORMAL },
	[STYLE_WARNING] = { COLOR_MAGENTA, DEFAULT_COLOUR, A_NORMAL, A_NORMAL },
	[STYLE_ALARM] = { COLOR_RED, DEFAULT_COLOUR, A_BOLD, A_BOLD },
	[STYLE_HEADING] = { COLOR_BLACK, COLOR_GREEN, A_NORMAL, A_UNDERLINE },
	[STYLE_SELECTED] = { COLOR_BLACK, COLOR_CYAN, A_NORMAL, A_REVERSE },
};

static const struct {
	int curses_key, key;
} keys[] = {
	{ KEY_UP, PRESS_UP },	      { KEY_DOWN, PRESS_DOWN },
	{ KEY_LEFT, PRESS_LEFT },     { KEY_RIGHT, PRESS_RIGHT },
	{ KEY_PPAGE, PRESS_PAGE_UP }, { KEY_NPAGE, PRESS_PAGE_DOWN },
	{ KEY_HOME, PRESS_HOME },     { KEY_END, PRESS_END },
	{ KEY_BTAB, PRESS_BACK_TAB }, { KEY_F(1), PRESS_F1 },
	{ KEY_F(10), PRESS_F10 },     { KEY_ENTER, PRESS_ENTER },
	{ '\r', PRESS_ENTER },	      { KEY_BACKSPACE, PRESS_BACKSPACE },
	{ '\b', PRESS_BACKSPACE },
};

static struct {
	SCREEN *screen;
	FILE *keyboard;
	FILE *output; /* what curses has written, up to the file's offset */
	attr_t attributes[STYLES];
} terminal;

static void choose_attributes(void)
{
	const char *no_color = getenv("NO_COLOR");
	bool coloured = !(no_color && *no_color) && has_colors() && start_color() == OK &&
			use_default_colors() == OK;

	for (int style = 0; style < STYLES; style++) {
		terminal.attributes[style] = palette[style].without;
		if (coloured && init_pair((short)(style + 1), palette[style].text,
					  palette[style].background) == OK)
			terminal.attributes[style] =
				palette[style].with_colour | COLOR_PAIR(style + 1);
	}
}

static SCREEN *start_curses(void)
{
	/* Ignore SIGTSTP meanwhile, so that curses does not install its own handler. */
	sighandler_t before = signal(SIGTSTP, SIG_IGN);
	SCREEN *screen = newterm(NULL, terminal.output, terminal.keyboard);

	if (!screen && !setenv("TERMINFO", TERMINFO_BUILT_IN, true))
		screen = newterm(TERMINFO_BUILT_IN_NAME, terminal.output, terminal.keyboard);
	signal(SIGTSTP, before);
	return screen;
}

static void discard_output(void)
{
	lseek(fileno(terminal.output), 0, SEEK_SET);
}

/* Reads what curses has written from @offset on. Returns its size, which is 0 at the end. */
static size_t read_output(char *bytes, size_t size, size_t offset)
{
	int fd = fileno(terminal.output);
	size_t left = (size_t)lseek(fd, 0, SEEK_CUR) - offset;
	ssize_t got = pread(fd, bytes, MIN(size, left), (off_t)offset);

	return got > 0 ? (size_t)got : 0;
}

static void send_output(void)
{
	char bytes[16384];

	for (size_t offset = 0, size; (size = read_output(bytes, sizeof(bytes), offset));
	     offset += size)
		if (printer_add(bytes, size))
			clearok(curscr, true);
	discard_output();
}

/* Captures the output of endwin() as the reset sequence. The next refresh() undoes endwin(). */
static void prepare_reset(void)
{
	char bytes[512];

	refresh();
	discard_output();
	endwin();
	tty_set_reset(bytes, read_output(bytes, sizeof(bytes), 0));
	discard_output();
}

int terminal_open(struct error *error)
{
	int fd;

	terminal.keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	if (!terminal.keyboard)
		return error_system(error, -errno,
				    "cannot read keys, which -b does without: /dev/tty");
	fd = memfd_create("locktop-screen", MFD_CLOEXEC);
	terminal.output = fd < 0 ? NULL : fdopen(fd, "w");
	if (!terminal.output) {
		int err = error_system(error, -errno, "cannot open the screen");

		terminal_close();
		return err;
	}
	tty_catch_fatal_signals();
	terminal.screen = start_curses();
	if (!terminal.screen || !tigetstr("cup")) {
		terminal_close();
		return error_set(
			error, -ENOTTY,
			"a terminal of type '%.60s' cannot show the screen; set TERM, or use -b",
			getenv("TERM") ?: "");
	}
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	typeahead(-1);
	set_escdelay(ESCAPE_DELAY_MS);
	mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	mouseinterval(0);
	choose_attributes();
	return fileno(terminal.keyboard);
}

void terminal_close(void)
{
	if (terminal.screen) {
		terminal_leave();
		delscreen(terminal.screen);
	}
	if (terminal.output)
		fclose(terminal.output);
	if (terminal.keyboard != stdin)
		fclose(terminal.keyboard);
	terminal.screen = NULL;
}

void terminal_leave(void)
{
	if (!tty_is_taken())
		return;
	/* The reset moves the cursor to the last line, which depends on the present size. */
	prepare_reset();
	tty_release();
}

bool terminal_enter(void)
{
	int width, height;

	if (!tty_is_taken() && !tty_in_background()) {
		terminal_size(&width, &height);
		prepare_reset();
		tty_take();
		refresh();
		send_output();
	}
	return tty_is_taken();
}

static struct input read_mouse(void)
{
	MEVENT event;

	if (getmouse(&event) != OK)
		return (struct input){ .key = PRESS_OTHER };
	return (struct input){ event.bstate & BUTTON1_PRESSED ? PRESS_CLICK :
			       event.bstate & BUTTON4_PRESSED ? PRESS_WHEEL_UP :
			       event.bstate & BUTTON5_PRESSED ? PRESS_WHEEL_DOWN :
								PRESS_OTHER,
			       event.x, event.y };
}

/*
 * Consumes an escape sequence that curses does not know, which would otherwise act as Esc followed
 * by ordinary keys.
 */
static int read_escape(void)
{
	int next = getch();

	if (next != '[' && next != 'O') {
		if (next != ERR)
			ungetch(next);
		return PRESS_ESCAPE;
	}
	do
		next = getch();
	while (next >= ' ' && next < '@');
	/* Terminals send Home and End this way even if their terminfo entry says otherwise. */
	return next == 'H' ? PRESS_HOME : next == 'F' ? PRESS_END : PRESS_OTHER;
}

bool terminal_read(struct input *input)
{
	int key = tty_is_taken() ? getch() : ERR;

	*input = (struct input){ .key = key < KEY_MIN ? key : PRESS_OTHER };
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (keys[i].curses_key == key)
			input->key = keys[i].key;
	if (key == KEY_MOUSE)
		*input = read_mouse();
	else if (key == PRESS_ESCAPE)
		input->key = read_escape();
	else if (key == PRESS_CONTROL('L'))
		clearok(curscr, true);
	return key != ERR;
}

void terminal_size(int *width, int *height)
{
	struct winsize size;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && is_term_resized(size.ws_row, size.ws_col)) {
		resize_term(size.ws_row, size.ws_col);
		clearok(curscr, true);
	}
	getmaxyx(stdscr, *height, *width);
}

bool terminal_show(const struct canvas *canvas)
{
	if (!printer_is_idle())
		return false;
	erase();
	for (int y = 0; y < canvas->rows; y++) {
		const struct line *line = &canvas->lines.items[y];

		move(y, 0);
		for (size_t from = 0, to = 0; from < line->bytes; from = to) {
			while (to < line->bytes && line->styles[to] == line->styles[from])
				to++;
			attrset((int)terminal.attributes[line->styles[from]]);
			addnstr(line->text + from, (int)(to - from));
		}
	}
	refresh();
	send_output();
	return true;
}
