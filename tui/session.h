/* SPDX-License-Identifier: MIT */
/*
 * What the screen and the reports work from: a store, the channel that feeds it, and the signals
 * that arrive meanwhile. It belongs to the main thread, and does not say where samples come from.
 */
#ifndef LOCKTOP_TUI_SESSION_H
#define LOCKTOP_TUI_SESSION_H

#include <signal.h>

#include "model/channel.h"
#include "model/record/recorder.h"
#include "model/record/replay.h"
#include "tui/command.h"
#include "tui/options.h"

struct session {
	struct options *options;
	struct store store;
	struct channel *channel;
	int signal_fd; /* see session_block_signals() */
	struct command command;
	struct recorder *recorder; /* or NULL */
	struct replay *replay;	   /* the source, if that is a recording */

	/* Requests to the source of samples. Neither waits. */
	void *source;
	void (*set_delay)(void *source, uint64_t delay); /* NULL where the delay is given */
	void (*finish)(void *source);			 /* for session_finish() */
	bool finishing;
};

/*
 * Blocks SIGINT, SIGTERM, SIGHUP, SIGCHLD, SIGWINCH and for the screen SIGTSTP, which then arrive
 * through signal_fd. It must run before any thread starts. A closed pipe or a file size limit
 * becomes an error.
 */
int session_block_signals(struct session *session, struct error *error);

/* The next signal that is pending, or 0. */
int session_next_signal(struct session *session);

/* Has the source send what there is, and close the channel. */
void session_finish(struct session *session);

/* Polls as readable when session_receive() may have news. Ask for it anew before each poll. */
int session_fd(struct session *session);

/*
 * Moves the next sample from the channel into the store, without waiting. Selections and tables
 * are no longer valid unless this returns SESSION_IDLE or SESSION_ENDED.
 */
enum session_news {
	SESSION_FAILED = -1, /* with the reason in @error */
	SESSION_IDLE,
	SESSION_NAMES,
	SESSION_INTERVAL,
	SESSION_ENDED,
};
enum session_news session_receive(struct session *session, struct error *error);

#endif
