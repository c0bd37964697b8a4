// SPDX-License-Identifier: MIT
#include "tui/run/recordings.h"

#include <errno.h>

#include "model/record/load.h"

static int choose_range(void *context, const struct span *recorded, struct span *range,
			struct error *error)
{
	const struct options *options = context;
	const struct when *since = &options->since, *until = &options->until;
	char start[SPAN_TEXT_MAX], end[SPAN_TEXT_MAX];

	if (!recorded && (when_needs_recording(since) || when_needs_recording(until)))
		return error_set(
			error, -EINVAL,
			"%s needs a date with a pipe, whose end is not known, as in 2026-12-25 03:10",
			when_needs_recording(since) ? "--since" : "--until");
	when_resolve_range(since, until, recorded ? recorded->start : 0,
			   recorded ? recorded->end : 0, &range->start, &range->end);
	if (since->kind && until->kind && range->start >= range->end)
		return error_set(error, -EINVAL, "--since is %s, which is not before --until, %s",
				 span_moment_text(start, range->start),
				 span_moment_text(end, range->end));
	return 0;
}

static int load_baseline(struct session *session, struct error *error)
{
	struct baseline *baseline = session->baseline = calloc(1, sizeof(*baseline));

	if (!baseline)
		return error_system(error, -ENOMEM, "cannot read the baseline");
	baseline->name = session->options->baseline;
	return replay_load(&baseline->store, baseline->name, &baseline->warning, error) ? -EIO : 0;
}

int recordings_open(struct session *session, struct error *error)
{
	struct options *options = session->options;
	const struct replay_chooser chooser = { choose_range, options };
	int err = 0;

	if (options->replay)
		err = replay_open_part(&session->replay, options->replay,
				       options->since.kind || options->until.kind ? &chooser : NULL,
				       &session->store.machine, error);
	return err || !options->baseline ? err : load_baseline(session, error);
}

bool recordings_close(struct session *session)
{
	if (session->baseline)
		store_free(&session->baseline->store);
	free(session->baseline);
	return replay_free(session->replay);
}
