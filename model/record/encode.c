// SPDX-License-Identifier: MIT
#include "model/record/encode.h"

#include <errno.h>
#include <inttypes.h>

#include "model/base/clock.h"
#include "model/base/hash.h"
#include "model/data/histogram_bin.h"
#include "model/record/format.h"
#include "model/record/schema.h"

/* So that a line of the longest items stays within RECORD_LINE_MAX. */
#define ITEMS_PER_LINE 128

/* The numbers of one item. */
struct numbers {
	json_int_t values[KNOWN_FIELDS_MAX + BINS];
	size_t count;
};

/* jansson passes a failed allocation on as NULL, which ends up here or in add_item(). */
static void write_line(struct encoder *encoder, json_t *line)
{
	if (!encoder->err)
		encoder->err = line ? encoder->write(line, encoder->context) : -ENOMEM;
	json_decref(line);
}

static void flush(struct encoder *encoder)
{
	if (encoder->keys)
		write_line(encoder, json_pack("{so}", "keys", encoder->keys));
	if (encoder->items)
		write_line(encoder, json_pack("{so}", encoder->list, encoder->items));
	encoder->keys = encoder->items = NULL;
}

static void put(struct numbers *numbers, uint64_t value)
{
	numbers->values[numbers->count++] = (json_int_t)value;
}

static void add_item(struct encoder *encoder, json_t **list, const struct numbers *numbers)
{
	json_t *item = json_array();
	int failed = 0;

	for (size_t i = 0; i < numbers->count; i++)
		failed |= json_array_append_new(item, json_integer(numbers->values[i]));
	*list = *list ?: json_array();
	if (json_array_append_new(*list, item) || failed)
		encoder->err = -ENOMEM;
}

/* Names */

/* JSON strings are UTF-8, and the kernel's names need not be. */
static json_t *text_of(const char *text, size_t most)
{
	size_t length = text ? strnlen(text, most) : 0;
	json_t *value = text ? json_stringn(text, length) : json_null();

	if (value)
		return value;
	value = json_array();
	for (size_t i = 0; i < length; i++)
		json_array_append_new(value, json_integer((unsigned char)text[i]));
	return value;
}

static json_t *hex_of(uint64_t number)
{
	return json_sprintf("%" PRIx64, number);
}

static size_t length_of(const char *text)
{
	return text ? strlen(text) : 0;
}

static uint64_t digest_of(const struct name *name)
{
	uint64_t digest = hash_add(hash_text(name->text, length_of(name->text)), name->address);

	digest = hash_add(digest, hash_text(name->object, length_of(name->object)));
	return hash_add(digest, name->gone);
}

static int describe(json_t *line, const struct name *name)
{
	size_t most = name->kind == NAME_STACK ? RECORD_STACK_MAX : RECORD_TEXT_MAX;
	int failed = json_object_set_new(line, "text", text_of(name->text, most));

	if (name->kind == NAME_TASK)
		failed |= json_object_update_new(line,
						 json_pack("{sIsI}", "tid", (json_int_t)name->tid,
							   "pid", (json_int_t)name->pid));
	if (name->kind == NAME_LOCK)
		failed |= json_object_set_new(line, "address", hex_of(name->address));
	if (name->object)
		failed |= json_object_set_new(line, "object", text_of(name->object, most));
	if (name->gone)
		failed |= json_object_set_new(line, "gone", json_true());
	if (name->partial)
		failed |= json_object_set_new(line, "partial", json_true());
	return failed;
}

static void write_name(struct encoder *encoder, uint32_t at, enum name_kind kind, uint64_t id)
{
	const struct name *name = name_table_find(&encoder->sample->names, kind, id);
	json_t *line = json_pack("{sIssso}", "name", (json_int_t)at + 1, "kind",
				 schema_name_kinds[kind], "id", hex_of(id));

	encoder->name_digests.items[at] = name ? digest_of(name) : 0;
	if (name) {
		encoder->name_bytes += length_of(name->text) + length_of(name->object);
		if (describe(line, name))
			encoder->err = -ENOMEM;
	}
	write_line(encoder, line);
}

/* The fixed ids, read as signed, are 0 and below. The others are numbered from 1. */
static uint64_t number_name(struct encoder *encoder, enum name_kind kind, uint64_t id)
{
	size_t next = encoder->name_digests.count;
	uint32_t at;

	if (id_is_fixed(id))
		return id;
	at = idmap_intern(&encoder->name_index, name_hash(kind, id), next);
	if (at == IDMAP_NONE || (at == next && array_push(&encoder->name_digests, 0)))
		encoder->err = -ENOMEM;
	else if (at == next)
		write_name(encoder, at, kind, id);
	return (uint64_t)at + 1;
}

/* Keeps what a reader must remember within its limits. */
static void make_room(struct encoder *encoder)
{
	if (encoder->key_index.count < RECORD_KEYS_MAX / 2 &&
	    encoder->name_index.count < RECORD_NAMES_MAX / 2 &&
	    encoder->name_bytes < RECORD_NAME_BYTES_MAX / 2)
		return;
	flush(encoder);
	write_line(encoder, json_pack("{sb}", "forget", true));
	idmap_clear(&encoder->key_index);
	idmap_clear(&encoder->name_index);
	encoder->name_digests.count = encoder->name_bytes = 0;
	encoder->has_forgotten = true;
}

/* A name that nothing has used is left out, unless its use may have been forgotten. */
static void update_name(struct encoder *encoder, const struct name *name)
{
	uint32_t at;

	make_room(encoder);
	at = idmap_get(&encoder->name_index, name_hash(name->kind, name->id));
	if (at == IDMAP_NONE && encoder->has_forgotten)
		number_name(encoder, name->kind, name->id);
	else if (at != IDMAP_NONE && encoder->name_digests.items[at] != digest_of(name))
		write_name(encoder, at, name->kind, name->id);
}

/* Items */

static uint64_t number_key(struct encoder *encoder, const struct wait_key *key)
{
	size_t next = encoder->key_index.count;
	uint32_t at = idmap_intern(&encoder->key_index, wait_key_id(key), next);
	struct numbers numbers;

	if (at == IDMAP_NONE)
		encoder->err = -ENOMEM;
	if (at != next)
		return at;
	numbers.count = 0;
	for (size_t part = 0; part < KEY_PARTS; part++)
		put(&numbers, number_name(encoder, key_part_kinds[part], key->parts[part]));
	put(&numbers, key->cpu);
	put(&numbers, key->type);
	put(&numbers, key->flags);
	add_item(encoder, &encoder->keys, &numbers);
	return at;
}

static bool is_one_wait(const struct sample_entry *entry)
{
	const struct tally *tally = &entry->tally;
	const struct bin *bin = histogram_bins(&entry->lengths);

	return tally->count == 1 && tally->min == tally->sum && tally->max == tally->sum &&
	       entry->lengths.count == 1 && bin->count == 1 && bin->bin == bin_of(tally->sum);
}

static void put_waits(struct encoder *encoder, struct numbers *numbers, const void *item)
{
	const struct sample_entry *entry = item;
	const struct tally *tally = &entry->tally;
	const struct bin *bins = histogram_bins(&entry->lengths);
	uint64_t end = encoder->sample->end, number = 0;

	put(numbers, number_key(encoder, &entry->key));
	put(numbers, tally->count);
	put(numbers, tally->sum);
	put(numbers, tally->time == tally->sum ? (uint64_t)RECORD_SAME : tally->time);
	put(numbers, tally->spin == tally->time ? (uint64_t)RECORD_SAME : tally->spin);
	put(numbers, tally->count && entry->max_at < end ? (end - entry->max_at) / MILLISECOND : 0);
	if (!tally->count || is_one_wait(entry))
		return;
	put(numbers, tally->min);
	put(numbers, tally->max);
	for (const struct bin *bin = bins; bin < bins + entry->lengths.count; bin++) {
		/* A negative number passes over that many empty bins. */
		if (bin->bin > number)
			put(numbers, number - bin->bin);
		put(numbers, bin->count);
		number = bin->bin + UINT64_C(1);
	}
}

static void put_open(struct encoder *encoder, struct numbers *numbers, const void *item)
{
	const struct open_wait *wait = item;

	put(numbers, number_key(encoder, &wait->key));
	put(numbers, wait->age);
	put(numbers, number_name(encoder, NAME_TASK, wait->holder));
	put(numbers, wait->holder_uncertain);
}

static void put_usage(struct encoder *encoder, struct numbers *numbers, const void *item)
{
	const struct usage *usage = item;

	put(numbers, number_name(encoder, NAME_CGROUP, usage->cgroup));
	put(numbers, usage->cpu);
	put(numbers, usage->known);
	put(numbers, usage->since);
	put(numbers, usage->span);
	put(numbers, usage->time);
	put(numbers, usage->cycles);
	put(numbers, usage->throttled);
	put(numbers, usage->throttles);
	put(numbers, usage->limit);
}

static void put_hot(struct encoder *encoder, struct numbers *numbers, const void *item)
{
	const struct hotspot *spot = item;

	put(numbers, number_name(encoder, NAME_STACK, spot->stack));
	put(numbers, spot->time);
	put(numbers, spot->in_lock);
}

static void write_list(struct encoder *encoder, enum list_kind list, const void *items,
		       size_t count, size_t size,
		       void (*put_item)(struct encoder *, struct numbers *, const void *))
{
	struct numbers numbers;

	encoder->list = schema_list_names[list];
	for (size_t i = 0; !encoder->err && i < count; i++) {
		make_room(encoder);
		numbers.count = 0;
		put_item(encoder, &numbers, (const char *)items + i * size);
		add_item(encoder, &encoder->items, &numbers);
		if (json_array_size(encoder->items) == ITEMS_PER_LINE)
			flush(encoder);
	}
	flush(encoder);
}

#define WRITE_LIST(encoder, list, array, put_item) \
	write_list(encoder, list, (array)->items, (array)->count, sizeof(*(array)->items), put_item)

/* The machine and its intervals */

static json_t *cpus_of(const cpu_places *cpus)
{
	json_t *list = json_array();

	array_for_each(place, cpus)
		json_array_append_new(
			list, json_pack("[iii]", place->socket, place->node, place->online));
	return list;
}

static void update_cpus(struct encoder *encoder, const cpu_places *cpus)
{
	uint64_t digest = HASH_SEED;

	array_for_each(place, cpus)
		digest = hash_add(
			hash_add(hash_add(digest, (uint32_t)place->socket), (uint32_t)place->node),
			place->online);
	if (cpus->count && digest != encoder->cpus_digest) {
		write_line(encoder, json_pack("{so}", "cpus", cpus_of(cpus)));
		encoder->cpus_digest = digest;
	}
}

static json_t *notes_of(const note_list *notes, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count && i < RECORD_NOTES_MAX; i++)
		json_array_append_new(list, text_of(notes->items[i], RECORD_TEXT_MAX));
	return list;
}

/* Returns the run's notes if any has changed since they were last written, and otherwise NULL. */
static json_t *changed_notes(struct encoder *encoder)
{
	uint64_t digest = 0;

	array_for_each(note, &encoder->notes)
		digest = hash_add(digest, hash_text(*note, strlen(*note)));
	if (digest == encoder->notes_digest)
		return NULL;
	encoder->notes_digest = digest;
	return notes_of(&encoder->notes, encoder->notes.count);
}

json_t *encode_machine(const struct machine *machine)
{
	json_t *header = json_pack(
		"{ss si so so so so si sb sb so* sI so}", "format", RECORD_FORMAT, "version",
		RECORD_VERSION, "host", text_of(machine->host, sizeof(machine->host)), "release",
		text_of(machine->release, sizeof(machine->release)), "arch",
		text_of(machine->arch, sizeof(machine->arch)), "cpus", cpus_of(&machine->cpus),
		"frequency", machine->frequency, "spinlocks_silent", machine->spinlocks_silent,
		"filtered", machine->filtered, "scope",
		machine->scope ? text_of(machine->scope, RECORD_TEXT_MAX) : NULL, "map_bytes",
		(json_int_t)machine->map_bytes, "notes",
		notes_of(&machine->notes, machine->start_notes));

	if (!json_object_update_new(header, schema_describe()))
		return header;
	json_decref(header);
	return NULL;
}

/* Where waits lost detail, or NULL if none did. */
static json_t *folded_of(const struct losses *lost)
{
	if (!lost->detail_in_kernel && !lost->detail_in_sample && !lost->detail_in_history)
		return NULL;
	return json_pack("{sIsIsI}", "kernel", (json_int_t)lost->detail_in_kernel, "interval",
			 (json_int_t)lost->detail_in_sample, "history",
			 (json_int_t)lost->detail_in_history);
}

int encode_sample(struct encoder *encoder, const struct sample *sample)
{
	encoder->sample = sample;
	encoder->err = encoder->err ?: note_list_merge(&encoder->notes, 0, &sample->notes);
	update_cpus(encoder, &sample->cpus);
	array_for_each(name, &sample->names.names)
		if (!encoder->err)
			update_name(encoder, name);
	if (!sample->end)
		return encoder->err;

	WRITE_LIST(encoder, LIST_WAITS, &sample->entries, put_waits);
	WRITE_LIST(encoder, LIST_OPEN, &sample->open, put_open);
	WRITE_LIST(encoder, LIST_USAGE, &sample->usage, put_usage);
	WRITE_LIST(encoder, LIST_HOT, &sample->hot, put_hot);
	write_line(encoder, json_pack("{s{sIsIsIsIsIsIso*so*}}", "interval", "start",
				      (json_int_t)sample->start, "end", (json_int_t)sample->end,
				      "wall_us", (json_int_t)(sample->wall / MICROSECOND),
				      "own_cpu", (json_int_t)sample->own_cpu, "lost_waits",
				      (json_int_t)sample->lost.waits, "lost_stacks",
				      (json_int_t)sample->lost.stacks, "notes",
				      changed_notes(encoder), "folded", folded_of(&sample->lost)));
	return encoder->err;
}

int encode_end(struct encoder *encoder)
{
	write_line(encoder, json_pack("{sbso*}", "end", true, "notes", changed_notes(encoder)));
	return encoder->err;
}

void encoder_free(struct encoder *encoder)
{
	idmap_free(&encoder->name_index);
	idmap_free(&encoder->key_index);
	array_free(&encoder->name_digests);
	note_list_free(&encoder->notes);
}
