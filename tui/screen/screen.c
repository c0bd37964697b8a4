// SPDX-License-Identifier: MIT
#include "tui/screen/screen.h"

#include <errno.h>
#include <poll.h>

#include "tui/format/text.h"
#include "tui/run/printer.h"
#include "tui/run/signals.h"
#include "tui/screen/draw.h"
#include "tui/screen/keys.h"
#include "tui/screen/terminal.h"
#include "tui/screen/time_keys.h"

/* How long samples or keys may be handled before the screen is drawn again. */
#define REDRAW_DELAY_MAX (50 * MILLISECOND)
/* A shell sends no signal when it brings a running job to the foreground. */
#define FOREGROUND_CHECK_MS 200

struct screen {
	struct browser browser;
	struct canvas canvas;
	int keyboard;
	bool in_background;
	bool may_stop; /* stop with SIGTTOU if found to be in the background */
	bool behind;   /* the terminal was too busy to take the latest frame */
};

static void handle_signals(struct screen *screen)
{
	struct browser *browser = &screen->browser;
	int signal;

	while ((signal = signals_next())) {
		browser->quitting |= signals_asks_to_end(signal);
		if (signal != SIGTSTP && signal != SIGCONT)
			continue;
		/* After a SIGSTOP the shell has used the terminal, so set it up again. */
		terminal_leave();
		if (signal == SIGTSTP && !browser->quitting)
			signals_suspend();
		screen->may_stop = !browser->session->recorder;
		browser->last_sample_at = clock_now();
	}
}

/* A recording stays on the screen after its end, with whatever could be read of it. */
static int handle_end(struct browser *browser, const struct error *failure)
{
	const struct session *session = browser->session;

	if (failure && (!session->replay || !browser->store->intervals.count))
		return -EIO;
	browser->ended = true;
	browser->quitting |= !session->replay;
	if (failure) {
		browser->replay_error = *failure;
		browser_say(browser, "%s", failure->text);
	} else if (session->replay && replay_warning(session->replay)) {
		browser_say(browser, "%s", replay_warning(session->replay));
	}
	return 0;
}

static int handle_samples(struct browser *browser, struct error *error)
{
	uint64_t deadline = clock_now() + REDRAW_DELAY_MAX;

	while (!browser->ended && clock_now() < deadline) {
		enum session_event event = session_receive(browser->session, error);

		if (event == SESSION_IDLE)
			break;
		browser->version++;
		if (event == SESSION_FAILED || event == SESSION_ENDED)
			return handle_end(browser, event == SESSION_FAILED ? error : NULL);
		browser->last_sample_at = clock_now();
		if (event == SESSION_INTERVAL && browser->session->replay) {
			const struct interval *last = store_newest(browser->store);

			browser->delay = last->end - last->start;
		}
	}
	return 0;
}

/*
 * Handles the waiting keys, and rebuilds the table or page before each without drawing it. Returns
 * 1 if time ran out and keys may be left, and otherwise 0 or -ENOMEM.
 */
static int handle_keys(struct screen *screen)
{
	struct browser *browser = &screen->browser;
	uint64_t deadline = clock_now() + REDRAW_DELAY_MAX;
	struct input input;

	while (!browser->quitting && terminal_read(&input)) {
		int err;

		/* Only quitting works while the progress bar shows. */
		if (browser_progress(browser) >= 0) {
			browser->quitting = keys_is_quit(input.key);
			continue;
		}
		err = draw_update(browser);
		if (err)
			return err;
		keys_handle(browser, &input, &screen->canvas);
		if (clock_now() > deadline)
			return 1;
	}
	return 0;
}

static int show(struct screen *screen)
{
	struct browser *browser = &screen->browser;
	int err;

	screen->in_background = !terminal_enter();
	/*
	 * Stop, as any background job that needs the terminal does. This also makes sudo hand the
	 * terminal over.
	 */
	if (screen->in_background && screen->may_stop)
		raise(SIGTTOU);
	screen->may_stop = false;
	terminal_size(&browser->columns, &browser->rows);
	err = screen->in_background ? 0 : draw_screen(browser, &screen->canvas);
	/* This rearms printer_fd(). A terminal that cannot be written to has hung up. */
	browser->quitting |= printer_error() != 0;
	screen->behind = !err && !screen->in_background && !terminal_show(&screen->canvas);
	return err;
}

/* How long the screen may sleep if nothing happens, in milliseconds, or -1. */
static int idle_timeout(struct screen *screen)
{
	struct browser *browser = &screen->browser;

	if (browser->quitting)
		return 0;
	if (screen->in_background)
		return FOREGROUND_CHECK_MS;
	return browser->ended ? -1 : clock_timeout(browser_stale_at(browser)) ?: 1000;
}

static void await_event(struct screen *screen, bool keys_left)
{
	struct browser *browser = &screen->browser;
	struct pollfd fds[] = {
		{ screen->keyboard, screen->in_background ? 0 : POLLIN, 0 },
		{ browser->saving ? recorder_fd(browser->saving) : -1, POLLIN, 0 },
		{ browser->ended ? -1 : session_fd(browser->session), POLLIN, 0 },
		{ signals_fd(), POLLIN, 0 },
		{ screen->behind ? printer_fd() : -1, POLLIN, 0 },
	};
	struct error error;

	poll(fds, ARRAY_SIZE(fds), keys_left ? 0 : idle_timeout(screen));
	browser->quitting |= fds[0].revents & (POLLHUP | POLLERR | POLLNVAL);
	if (fds[1].revents)
		time_keys_end_save(browser, &error);
}

static int event_loop(struct screen *screen, struct error *error)
{
	struct browser *browser = &screen->browser;
	int keys_left = 0;

	while (!browser->quitting) {
		if (keys_left < 0 || show(screen))
			return error_system(error, -ENOMEM, "cannot draw the screen");
		await_event(screen, keys_left);
		handle_signals(screen);
		keys_left = handle_keys(screen);
		if (handle_samples(browser, error))
			return -EIO;
	}
	return 0;
}

/* Receives the unfinished interval, so that a recording ends at the time when the user quit. */
static int record_last_interval(struct browser *browser, struct error *error)
{
	struct session *session = browser->session;
	struct pollfd ready = { sample_queue_fd(session->queue), POLLIN, 0 };
	int err = 0;

	session_finish(session);
	while (!err && !browser->ended) {
		poll(&ready, 1, session_timeout(session));
		err = handle_samples(browser, error);
	}
	return err;
}

int screen_run(struct session *session, struct error *error)
{
	struct screen *screen = calloc(1, sizeof(*screen));
	struct error ignored;
	int err;

	if (!screen)
		return error_system(error, -ENOMEM, "cannot open the screen");
	browser_init(&screen->browser, session);
	screen->browser.quitting = session->finishing;
	screen->may_stop = true;
	err = screen->keyboard = terminal_open(error);
	if (err >= 0) {
		err = event_loop(screen, error);
		terminal_close();
	}
	if (screen->browser.saving)
		err = time_keys_end_save(&screen->browser, err ? &ignored : error) ?: err;
	if (!err && session->recorder)
		err = record_last_interval(&screen->browser, error);
	if (!err && screen->browser.replay_error.text[0])
		err = error_set(error, -EBADMSG, "%s", screen->browser.replay_error.text);
	else if (screen->browser.ended && session->replay && replay_warning(session->replay))
		text_complain("%s", replay_warning(session->replay));
	browser_free(&screen->browser);
	canvas_free(&screen->canvas);
	free(screen);
	return err;
}
