// SPDX-License-Identifier: MIT
#include "model/record/decoder.h"

#include <errno.h>
#include <jansson.h>

#include "model/base/clock.h"
#include "model/record/decoder_parts.h"
#include "model/record/format.h"

/* The members that we know, in each kind of object. */
/* clang-format off */
static const char *const header_members[] = {
	"format", "version", "classes", "types", "flags", "holder_states", "fields", "host",
	"release", "arch", "cpus", "frequency", "spinlocks_silent", "filtered", "scope",
	"map_bytes", "notes", "origin", NULL
};
/* clang-format on */
static const char *const interval_members[] = {
	"start",  "end",   "wall_us", "own_cpu", "lost_waits", "lost_stacks", "lost_by_class",
	"folded", "notes", "cpu",     "asleep",	 "unseen",     "untimed",     NULL
};

static int read_notes(const json_t *list, note_list *notes)
{
	int err = json_array_size(list) > RECORD_NOTES_MAX ? -EFBIG : 0;

	if (list && !json_is_array(list))
		return -EBADMSG;
	for (size_t i = 0; !err && i < json_array_size(list); i++) {
		char *note = NULL;

		err = text_from_json(json_array_get(list, i), RECORD_TEXT_MAX, &note) ?:
			      note_list_add(notes, note ?: "");
		free(note);
	}
	return err;
}

static int read_folded(struct schema *schema, json_t *folded, struct losses *lost)
{
	json_int_t kernel, sample, history;

	if (!folded)
		return 0;
	if (json_unpack(folded, "{sIsIsI}", "kernel", &kernel, "interval", &sample, "history",
			&history) ||
	    (kernel | sample | history) < 0)
		return -EBADMSG;
	losses_merge(lost, &(struct losses){ .detail_in_kernel = (uint64_t)kernel,
					     .detail_in_sample = (uint64_t)sample,
					     .detail_in_history = (uint64_t)history });
	return schema_skip_members(schema, folded, STRINGS("kernel", "interval", "history"));
}

static int read_time_spent(json_t *pair, struct time_spent *spent)
{
	json_int_t time = 0, span = 0;

	if (pair && (json_unpack(pair, "[II]", &time, &span) || (time | span) < 0))
		return -EBADMSG;
	*spent = (struct time_spent){ (uint64_t)time, (uint64_t)span };
	return 0;
}

/* Losses of an unknown class are left in the totals. */
static int read_class_losses(json_t *by_class, struct losses *lost)
{
	struct losses known = { 0 };

	if (by_class && !json_is_object(by_class))
		return -EBADMSG;
	for_each_class(class, CLASS_SET_ALL) {
		json_t *pair = json_object_get(by_class, wait_classes[class].name);
		json_int_t waits = 0, stacks = 0;

		if ((pair && json_unpack(pair, "[II]", &waits, &stacks)) ||
		    (uint64_t)waits > lost->waits - known.waits ||
		    (uint64_t)stacks > lost->stacks - known.stacks)
			return -EBADMSG;
		losses_add(&known, class, (uint64_t)waits, (uint64_t)stacks);
	}
	memcpy(lost->of_class, known.of_class, sizeof(known.of_class));
	return 0;
}

static int read_interval(struct decoder *decoder, json_t *interval)
{
	struct sample *sample = decoder->sample;
	json_int_t start, end, wall, own_cpu, waits, stacks, untimed = 0;
	int err;

	if (json_unpack(interval, "{sIsIsIsIsIsIs?I}", "start", &start, "end", &end, "wall_us",
			&wall, "own_cpu", &own_cpu, "lost_waits", &waits, "lost_stacks", &stacks,
			"untimed", &untimed) ||
	    (start | wall | own_cpu | waits | stacks | untimed) < 0 ||
	    (uint64_t)start < decoder->last_end || end <= start)
		return -EBADMSG;
	err = read_folded(&decoder->schema, json_object_get(interval, "folded"), &sample->lost);
	err = err ?: read_time_spent(json_object_get(interval, "cpu"), &sample->activity.cpu);
	err = err ?: read_time_spent(json_object_get(interval, "asleep"), &sample->activity.asleep);
	err = err   ?:
		      schema_map_unseen(&decoder->schema, json_object_get(interval, "unseen"),
					&sample->activity.unseen);
	if (err)
		return err;
	sample->start = (uint64_t)start;
	sample->end = decoder->last_end = (uint64_t)end;
	sample->wall = (uint64_t)wall * MICROSECOND;
	sample->own_cpu = (uint64_t)own_cpu;
	sample->lost.waits = (uint64_t)waits;
	sample->lost.stacks = (uint64_t)stacks;
	sample->lost.untimed = (uint64_t)untimed;
	array_for_each(entry, &sample->entries)
		entry->max_at = sample->end - entry->max_at;
	decoder->intervals++;
	err = read_class_losses(json_object_get(interval, "lost_by_class"), &sample->lost);
	err = err ?: read_notes(json_object_get(interval, "notes"), &sample->notes);
	return err ?: schema_skip_members(&decoder->schema, interval, interval_members);
}

static int read_line(struct decoder *decoder, json_t *line)
{
	const struct sample *sample = decoder->sample;
	struct schema *schema = &decoder->schema;
	json_t *value;

	for (enum list_kind kind = 0; kind < LIST_KINDS; kind++) {
		const char *member = schema_list_names[kind];

		if (schema->fields[kind].recorded && (value = json_object_get(line, member)))
			return schema_skip_members(schema, line, STRINGS(member)) ?:
				       decoder_read_list(decoder, kind, value);
	}
	if ((value = json_object_get(line, "name")))
		return decoder_read_name(decoder, line, value);
	if ((value = json_object_get(line, "interval")))
		return schema_skip_members(schema, line, STRINGS("interval")) ?:
			       read_interval(decoder, value);
	if ((value = json_object_get(line, "forget"))) {
		decoder_forget(decoder);
		return json_is_true(value) ? schema_skip_members(schema, line, STRINGS("forget")) :
					     -EBADMSG;
	}
	if (!(value = json_object_get(line, "end")))
		return schema_skip_line(schema, line);
	/* Items after the last interval would vanish from a recording that claims to be whole. */
	if (!json_is_true(value) || sample->entries.count || period_size(&sample->period))
		return -EBADMSG;
	decoder->ended = true;
	return schema_skip_members(schema, line, STRINGS("end", "notes")) ?:
		       read_notes(json_object_get(line, "notes"), &decoder->sample->notes);
}

/* json_unpack() allocates memory, and fails in the same way without it as for a bad value. */
static int read_line_or_blame_memory(struct decoder *decoder, json_t *line)
{
	int err;

	errno = 0;
	err = read_line(decoder, line);
	return err == -EBADMSG && errno == ENOMEM ? -ENOMEM : err;
}

/* Sets the message for @err, if that is a failure, and returns @err. */
static int set_error(int err, struct error *error)
{
	if (err == -ENOMEM)
		return error_system(error, err, "cannot be read");
	if (err == -EFBIG)
		return error_set(error, err, "goes beyond a limit that locktop-record(5) states");
	if (err)
		error_set(error, err, "is damaged: it has a value that is missing or impossible");
	return err;
}

int decoder_read_line(struct decoder *decoder, const struct parsed_line *line, struct sample **done,
		      struct error *error)
{
	int err;

	*done = NULL;
	decoder->sample_bytes += line->length;
	if (decoder->sample_bytes > RECORD_INTERVAL_MAX)
		return set_error(-EFBIG, error);
	decoder->sample = decoder->sample ?: sample_new();
	if (!decoder->sample)
		return set_error(-ENOMEM, error);

	if (!line->value)
		err = error_set(error, -EBADMSG, "is damaged: %s", line->syntax_error);
	else if (decoder->ended || json_object_get(line->value, "format"))
		err = error_set(error, -EBADMSG,
				"follows the recording's end; recordings cannot be joined");
	else
		err = set_error(read_line_or_blame_memory(decoder, line->value), error);

	if (err || (!decoder->sample->end && !decoder->ended))
		return err;
	if (note_list_merge(&decoder->sample->notes, 0, &decoder->schema.notes))
		return set_error(-ENOMEM, error);
	*done = decoder->sample;
	decoder->sample = NULL;
	decoder->sample_bytes = 0;
	return 0;
}

static int read_text_into(const json_t *value, char *buffer, size_t size)
{
	char *text = NULL;
	int err = text_from_json(value, size - 1, &text);

	snprintf(buffer, size, "%s", text ?: "");
	free(text);
	return err;
}

static int read_machine(struct decoder *decoder, json_t *line, struct machine *machine)
{
	json_t *host, *release, *arch, *list, *notes;
	int frequency, silent, filtered, err;
	const char *filtered_member = decoder->schema.version == 1 ? "narrowed" : "filtered";
	json_int_t map_bytes;

	if (json_unpack(line, "{so so so so si sb sb sI so}", "host", &host, "release", &release,
			"arch", &arch, "cpus", &list, "frequency", &frequency, "spinlocks_silent",
			&silent, filtered_member, &filtered, "map_bytes", &map_bytes, "notes",
			&notes) ||
	    frequency < 0 || map_bytes < 0)
		return -EBADMSG;
	segment_origin_read(line, &decoder->origin);
	machine->frequency = (unsigned int)frequency;
	machine->spinlocks_silent = silent;
	machine->filtered = filtered;
	machine->map_bytes = (uint64_t)map_bytes;
	/* decoder_read_list() needs a sample. CPUs that stayed in it would count as a change. */
	decoder->sample = sample_new();
	if (!decoder->sample)
		return -ENOMEM;
	err = decoder_read_list(decoder, LIST_CPUS, list);
	err = err ?: machine_update_cpus(machine, &decoder->sample->cpus);
	decoder->sample->cpus.count = 0;
	err = err ?: read_text_into(host, machine->host, sizeof(machine->host));
	err = err ?: read_text_into(release, machine->release, sizeof(machine->release));
	err = err ?: read_text_into(arch, machine->arch, sizeof(machine->arch));
	err = err   ?:
		      text_from_json(json_object_get(line, "scope"), RECORD_TEXT_MAX,
				     &machine->scope);
	err = err ?: schema_map_classes(&decoder->schema, line, &machine->classes);
	err = err ?: read_notes(notes, &machine->notes);
	machine->start_notes = machine->notes.count;
	return err ?: schema_skip_members(&decoder->schema, line, header_members);
}

int decoder_read_header(struct decoder *decoder, struct machine *machine, const char *line,
			size_t length, struct error *error)
{
	json_t *object = json_loadb(line, length, 0, NULL);
	const char *format = json_string_value(json_object_get(object, "format"));
	json_int_t version = json_integer_value(json_object_get(object, "version"));
	int err;

	if (json_object_get(object, "schema") && json_object_get(object, "rows"))
		err = error_set(error, -EBADMSG,
				"is a report, not a recording; --record makes one");
	else if (!format || strcmp(format, RECORD_FORMAT) != 0 || version < 1)
		err = error_set(error, -EBADMSG, "is not a locktop recording");
	else if (version > RECORD_VERSION)
		err = error_set(
			error, -EBADMSG,
			"has format version %lld, which needs a newer locktop; this one reads up to %d",
			version, RECORD_VERSION);
	else
		err = set_error(schema_read(&decoder->schema, object, version) ?:
					read_machine(decoder, object, machine),
				error);
	json_decref(object);
	return err;
}

void decoder_free(struct decoder *decoder)
{
	decoder_forget(decoder);
	array_free(&decoder->names);
	array_free(&decoder->keys);
	sample_free(decoder->sample);
	schema_free(&decoder->schema);
}
