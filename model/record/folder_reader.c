// SPDX-License-Identifier: MIT
#include "model/record/folder_reader.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/record/probe.h"

static bool probe_segment(const struct folder_reader *folder, const struct segment *segment,
			  struct extent *extent)
{
	int fd = segment_open(folder->fd, segment);
	bool known = fd >= 0 && probe_extent(fd, extent);

	if (fd >= 0)
		close(fd);
	return known;
}

int folder_reader_open(struct folder_reader *folder, const char *path, int fd, struct error *error)
{
	const segment_list *segments = &folder->segments;
	struct extent newest = { 0 };
	size_t at;
	int err;

	*folder = (struct folder_reader){ .path = path, .fd = fd, .span.start = UINT64_MAX };
	err = segment_list_read(&folder->segments, fd);
	if (err)
		return error_system(error, err, "cannot list %s", path);
	if (!segments->count)
		return error_set(error, -EIO,
				 "cannot replay %s: Is a directory, with no segments from --record",
				 path);
	for (at = segments->count; at-- && !probe_segment(folder, &segments->items[at], &newest);)
		continue;
	folder->latest_end = newest.span.end ?: segments->items[segments->count - 1].start;
	folder->span.end = folder->latest_end;
	array_for_each(segment, segments) {
		folder->span.start = MIN(folder->span.start, segment->start);
		folder->latest_end = MAX(folder->latest_end, segment->start);
	}
	return 0;
}

/* @next is the segment after this one, or NULL. */
static bool is_needed(const struct folder_reader *folder, const struct segment *segment,
		      const struct segment *next, struct span range)
{
	struct span bounds = { segment->start, segment_latest_end(segment) };
	struct extent extent;

	if (!span_overlap(bounds, range))
		return false;
	if (range.start <= bounds.start && bounds.end <= range.end)
		return true;
	if (!probe_segment(folder, segment, &extent) || span_overlap(extent.span, range))
		return true;
	/* The range may be in a part that was cut off, which the user should hear of. */
	return !extent.complete && extent.span.start < range.end &&
	       (!next || next->start > range.start);
}

void folder_reader_select(struct folder_reader *folder, struct span range)
{
	segment_list *segments = &folder->segments;
	size_t kept = 0;

	for (size_t at = 0; at < segments->count; at++)
		if (is_needed(folder, &segments->items[at],
			      at + 1 < segments->count ? &segments->items[at + 1] : NULL, range))
			segments->items[kept++] = segments->items[at];
	segments->count = kept;
}

int folder_reader_input(const struct folder_reader *folder, const struct segment *segment,
			struct input *input, struct input_control *control, struct machine *machine,
			struct error *error)
{
	int fd = segment_open(folder->fd, segment);

	if (fd == -EINVAL)
		return error_set(error, -EIO, "%s is not a regular file", segment->name);
	if (fd < 0)
		return error_system(error, fd, "%s cannot be opened", segment->name);
	return input_open(input, segment->name, fd, control, machine, error);
}

static int note_once(struct machine *machine, const char *text)
{
	array_for_each(note, &machine->notes)
		if (!strcmp(*note, text))
			return 0;
	return machine->notes.count < RUN_NOTES_MAX ? machine_note(machine, text) : 0;
}

static bool scopes_differ(const struct machine *a, const struct machine *b)
{
	return strcmp(a->scope ?: "", b->scope ?: "") != 0;
}

static int note_differences(struct machine *machine, const struct machine *other)
{
	struct error note;
	int err = 0;

	if (strcmp(machine->host, other->host) != 0 ||
	    strcmp(machine->release, other->release) != 0) {
		error_set(&note, 0, "Part of the recording is from %s with Linux %s.", other->host,
			  other->release);
		err = note_once(machine, note.text);
	}
	if (!err && scopes_differ(machine, other)) {
		error_set(&note, 0,
			  "The recording's scope changes: one part has %.200s, and another %.200s.",
			  machine->scope ?: "the whole machine",
			  other->scope ?: "the whole machine");
		err = note_once(machine, note.text);
	}
	for_each_class(class, machine->classes ^ other->classes) {
		error_set(
			&note, 0,
			"The class %s was traced in only part of the recording, so its figures are too low.",
			wait_classes[class].name);
		err = err ?: note_once(machine, note.text);
	}
	array_for_each(text, &other->notes)
		err = err ?: note_once(machine, *text);
	return err;
}

/* Makes @machine stand for @other too. */
static int widen_machine(struct machine *machine, const struct machine *other)
{
	int err = note_differences(machine, other);

	machine->classes |= other->classes;
	machine->filtered |= other->filtered;
	machine->spinlocks_silent |= other->spinlocks_silent;
	machine->frequency = MAX(machine->frequency, other->frequency);
	if (!err && other->cpus.count > machine->cpus.count)
		err = machine_update_cpus(machine, &other->cpus);
	return err;
}

int folder_reader_describe(struct folder_reader *folder, struct input_control *control,
			   struct machine *machine, struct error *error)
{
	bool scope_varies = false;
	int err = 0;

	/* The newest comes first, and so names the machine. A damaged one gets its note later. */
	for (size_t at = folder->segments.count; err != -ENOMEM && at--;) {
		struct machine other = { 0 };
		struct input input = { 0 };
		struct stat status;

		err = folder_reader_input(folder, &folder->segments.items[at], &input, control,
					  &other, error);
		if (!err && !folder->bytes) {
			*machine = other;
			other = (struct machine){ 0 };
		} else if (!err && widen_machine(machine, &other)) {
			err = error_system(error, -ENOMEM, "cannot read %s", folder->path);
		}
		scope_varies |= !err && folder->bytes && scopes_differ(machine, &other);
		if (!err)
			folder->bytes += fstat(input.fd, &status) ? 1 : (uint64_t)status.st_size;
		input_close(&input);
		machine_free(&other);
	}
	if (scope_varies) {
		free(machine->scope);
		machine->scope = strdup("the scope varies");
	}
	control->position = 0;
	return err == -ENOMEM || !folder->bytes ? err : 0;
}

void folder_reader_free(struct folder_reader *folder)
{
	if (folder->path)
		close(folder->fd);
	array_free(&folder->segments);
}
