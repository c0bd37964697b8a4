// SPDX-License-Identifier: MIT
#include "tui/batch.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "tui/report/format.h"
#include "tui/report/series.h"

/* A recording that opens sooner than this needs no word about it. */
#define PROGRESS_AFTER SECOND

struct batch {
	struct session *session;
	struct output *output;
	struct report report;
	struct series_set series;

	uint64_t began;
	int progress; /* as last shown, or 0 */
};

/* Returns whether a signal asked to stop. */
static bool take_signals(void *context)
{
	struct batch *batch = context;
	struct session *session = batch->session;
	bool asked = false;
	int signal;

	while ((signal = session_next_signal(session))) {
		bool stops = signal != SIGCHLD && signal != SIGWINCH;

		if (stops || (signal == SIGCHLD && command_reap(&session->command) &&
			      !session->command.interrupted))
			session_finish(session);
		asked |= stops;
		session->command.interrupted |= stops;
	}
	return asked;
}

static int render(struct report *report, char **bytes, size_t *size)
{
	int err;

	report->out = open_memstream(bytes, size);
	if (!report->out)
		return -ENOMEM;
	err = report->options->format->write(report);
	return fclose(report->out) ? -ENOMEM : err;
}

static int print(struct batch *batch, uint64_t span, struct error *error)
{
	struct options *options = batch->session->options;
	const struct output_patience patience = { batch->session->signal_fd, take_signals, batch };
	struct report *report = &batch->report;
	char *bytes = NULL;
	size_t size;
	int err = report_build(report, &options->filter, span) ?: render(report, &bytes, &size);

	if (err)
		error_system(error, err, "cannot make a report");
	else
		err = output_write(batch->output, bytes, size, &patience, error);
	free(bytes);
	report->written++;
	for (size_t i = 0;
	     !err &&
	     (!options->format->has_notes || (options->quiet && options->format->for_people)) &&
	     i < report->notes.count;
	     i++)
		text_complain("%s", report->notes.texts[i]);
	return err;
}

static void show_progress(struct batch *batch)
{
	int progress = batch->session->replay ? replay_progress(batch->session->replay) : 0;

	if (progress > batch->progress && clock_now() - batch->began > PROGRESS_AFTER &&
	    isatty(STDERR_FILENO)) {
		fprintf(stderr, "\rReading the recording: %d%%", progress);
		batch->progress = progress;
	}
}

static int take_interval(struct batch *batch, struct error *error)
{
	struct session *session = batch->session;
	int err = 0;

	if (batch->output && !session->options->each_interval) {
		show_progress(batch);
		return 0;
	}
	if (batch->output)
		err = print(batch, SPAN_LAST_INTERVAL, error);
	store_reset(&session->store);
	return err;
}

static int follow(struct batch *batch, struct error *error)
{
	struct session *session = batch->session;
	bool piped = session->options->record && !strcmp(session->options->record, "-");

	for (;;) {
		/* With no events asked for, an output tells only of its reader's going. */
		struct pollfd fds[] = {
			{ batch->output ? batch->output->fd : -1, 0, 0 },
			{ piped && !session->finishing ? STDOUT_FILENO : -1, 0, 0 },
			{ session_fd(session), POLLIN, 0 },
			{ session->signal_fd, POLLIN, 0 },
		};
		int err = 0;

		poll(fds, ARRAY_SIZE(fds), -1);
		if (fds[0].revents & (POLLERR | POLLHUP))
			return -EPIPE;
		if (fds[1].revents & (POLLERR | POLLHUP))
			session_finish(session);
		take_signals(batch);
		switch (session_receive(session, error)) {
		case SESSION_FAILED:
			return -EBADMSG;
		case SESSION_ENDED:
			return 0;
		case SESSION_INTERVAL:
			err = take_interval(batch, error);
			break;
		default:
			break;
		}
		if (err)
			return err;
	}
}

int batch_run(struct session *session, struct output *output, struct error *error)
{
	struct batch batch = {
		.session = session,
		.output = output,
		.report = { .options = session->options,
			    .store = &session->store,
			    .series = &batch.series },
		.began = clock_now(),
	};
	int err = follow(&batch, error);

	if (batch.progress)
		fprintf(stderr, "\r%30s\r", "");
	/* What came before a failure of the source or of the recording is still worth its report.
	 */
	if ((!err || err == -EBADMSG) && output && !session->options->each_interval &&
	    session->store.slices.count)
		err = print(&batch, SPAN_SINCE_START, error) ?: err;
	if (!err && session->replay && replay_warning(session->replay))
		text_complain("%s", replay_warning(session->replay));
	report_free(&batch.report);
	series_free(&batch.series);
	return err == -EPIPE ? 0 : err;
}
