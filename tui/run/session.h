/* SPDX-License-Identifier: MIT */
/*
 * What the screen and the reports work from: a store, and the channel that feeds it. It belongs to
 * the main thread, and does not say where samples come from.
 */
#ifndef LOCKTOP_TUI_RUN_SESSION_H
#define LOCKTOP_TUI_RUN_SESSION_H

#include "model/data/sample_queue.h"
#include "model/record/recorder.h"
#include "model/record/replay.h"
#include "tui/cli/options.h"
#include "tui/run/command.h"

struct session {
	struct options *options;
	struct store store;
	struct sample_queue *queue;
	struct command command;
	struct recorder *recorder; /* or NULL */
	struct replay *replay;	   /* the source, if that is a recording */

	/* Requests to the source of samples. Neither waits. */
	void *source;
	void (*set_delay)(void *source, uint64_t delay); /* NULL where the delay is given */
	void (*finish)(void *source);			 /* for session_finish() */
	bool finishing;
	uint64_t deadline; /* for the next sample, while finishing */
};

/* Has the source send what there is, and close the channel. A source that is stuck then fails. */
void session_finish(struct session *session);

/* The longest that a poll of session_fd() may last, in milliseconds, or -1. */
int session_timeout(const struct session *session);

/* Polls as readable when session_receive() may have news. Ask for it anew before each poll. */
int session_fd(struct session *session);

/*
 * Moves the next sample from the channel into the store, without waiting. Selections and tables
 * are no longer valid unless this returns SESSION_IDLE or SESSION_ENDED.
 */
enum session_event {
	SESSION_FAILED = -1, /* with the reason in @error */
	SESSION_IDLE,
	SESSION_NAMES,
	SESSION_INTERVAL,
	SESSION_ENDED,
};
enum session_event session_receive(struct session *session, struct error *error);

#endif
