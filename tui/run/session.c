// SPDX-License-Identifier: MIT
#include "tui/run/session.h"

#include <errno.h>

#include "tui/format/text.h"

/* How long a source that was asked to finish may send nothing. */
#define FINISH_TIMEOUT_SECONDS 5

static void renew_deadline(struct session *session)
{
	session->deadline = clock_now() + FINISH_TIMEOUT_SECONDS * SECOND;
}

void session_finish(struct session *session)
{
	if (session->finishing)
		return;
	session->finishing = true;
	renew_deadline(session);
	if (session->replay)
		replay_finish(session->replay);
	else
		session->finish(session->collector);
}

int session_timeout(const struct session *session)
{
	return session->finishing ? clock_timeout(session->deadline) : -1;
}

/*
 * Returns the descriptor to poll while the recorder is full, or -1. Unlike live tracing, a replay
 * can wait for the recorder, until it is asked to finish.
 */
static int recorder_wait_fd(struct session *session)
{
	return session->replay && session->recorder && !session->finishing ?
		       recorder_room_fd(session->recorder) :
		       -1;
}

int session_fd(struct session *session)
{
	int fd = recorder_wait_fd(session);

	return fd >= 0 ? fd : sample_queue_fd(session->queue);
}

static enum session_event event_without_sample(struct session *session, struct error *error)
{
	if (sample_queue_ended(session->queue, error))
		return error->text[0] ? SESSION_FAILED : SESSION_ENDED;
	if (session_timeout(session) || sample_queue_backlog(session->queue))
		return SESSION_IDLE;
	error_set(error, -ETIMEDOUT, "%s has been stuck for %d s, so the end of the run is missing",
		  session->replay ? "reading the recording" : "reading the kernel's tables",
		  FINISH_TIMEOUT_SECONDS);
	return SESSION_FAILED;
}

static void pass_on_recorder_news(struct session *session)
{
	struct machine *machine = &session->store.machine;
	char *news = recorder_take_news(session->recorder);

	if (news && session->options->batch)
		text_complain("%s", news);
	else if (news)
		note_list_update(&machine->notes, machine->start_notes, news);
	free(news);
}

enum session_event session_receive(struct session *session, struct error *error)
{
	enum session_event event;
	struct sample *sample;
	int err;

	if (recorder_wait_fd(session) >= 0)
		return SESSION_IDLE;
	sample = sample_queue_receive(session->queue);
	if (!sample)
		return event_without_sample(session, error);
	renew_deadline(session);
	event = sample->end ? SESSION_INTERVAL : SESSION_NAMES;
	err = store_add(&session->store, sample);
	if (err) {
		error_system(error, err, "cannot keep a sample");
		return SESSION_FAILED;
	}
	if (event == SESSION_INTERVAL && session->recorder) {
		err = recorder_add(session->recorder, &session->store, error);
		pass_on_recorder_news(session);
	}
	/* A reader that has gone ends the run, as it does for reports. */
	if (err == -EPIPE)
		session_finish(session);
	return err && err != -EPIPE ? SESSION_FAILED : event;
}
