/* SPDX-License-Identifier: MIT */
/*
 * A session is what the screen and batch mode work from: a store, and the queue through which a
 * source feeds it. It belongs to the main thread.
 */
#ifndef LOCKTOP_TUI_RUN_SESSION_H
#define LOCKTOP_TUI_RUN_SESSION_H

#include "model/data/sample_queue.h"
#include "model/query/comparison.h"
#include "model/record/recorder.h"
#include "model/record/replay.h"
#include "tui/cli/options.h"
#include "tui/run/command.h"

struct session {
	struct options *options;
	struct store store;
	struct baseline *baseline; /* or NULL */
	struct sample_queue *queue;
	struct command command;
	struct recorder *recorder; /* or NULL */
	struct replay *replay;	   /* the source, if that is a recording */

	/* Requests to the collector, which only main.c knows. Neither waits. NULL in a replay. */
	void *collector;
	void (*set_delay)(void *collector, uint64_t delay);
	void (*finish)(void *collector);

	bool finishing;
	uint64_t deadline; /* for the next sample, while finishing */
};

/* Asks the source to send its last sample and close the queue. A stuck source then times out. */
void session_finish(struct session *session);

/* Returns the timeout for a poll of session_fd() in milliseconds, or -1 for none. */
int session_timeout(const struct session *session);

/* Polls as readable when session_receive() may have an event. Call it again before each poll. */
int session_fd(struct session *session);

/*
 * Moves the next sample from the queue into the store, without waiting. Selections and tables are
 * no longer valid unless this returns SESSION_IDLE or SESSION_ENDED.
 */
enum session_event {
	SESSION_FAILED = -1, /* with the reason in @error */
	SESSION_IDLE,
	SESSION_NAMES, /* a sample that has only names */
	SESSION_INTERVAL,
	SESSION_ENDED,
};
enum session_event session_receive(struct session *session, struct error *error);

#endif
