// SPDX-License-Identifier: MIT
#include "tui/batch.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "tui/format/change_text.h"
#include "tui/report/writers.h"
#include "tui/run/printer.h"
#include "tui/run/signals.h"

/* Progress is shown only for a recording that takes longer than this to read. */
#define PROGRESS_AFTER SECOND

struct batch {
	struct session *session;
	struct output *output;
	struct report report;
	bool deferred; /* the store holds intervals for which the output had no room */

	size_t notes_printed; /* of the notes that arose after the start */
	uint64_t began;
	int progress; /* the percentage last shown, or 0 */
};

static void handle_signals(struct session *session)
{
	int signal;

	while ((signal = signals_next())) {
		if (signals_asks_to_end(signal)) {
			session->command.interrupted = true;
			session_finish(session);
		}
	}
	/* Always try: the start guard may have consumed the SIGCHLD of a command killed early. */
	if (command_reap(&session->command))
		session_finish(session);
}

static int render(struct report *report, char **bytes, size_t *size)
{
	int err;

	report->out = open_memstream(bytes, size);
	if (!report->out)
		return -ENOMEM;
	err = writers_find(report->options->format)(report);
	return fclose(report->out) ? -ENOMEM : err;
}

static bool reports_have_notes(const struct batch *batch)
{
	const struct options *options = batch->session->options;

	return batch->output && options->format->has_notes &&
	       !(options->quiet && options->format->for_people);
}

static void print_new_notes(struct batch *batch)
{
	const struct machine *machine = &batch->session->store.machine;

	while (!reports_have_notes(batch) &&
	       machine->start_notes + batch->notes_printed < machine->notes.count)
		text_complain("%s",
			      machine->notes.items[machine->start_notes + batch->notes_printed++]);
}

static int print_report(struct batch *batch, uint64_t span, struct error *error)
{
	struct options *options = batch->session->options;
	struct report *report = &batch->report;
	char *bytes = NULL;
	char warning[TEXT_MAX];
	size_t size;
	int err = report_build(report, &options->filter, span) ?: render(report, &bytes, &size);

	if (err)
		error_system(error, err, "cannot make a report");
	else
		err = output_write(batch->output, bytes, size, error);
	free(bytes);
	for (size_t i = 0; !err && !report->written && !reports_have_notes(batch) &&
			   change_text_warning(warning, &report->trend, i);
	     i++)
		text_complain("%s", warning);
	report->written++;
	for (size_t i = 0; !err && !reports_have_notes(batch) && i < report->notes.count; i++)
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

/* A live recording must go on while the output is stalled. Any other run waits for the output. */
static bool is_recording_live(const struct session *session)
{
	return session->recorder && !session->replay;
}

static int handle_interval(struct batch *batch, struct error *error)
{
	struct session *session = batch->session;
	int err = 0;

	if (batch->output && !session->options->each_interval) {
		show_progress(batch);
		return 0;
	}
	/* The interval stays in the store, and so becomes part of the next report. */
	if (printer_is_full() && is_recording_live(session)) {
		batch->deferred = true;
		return 0;
	}
	if (batch->output)
		err = print_report(batch, batch->deferred ? SPAN_SINCE_START : SPAN_LAST_INTERVAL,
				   error);
	batch->deferred = false;
	print_new_notes(batch);
	store_reset(&session->store);
	return err;
}

static bool is_held_by_output(const struct session *session)
{
	return printer_is_full() && !is_recording_live(session) && !session->finishing;
}

/* Returns -EPIPE once the reader of the reports has gone. */
static int await_event(struct batch *batch)
{
	struct session *session = batch->session;
	bool records_to_stdout = session->options->record && !strcmp(session->options->record, "-");
	/* The first two ask for no events, so they report only that their reader has gone. */
	struct pollfd fds[] = {
		{ batch->output ? batch->output->fd : -1, 0, 0 },
		{ records_to_stdout && !session->finishing ? STDOUT_FILENO : -1, 0, 0 },
		{ is_held_by_output(session) ? -1 : session_fd(session), POLLIN, 0 },
		{ batch->output ? printer_fd() : -1, POLLIN, 0 },
		{ signals_fd(), POLLIN, 0 },
	};

	poll(fds, ARRAY_SIZE(fds), session_timeout(session));
	if (fds[1].revents & (POLLERR | POLLHUP))
		session_finish(session);
	return fds[0].revents & (POLLERR | POLLHUP) ? -EPIPE : 0;
}

static int receive_all(struct batch *batch, struct error *error)
{
	struct session *session = batch->session;
	int err = 0;

	while (!err) {
		enum session_event event;

		handle_signals(session);
		event = is_held_by_output(session) ? SESSION_IDLE : session_receive(session, error);
		if (event == SESSION_FAILED || event == SESSION_ENDED)
			return event == SESSION_FAILED ? -EBADMSG : 0;
		err = event == SESSION_INTERVAL ? handle_interval(batch, error) : 0;
		err = err ?: await_event(batch);
		if (!err && batch->output)
			err = output_check(batch->output, error);
	}
	return err;
}

int batch_run(struct session *session, struct output *output, struct error *error)
{
	struct batch batch = {
		.session = session,
		.output = output,
		.report = { .options = session->options,
			    .store = &session->store,
			    .baseline = session->baseline },
		.began = clock_now(),
	};
	int err = receive_all(&batch, error);

	if (batch.progress)
		fprintf(stderr, "\r%30s\r", "");
	/* If the source or the recorder failed, the intervals so far still get their report. */
	if ((!err || err == -EBADMSG) && output && session->store.intervals.count)
		err = print_report(&batch, SPAN_SINCE_START, error) ?: err;
	print_new_notes(&batch);
	if (!err && session->replay && replay_warning(session->replay))
		text_complain("%s", replay_warning(session->replay));
	report_free(&batch.report);
	return err == -EPIPE ? 0 : err;
}
