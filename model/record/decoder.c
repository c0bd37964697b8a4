// SPDX-License-Identifier: MIT
#include "model/record/decoder.h"

#include <errno.h>
#include <jansson.h>

#include "model/base/clock.h"
#include "model/base/hash.h"
#include "model/data/histogram_bin.h"
#include "model/record/format.h"
#include "model/store/store.h"

/* Functions here return 0, -ENOMEM, -EBADMSG for malformed input, or -EFBIG beyond a limit. */

/* The members that we know, in each kind of object. */
/* clang-format off */
static const char *const header_members[] = {
	"format", "version", "classes", "types", "flags", "fields", "host", "release", "arch",
	"cpus", "frequency", "spinlocks_silent", "filtered", "scope", "map_bytes", "notes", NULL
};
/* clang-format on */
static const char *const name_members[] = { "name",    "kind", "id",  "text", "object",	 "former",
					    "address", "tid",  "pid", "gone", "partial", NULL };
static const char *const interval_members[] = { "start",	 "end",	       "wall_us",
						"own_cpu",	 "lost_waits", "lost_stacks",
						"lost_by_class", "folded",     "notes",
						"cpu",		 "asleep",     NULL };

/* Reads the integers of an item. One that is missing or out of range marks the item as bad. */
struct cursor {
	const json_t *item;
	const struct field_map *map; /* NULL for an array without fields */
	size_t taken;
	bool bad;
};

/* The index of the next field. Once all are taken, it continues after the last recorded field. */
static size_t next_index(const struct cursor *cursor)
{
	const struct field_map *map = cursor->map;

	if (!map)
		return cursor->taken;
	return cursor->taken < map->known ? map->indexes[cursor->taken] :
					    map->recorded + cursor->taken - map->known;
}

static json_int_t take_in_range(struct cursor *cursor, json_int_t min, json_int_t max)
{
	size_t index = next_index(cursor);
	const json_t *value = json_array_get(cursor->item, index);
	json_int_t number = json_integer_value(value);

	cursor->taken++;
	if (index == FIELD_ABSENT)
		return 0;
	if (json_is_integer(value) && number >= min && number <= max)
		return number;
	cursor->bad = true;
	return min > 0 ? min : 0;
}

static uint64_t take(struct cursor *cursor)
{
	return (uint64_t)take_in_range(cursor, 0, INT64_MAX);
}

static uint64_t take_or_same(struct cursor *cursor, uint64_t before)
{
	json_int_t number = take_in_range(cursor, RECORD_SAME, INT64_MAX);

	return number == RECORD_SAME ? before : (uint64_t)number;
}

static bool has_more(const struct cursor *cursor)
{
	return !cursor->bad && next_index(cursor) < json_array_size(cursor->item);
}

/* Reads a string or an array of bytes. The caller frees @text, even after a failure. */
static int read_text(const json_t *value, size_t max_length, char **text)
{
	size_t length = json_is_array(value) ? json_array_size(value) : json_string_length(value);
	struct cursor bytes = { .item = value };

	if (!value || json_is_null(value))
		return 0;
	if (!json_is_array(value) && !json_is_string(value))
		return -EBADMSG;
	if (length > max_length)
		return -EFBIG;
	*text = json_is_string(value) ? strdup(json_string_value(value)) : calloc(length + 1, 1);
	if (!*text)
		return -ENOMEM;
	for (char *next = *text; has_more(&bytes); next++)
		*next = (char)take_in_range(&bytes, 1, UINT8_MAX);
	return bytes.bad ? -EBADMSG : 0;
}

static int read_hex(const char *text, uint64_t *number)
{
	size_t digits = strspn(text, "0123456789abcdef");

	*number = strtoull(text, NULL, 16);
	return digits && digits <= 16 && !text[digits] ? 0 : -EBADMSG;
}

/* Names */

/* Adds a name to the current sample, and works out how long the store will keep it. */
static int send_name(struct decoder *decoder, struct recorded_name *recorded)
{
	bool always = decoder->names_in_each_sample;

	recorded->kept_until_interval = decoder->intervals + (always ? 0 : STORE_GRACE_SAMPLES) + 1;
	recorded->kept_until_names_sent = decoder->names_sent++ + (always ? 0 : STORE_GRACE_NAMES);
	return recorded->described ? name_table_set(&decoder->sample->names, &recorded->name) : 0;
}

static int parse_name(struct schema *schema, json_t *line, struct recorded_name *recorded)
{
	struct name *name = &recorded->name;
	const char *kind, *id, *address = "0";
	json_t *text = NULL, *object = NULL;
	json_int_t tid = 0, pid = 0;
	int gone = false, partial = false, err;

	if (json_unpack(line, "{ss ss}", "kind", &kind, "id", &id) || read_hex(id, &name->id) ||
	    id_is_fixed(name->id))
		return -EBADMSG;
	err = schema_map_name_kind(schema, kind, &name->kind);
	if (err || name->kind == NAME_KINDS)
		return err;
	if (json_unpack(line, "{s?o s?o s?s s?I s?I s?b s?b}", "text", &text, "object", &object,
			"address", &address, "tid", &tid, "pid", &pid, "gone", &gone, "partial",
			&partial) ||
	    read_hex(address, &name->address) || tid != (uint32_t)tid || pid != (uint32_t)pid)
		return -EBADMSG;
	if (name->kind == NAME_TASK) {
		name->tid = (uint32_t)tid;
		name->pid = (uint32_t)pid;
	}
	name->gone = gone;
	name->partial = partial;
	recorded->described = text;
	err = read_text(text, name->kind == NAME_STACK ? RECORD_STACK_MAX : RECORD_TEXT_MAX,
			&name->text);
	err = err ?: read_text(object, RECORD_TEXT_MAX, &name->object);
	err = err ?: read_text(json_object_get(line, "former"), RECORD_TEXT_MAX, &name->former);
	return err ?: schema_skip_members(schema, line, name_members);
}

/* Adds a name at the next free @index, or replaces a name that has changed. */
static int remember_name(struct decoder *decoder, uint64_t index,
			 const struct recorded_name *recorded)
{
	struct recorded_name *old;

	decoder->name_bytes += strlen(recorded->name.text ?: "") +
			       strlen(recorded->name.object ?: "") +
			       strlen(recorded->name.former ?: "");
	if (index > decoder->names.count)
		return -EBADMSG;
	if (index == RECORD_NAMES_MAX || decoder->name_bytes > RECORD_NAME_BYTES_MAX)
		return -EFBIG;
	if (index == decoder->names.count)
		return array_push(&decoder->names, *recorded);
	old = &decoder->names.items[index];
	if (old->name.kind != recorded->name.kind || old->name.id != recorded->name.id)
		return -EBADMSG;
	name_free(&old->name);
	*old = *recorded;
	return 0;
}

static int read_name(struct decoder *decoder, json_t *line, json_t *number)
{
	uint64_t index = (uint64_t)json_integer_value(number) - 1;
	struct recorded_name recorded = { 0 };
	int err = parse_name(&decoder->schema, line, &recorded) ?:
			  remember_name(decoder, index, &recorded);

	if (err)
		name_free(&recorded.name);
	return err ?: send_name(decoder, &decoder->names.items[index]);
}

static int32_t take_name(struct decoder *decoder, struct cursor *cursor, enum name_kind kind)
{
	json_int_t number =
		take_in_range(cursor, (json_int_t)ID_READERS, (json_int_t)decoder->names.count);
	enum name_kind found = number > 0 ? decoder->names.items[number - 1].name.kind : kind;

	/* A name of an unknown kind may appear anywhere, and gives only its id. */
	cursor->bad |= found != kind && found != NAME_KINDS;
	return (int32_t)number;
}

/* Looks up the id of name @number, and sends the name again if the store may have dropped it. */
static int use_name(struct decoder *decoder, int32_t number, uint64_t *id)
{
	struct recorded_name *recorded = number > 0 ? &decoder->names.items[number - 1] : NULL;

	*id = recorded ? recorded->name.id : (uint64_t)number;
	if (!recorded || decoder->intervals < recorded->kept_until_interval ||
	    decoder->names_sent < recorded->kept_until_names_sent)
		return 0;
	return send_name(decoder, recorded);
}

static void forget_names_and_keys(struct decoder *decoder)
{
	array_for_each(recorded, &decoder->names)
		name_free(&recorded->name);
	decoder->names.count = decoder->keys.count = decoder->name_bytes = 0;
}

/* Items */

static int read_key(struct decoder *decoder, struct cursor *cursor)
{
	struct recorded_key key;
	int err;

	for (size_t part = 0; part < KEY_PARTS; part++)
		key.parts[part] = take_name(decoder, cursor, key_part_kinds[part]);
	key.cpu = (uint16_t)take_in_range(cursor, 0, UINT16_MAX);
	err = schema_map_type(&decoder->schema, take(cursor), &key.type);
	err = err ?: schema_map_flags(&decoder->schema, take(cursor), &key.flags);
	if (err)
		return err;
	return decoder->keys.count < RECORD_KEYS_MAX ? array_push(&decoder->keys, key) : -EFBIG;
}

static int take_key(struct decoder *decoder, struct cursor *cursor, struct wait_key *key)
{
	json_int_t index = take_in_range(cursor, 0, (json_int_t)decoder->keys.count - 1);
	const struct recorded_key *recorded;
	int err = 0;

	if (cursor->bad)
		return -EBADMSG;
	recorded = &decoder->keys.items[index];
	*key = (struct wait_key){ .cpu = recorded->cpu,
				  .type = recorded->type,
				  .flags = recorded->flags };
	for (enum key_part part = 0; part < KEY_PARTS; part++) {
		int32_t number = recorded->parts[part];
		uint64_t id;

		err = use_name(decoder, number, &id) ?: err;
		wait_key_set(key, part, id,
			     number > 0 && decoder->names.items[number - 1].name.partial);
	}
	return err;
}

/* Reads the minimum, maximum and histogram, or derives them if the item ends before them. */
static int take_lengths(struct cursor *cursor, struct sample_entry *entry)
{
	struct tally *tally = &entry->tally;
	json_int_t bin = 0;
	int err = 0;

	if (!has_more(cursor)) {
		tally->min = tally->max = tally->sum;
		cursor->bad |= tally->count > 1;
		return tally->count ? histogram_add(&entry->lengths, bin_of(tally->sum), 1) : 0;
	}
	tally->min = take(cursor);
	tally->max = take(cursor);
	cursor->bad |= tally->min > tally->max;
	while (!err && has_more(cursor)) {
		json_int_t number = take_in_range(cursor, -BINS, INT64_MAX);

		if (bin >= BINS)
			return -EBADMSG;
		if (number > 0)
			err = histogram_add(&entry->lengths, (unsigned int)bin, (uint64_t)number);
		bin += number < 0 ? -number : 1;
	}
	return err;
}

static int read_entry(struct decoder *decoder, struct cursor *cursor)
{
	/* With room for every bin, the histogram never allocates. */
	struct bin bins[BINS];
	struct sample_entry entry = { .lengths = { .capacity = BINS, .many = bins } };
	struct tally *tally = &entry.tally;
	int err = take_key(decoder, cursor, &entry.key);

	tally->count = take(cursor);
	tally->sum = take(cursor);
	tally->time = take_or_same(cursor, tally->sum);
	tally->spin = take_or_same(cursor, tally->time);
	cursor->bad |= tally->spin > tally->time;
	/* This is relative to the interval's end for now; read_interval() converts it. */
	entry.max_at = take(cursor) * MILLISECOND;
	err = err ?: take_lengths(cursor, &entry);
	return err || entry.key.type == WAIT_TYPES ? err : sample_add(decoder->sample, &entry);
}

static int read_open_wait(struct decoder *decoder, struct cursor *cursor)
{
	struct open_wait wait = { 0 };
	int err = take_key(decoder, cursor, &wait.key);

	wait.age = take(cursor);
	err = err ?: use_name(decoder, take_name(decoder, cursor, NAME_TASK), &wait.holder);
	wait.holder_uncertain = take_in_range(cursor, 0, 1);
	if (decoder->sample->open.count == RECORD_OPEN_MAX)
		return -EFBIG;
	return err || wait.key.type == WAIT_TYPES ? err : array_push(&decoder->sample->open, wait);
}

static int read_usage(struct decoder *decoder, struct cursor *cursor)
{
	int32_t number = take_name(decoder, cursor, NAME_CGROUP);
	const char *path = number > 0 ? decoder->names.items[number - 1].name.text : NULL;
	struct usage usage = { .subtree = path ? hash_text(path, strlen(path)) : ID_NONE };
	int err = use_name(decoder, number, &usage.cgroup);

	usage.cpu = (uint16_t)take_in_range(cursor, 0, USAGE_ALL_CPUS);
	usage.known = (uint8_t)take_in_range(cursor, 0, 2 * USAGE_LIMIT - 1);
	usage.since = take(cursor);
	usage.span = take(cursor);
	usage.time = take(cursor);
	usage.cycles = take(cursor);
	usage.throttled = take(cursor);
	usage.throttles = take(cursor);
	usage.limit = take(cursor);
	if (decoder->sample->usage.count == USAGES_MAX)
		return -EFBIG;
	return err ?: array_push(&decoder->sample->usage, usage);
}

static int read_hotspot(struct decoder *decoder, struct cursor *cursor)
{
	struct hotspot spot;
	int err = use_name(decoder, take_name(decoder, cursor, NAME_STACK), &spot.stack);

	spot.time = take(cursor);
	spot.in_lock = take_in_range(cursor, 0, 1);
	if (decoder->sample->hot.count == (size_t)2 * HOTSPOTS_MAX)
		return -EFBIG;
	return err ?: array_push(&decoder->sample->hot, spot);
}

static int read_cpu(struct decoder *decoder, struct cursor *cursor)
{
	struct cpu_place cpu;

	cpu.socket = (int)take_in_range(cursor, -1, INT32_MAX);
	cpu.node = (int)take_in_range(cursor, -1, INT32_MAX);
	cpu.online = take_in_range(cursor, 0, 1);
	if (decoder->sample->cpus.count == MACHINE_CPUS_MAX)
		return -EFBIG;
	return array_push(&decoder->sample->cpus, cpu);
}

static int read_list(struct decoder *decoder, enum list_kind kind, const json_t *list)
{
	static int (*const read_item[LIST_KINDS])(struct decoder *, struct cursor *) = {
		[LIST_WAITS] = read_entry, [LIST_KEYS] = read_key,    [LIST_OPEN] = read_open_wait,
		[LIST_USAGE] = read_usage, [LIST_HOT] = read_hotspot, [LIST_CPUS] = read_cpu,
	};
	int err = json_is_array(list) ? 0 : -EBADMSG;

	/* A list of CPUs replaces the previous one. */
	if (kind == LIST_CPUS)
		decoder->sample->cpus.count = 0;
	for (size_t i = 0; !err && i < json_array_size(list); i++) {
		struct cursor cursor = { .item = json_array_get(list, i),
					 .map = &decoder->schema.fields[kind] };

		err = read_item[kind](decoder, &cursor);
		if (!err && (cursor.bad || has_more(&cursor)))
			err = -EBADMSG;
	}
	return err;
}

/* The machine and its intervals */

static int read_notes(const json_t *list, note_list *notes)
{
	int err = json_array_size(list) > RECORD_NOTES_MAX ? -EFBIG : 0;

	if (list && !json_is_array(list))
		return -EBADMSG;
	for (size_t i = 0; !err && i < json_array_size(list); i++) {
		char *note = NULL;

		err = read_text(json_array_get(list, i), RECORD_TEXT_MAX, &note) ?:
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
	json_int_t start, end, wall, own_cpu, waits, stacks;
	int err;

	if (json_unpack(interval, "{sIsIsIsIsIsI}", "start", &start, "end", &end, "wall_us", &wall,
			"own_cpu", &own_cpu, "lost_waits", &waits, "lost_stacks", &stacks) ||
	    (start | wall | own_cpu | waits | stacks) < 0 || (uint64_t)start < decoder->last_end ||
	    end <= start)
		return -EBADMSG;
	err = read_folded(&decoder->schema, json_object_get(interval, "folded"), &sample->lost);
	err = err ?: read_time_spent(json_object_get(interval, "cpu"), &sample->activity.cpu);
	err = err ?: read_time_spent(json_object_get(interval, "asleep"), &sample->activity.asleep);
	if (err)
		return err;
	sample->start = (uint64_t)start;
	sample->end = decoder->last_end = (uint64_t)end;
	sample->wall = (uint64_t)wall * MICROSECOND;
	sample->own_cpu = (uint64_t)own_cpu;
	sample->lost.waits = (uint64_t)waits;
	sample->lost.stacks = (uint64_t)stacks;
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

		if ((value = json_object_get(line, member)))
			return schema_skip_members(schema, line, STRINGS(member)) ?:
				       read_list(decoder, kind, value);
	}
	if ((value = json_object_get(line, "name")))
		return read_name(decoder, line, value);
	if ((value = json_object_get(line, "interval")))
		return schema_skip_members(schema, line, STRINGS("interval")) ?:
			       read_interval(decoder, value);
	if ((value = json_object_get(line, "forget"))) {
		forget_names_and_keys(decoder);
		return json_is_true(value) ? schema_skip_members(schema, line, STRINGS("forget")) :
					     -EBADMSG;
	}
	if (!(value = json_object_get(line, "end")))
		return schema_skip_line(schema, line);
	/* Items after the last interval would vanish from a recording that claims to be whole. */
	if (!json_is_true(value) || sample->entries.count || sample->open.count ||
	    sample->usage.count || sample->hot.count)
		return -EBADMSG;
	decoder->ended = true;
	return schema_skip_members(schema, line, STRINGS("end", "notes")) ?:
		       read_notes(json_object_get(line, "notes"), &decoder->sample->notes);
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
		err = set_error(read_line(decoder, line->value), error);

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
	int err = read_text(value, size - 1, &text);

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
	machine->frequency = (unsigned int)frequency;
	machine->spinlocks_silent = silent;
	machine->filtered = filtered;
	machine->map_bytes = (uint64_t)map_bytes;
	/* read_list() needs a sample. CPUs that stayed in it would count as a change. */
	decoder->sample = sample_new();
	if (!decoder->sample)
		return -ENOMEM;
	err = read_list(decoder, LIST_CPUS, list);
	err = err ?: machine_update_cpus(machine, &decoder->sample->cpus);
	decoder->sample->cpus.count = 0;
	err = err ?: read_text_into(host, machine->host, sizeof(machine->host));
	err = err ?: read_text_into(release, machine->release, sizeof(machine->release));
	err = err ?: read_text_into(arch, machine->arch, sizeof(machine->arch));
	err = err ?: read_text(json_object_get(line, "scope"), RECORD_TEXT_MAX, &machine->scope);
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
	forget_names_and_keys(decoder);
	array_free(&decoder->names);
	array_free(&decoder->keys);
	sample_free(decoder->sample);
	schema_free(&decoder->schema);
}
