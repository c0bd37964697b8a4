// SPDX-License-Identifier: MIT
#include "model/record/replay.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/base/thread.h"
#include "model/record/arena.h"
#include "model/record/folder_reader.h"
#include "model/record/probe.h"
#include "model/record/splice.h"

struct replay {
	const char *name;
	uint64_t size; /* 0 for a pipe */
	struct input_control control;
	atomic_bool interrupted;     /* replay_finish() stopped it, not the pace or an error */
	struct input input;	     /* the file, or the current segment */
	struct folder_reader folder; /* zeroed for a file */
	struct splice splice;

	struct span range;   /* the part that is wanted */
	struct span covered; /* what there is, as far as is known */
	struct span taken;   /* from the earliest wanted interval to the latest */
	uint64_t longest;    /* of those */
	struct extent file;  /* zeroed unless a range was chosen in a regular file */
	bool in_range;	     /* the last interval was */

	pthread_t thread;
	struct pacer pacer;	       /* its queue is NULL until the thread runs */
	uint64_t damaged;	       /* segments */
	struct error failure, warning; /* each is empty if there is none */
};

static bool is_folder(const struct replay *replay)
{
	return replay->folder.path;
}

static bool has_range(const struct replay *replay)
{
	return replay->range.start || replay->range.end != UINT64_MAX;
}

static int refuse_range(const struct replay *replay, struct error *error)
{
	char wanted[SPAN_TEXT_MAX], covered[SPAN_TEXT_MAX];
	bool inside = replay->range.start > replay->covered.start &&
		      replay->range.end < replay->covered.end;

	return error_set(error, -EIO, "%s has nothing %s; it runs %s%s", replay->name,
			 span_text(wanted, replay->range), span_text(covered, replay->covered),
			 inside ? ", with a gap there" : "");
}

static int open_folder(struct replay *replay, int fd, const struct replay_chooser *chooser,
		       struct machine *machine, struct error *error)
{
	struct folder_reader *folder = &replay->folder;
	int err = folder_reader_open(folder, replay->name, fd, error) ? -EIO : 0;
	struct error reason;

	if (!err && chooser)
		err = chooser->choose(chooser->context, &folder->span, &replay->range, error);
	if (err)
		return err;
	replay->covered = (struct span){ folder->span.start, folder->latest_end };
	folder_reader_select(folder, replay->range);
	if (!folder->segments.count)
		return refuse_range(replay, error);
	if (folder_reader_describe(folder, &replay->control, machine, &reason))
		return error_set(error, -EIO, "cannot replay %s: %s", replay->name, reason.text);
	replay->size = folder->bytes;
	return 0;
}

static int open_file(struct replay *replay, int fd, const struct replay_chooser *chooser,
		     struct machine *machine, struct error *error)
{
	const struct span *known = replay->size ? &replay->file.span : NULL;

	if (input_open(&replay->input, replay->name, fd, &replay->control, machine, error))
		return -EIO;
	/* If no interval can be found, reading will say why. */
	if (!chooser || (known && !probe_extent(fd, &replay->file)))
		return 0;
	replay->covered = known ? *known : (struct span){ UINT64_MAX, 0 };
	return chooser->choose(chooser->context, known, &replay->range, error);
}

int replay_open_part(struct replay **opened, const char *path, const struct replay_chooser *chooser,
		     struct machine *machine, struct error *error)
{
	struct replay *replay = *opened = calloc(1, sizeof(*replay));
	bool piped = !strcmp(path, "-");
	struct stat status;
	int fd;

	if (!replay)
		return error_system(error, -ENOMEM, "cannot open %s", path);
	arena_install();
	replay->name = piped ? "standard input" : path;
	replay->range = SPAN_ALL;
	replay->taken.start = UINT64_MAX;
	replay->control.stop_fd = eventfd(0, EFD_CLOEXEC);
	if (replay->control.stop_fd < 0)
		return error_set(error, -EIO, "cannot open %s: %s", replay->name,
				 error_cause(-errno));
	fd = piped ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (fd < 0 || fstat(fd, &status))
		return error_set(error, -EIO, "cannot open %s: %s", replay->name,
				 error_cause(-errno));
	if (isatty(fd)) {
		close(fd);
		return error_set(error, -EIO, "%s is a terminal, not a recording", replay->name);
	}
	replay->size = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
	return S_ISDIR(status.st_mode) ? open_folder(replay, fd, chooser, machine, error) :
					 open_file(replay, fd, chooser, machine, error);
}

/* An interval counts if most of it is within the range, or it has most of the range. */
static bool is_wanted(struct span range, struct span interval)
{
	uint64_t overlap = span_overlap(range, interval);

	return overlap &&
	       overlap >= MIN(interval.end - interval.start, range.end - range.start) / 2;
}

/* True if no later interval of this input can be in the range, not even after a step back. */
static bool is_past_range(const struct replay *replay, const struct sample *sample)
{
	return sample->wall >= replay->range.end &&
	       (!replay->file.length ||
		span_clock_step(span_clock_offset(&sample->period), replay->file.clock_offset) <=
			SEGMENT_STEP_MIN);
}

/*
 * Frees an interval outside the range, and passes on what outlasts it: its notes and CPUs, and just
 * after the range also its names, since some arrive late.
 */
static int skip_interval(struct replay *replay, struct sample *sample)
{
	struct sample *rest = sample_new();
	int err =
		rest ? array_append(&rest->cpus, sample->cpus.items, sample->cpus.count) : -ENOMEM;

	if (!err && replay->in_range)
		err = name_table_merge(&rest->names, &sample->names);
	else if (!err)
		err = note_list_merge(&rest->notes, 0, &sample->notes);
	sample_free(sample);
	if (!err && (rest->cpus.count || rest->notes.count || rest->names.names.count))
		return pacer_add(&replay->pacer, rest);
	sample_free(rest);
	return err;
}

static int take_interval(struct replay *replay, struct sample *sample)
{
	struct span span = span_of_period(&sample->period);
	bool wanted = !has_range(replay) || is_wanted(replay->range, span);
	int err;

	replay->covered.start = MIN(replay->covered.start, span.start);
	replay->covered.end = MAX(replay->covered.end, span.end);
	if (wanted) {
		replay->taken.start = MIN(replay->taken.start, span.start);
		replay->taken.end = MAX(replay->taken.end, span.end);
		replay->longest = MAX(replay->longest, span.end - span.start);
	}
	if (!wanted) {
		err = skip_interval(replay, sample);
	} else if (is_folder(replay) && splice_place(&replay->splice, sample)) {
		sample_free(sample);
		err = -ENOMEM;
	} else {
		err = pacer_add(&replay->pacer, sample);
	}
	replay->in_range = wanted;
	return err;
}

static enum input_verdict take_sample(void *context, struct sample *sample)
{
	struct replay *replay = context;
	/* With nothing in the range, a pipe is read on, to learn what it does have. */
	bool past = sample->end && is_past_range(replay, sample) &&
		    (replay->size || replay->pacer.intervals_taken);

	if (sample->end ? take_interval(replay, sample) : pacer_add(&replay->pacer, sample))
		return INPUT_NO_MEMORY;
	if (replay->pacer.done)
		input_stop(&replay->control);
	return past && !replay->in_range ? INPUT_ENOUGH : INPUT_MORE;
}

static int read_input(struct replay *replay, struct error *error)
{
	/* A sample that is merged or skipped cannot leave names for the next. */
	replay->input.decoder.names_in_each_sample = replay->pacer.pace.delay || has_range(replay);
	return input_read(&replay->input, take_sample, replay, error);
}

static void say_cut_off(const struct input *input, struct error *warning)
{
	uint64_t intervals = input->decoder.intervals;

	error_set(warning, 0, "%s is cut off after %" PRIu64 " whole interval%s", input->name,
		  intervals, intervals == 1 ? "" : "s");
}

static void say_interrupted(struct replay *replay)
{
	uint64_t intervals = replay->pacer.intervals_taken;

	error_set(&replay->warning, 0, "stopped reading %s after %" PRIu64 " interval%s",
		  replay->name, intervals, intervals == 1 ? "" : "s");
}

static void read_file(struct replay *replay)
{
	const struct input *input = &replay->input;

	if (read_input(replay, &replay->failure))
		return;
	if (!replay->control.stopping && !input->decoder.intervals)
		error_set(&replay->failure, 0, "%s ends before its first interval does",
			  replay->name);
	else if (input_is_cut_off(input))
		say_cut_off(input, &replay->warning);
	else if (replay->interrupted && replay->size && !input->decoder.ended)
		say_interrupted(replay);
}

static int send_note(struct replay *replay, const char *text)
{
	struct sample *sample = sample_new();

	if (sample && !note_list_add(&sample->notes, text))
		return pacer_add(&replay->pacer, sample);
	sample_free(sample);
	return -ENOMEM;
}

/* Only the first few are named, to leave room for other notes. The warning counts them all. */
static int note_damage(struct replay *replay, const struct error *reason)
{
	struct error note;

	if (++replay->damaged == 1)
		replay->warning = *reason;
	else
		error_set(&replay->warning, 0, "%" PRIu64 " segments of %s are damaged or cut off",
			  replay->damaged, replay->name);
	if (replay->damaged > RUN_NOTES_MAX / 4)
		error_set(&note, 0, "In all, %s.", replay->warning.text);
	else
		error_set(&note, 0, "Part of the recording is missing: %s.", reason->text);
	return send_note(replay, note.text);
}

/* Returns 0 or -ENOMEM, since damage costs only the rest of this segment. */
static int read_segment(struct replay *replay, const struct segment *segment)
{
	struct input *input = &replay->input;
	struct machine machine = { 0 };
	struct error reason;
	int err = folder_reader_input(&replay->folder, segment, input, &replay->control, &machine,
				      &reason);

	if (!err) {
		bool growing = segment_is_growing(input->fd);

		splice_begin_segment(&replay->splice, &input->decoder);
		err = read_input(replay, &reason);
		if (!err && !growing && input_is_cut_off(input)) {
			say_cut_off(input, &reason);
			err = -EBADMSG;
		}
	}
	input_close(input);
	machine_free(&machine);
	if (!err || err == -ENOMEM)
		return err;
	return replay->control.stopping ? 0 : note_damage(replay, &reason);
}

static void read_folder(struct replay *replay)
{
	array_for_each(segment, &replay->folder.segments) {
		if (read_segment(replay, segment)) {
			error_system(&replay->failure, -ENOMEM, "cannot read %s", replay->name);
			return;
		}
		if (replay->control.stopping)
			break;
	}
	if (replay->interrupted)
		say_interrupted(replay);
}

/* A range is met only to the nearest interval, so less than that is not missing. */
static int note_if_missing(struct replay *replay, struct span part, const char *side)
{
	char text[SPAN_TEXT_MAX];
	struct error note;

	if (!part.start || part.end == UINT64_MAX ||
	    time_increase(part.start, part.end) <= replay->longest + SECOND)
		return 0;
	error_set(&note, 0, "The %s of the range was not recorded: %s.", side,
		  span_text(text, part));
	return send_note(replay, note.text);
}

/* The recorder may have been down just when it mattered, which must not pass for calm. */
static int note_missing_ends(struct replay *replay)
{
	const struct span *range = &replay->range, *taken = &replay->taken;

	if (!replay->pacer.intervals_taken || replay->pacer.done || replay->interrupted)
		return 0;
	return note_if_missing(replay, (struct span){ range->start, taken->start }, "start") ?:
		       note_if_missing(replay, (struct span){ taken->end, range->end }, "end");
}

static void explain_empty(struct replay *replay)
{
	struct error reason;

	if (has_range(replay))
		refuse_range(replay, &reason);
	else
		error_set(&reason, 0, "%s has no interval that can be read", replay->name);
	error_set(&replay->failure, 0, "%s%s%s", reason.text, replay->warning.text[0] ? "; " : "",
		  replay->warning.text);
}

static void *replay_thread(void *context)
{
	struct replay *replay = context;

	if (is_folder(replay))
		read_folder(replay);
	else
		read_file(replay);
	if (!replay->failure.text[0] && !replay->interrupted && !replay->pacer.intervals_taken)
		explain_empty(replay);
	if (note_missing_ends(replay) || pacer_flush(&replay->pacer))
		error_system(&replay->failure, -ENOMEM, "cannot read %s", replay->name);
	sample_queue_close(replay->pacer.queue, &replay->failure);
	return NULL;
}

int replay_start(struct replay *replay, struct replay_pace pace, struct sample_queue *queue,
		 struct error *error)
{
	int err;

	replay->pacer = (struct pacer){ .pace = pace, .queue = queue };
	err = pthread_create(&replay->thread, NULL, replay_thread, replay);
	if (err)
		replay->pacer.queue = NULL;
	return err ? error_system(error, -err, "cannot start to read %s", replay->name) : 0;
}

int replay_progress(const struct replay *replay)
{
	uint64_t position = replay->control.position;

	if (!replay->size)
		return -1;
	return position < replay->size ? (int)(position * 100 / replay->size) : 100;
}

const char *replay_warning(const struct replay *replay)
{
	return replay->warning.text[0] ? replay->warning.text : NULL;
}

void replay_finish(struct replay *replay)
{
	if (!replay->control.stopping)
		replay->interrupted = true;
	input_stop(&replay->control);
}

bool replay_free(struct replay *replay)
{
	if (!replay)
		return true;
	if (replay->pacer.queue) {
		replay_finish(replay);
		sample_queue_close(replay->pacer.queue, NULL);
		if (!thread_join_briefly(replay->thread))
			return false;
	}
	input_close(&replay->input);
	folder_reader_free(&replay->folder);
	close(replay->control.stop_fd);
	free(replay);
	return true;
}

static bool is_file_at(int folder, const char *path, const struct stat *file)
{
	struct stat status;

	return !fstatat(folder, path, &status, 0) && S_ISREG(status.st_mode) &&
	       status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

bool replay_includes(const char *path, const struct stat *file)
{
	segment_list segments = { 0 };
	bool found = false;
	int folder;

	if (!strcmp(path, "-"))
		return is_file_at(AT_FDCWD, "/dev/stdin", file);
	folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return is_file_at(AT_FDCWD, path, file);
	segment_list_read(&segments, folder);
	array_for_each(segment, &segments)
		found = found || is_file_at(folder, segment->name, file);
	array_free(&segments);
	close(folder);
	return found;
}
