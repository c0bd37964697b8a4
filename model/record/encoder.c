// SPDX-License-Identifier: MIT
#include "model/record/encoder.h"

#include <errno.h>
#include <inttypes.h>

#include "model/base/clock.h"
#include "model/base/hash.h"
#include "model/data/histogram_bin.h"
#include "model/record/format.h"
#include "model/record/schema.h"

/* Few enough for a line of the longest items to stay within RECORD_LINE_MAX. */
#define ITEMS_PER_LINE 128

/* The values of one item. They must be added in the order of list_fields in schema.c. */
struct numbers {
	json_int_t values[KNOWN_FIELDS_MAX + BINS];
	size_t count;
};

/* Writes and releases @line. It is NULL if any allocation failed while jansson built it. */
static void write_line(struct encoder *encoder, json_t *line)
{
	if (!encoder->err)
		encoder->err = line ? encoder->write(line, encoder->context) : -ENOMEM;
	json_decref(line);
}

static void flush_lists(struct encoder *encoder)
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

/* JSON strings must be UTF-8, so any other text becomes an array of bytes. */
static json_t *text_to_json(const char *text, size_t max_length)
{
	size_t length = text ? strnlen(text, max_length) : 0;
	json_t *value = text ? json_stringn(text, length) : json_null();

	if (value)
		return value;
	value = json_array();
	for (size_t i = 0; i < length; i++)
		json_array_append_new(value, json_integer((unsigned char)text[i]));
	return value;
}

static json_t *hex_to_json(uint64_t number)
{
	return json_sprintf("%" PRIx64, number);
}

static size_t text_length(const char *text)
{
	return text ? strlen(text) : 0;
}

static uint64_t name_digest(const struct name *name)
{
	uint64_t digest = hash_add(hash_text(name->text, text_length(name->text)), name->address);

	digest = hash_add(digest, hash_text(name->object, text_length(name->object)));
	digest = hash_add(digest, text_length(name->former));
	digest = hash_add(hash_add(digest, text_length(name->command)), name->ns_pid);
	return hash_add(digest, name->gone);
}

static int add_name_members(json_t *line, const struct name *name)
{
	size_t limit = name->kind == NAME_STACK ? RECORD_STACK_MAX : RECORD_TEXT_MAX;
	int failed = json_object_set_new(line, "text", text_to_json(name->text, limit));

	if (name->kind == NAME_TASK)
		failed |= json_object_update_new(line,
						 json_pack("{sIsI}", "tid", (json_int_t)name->tid,
							   "pid", (json_int_t)name->pid));
	if (name->ns_pid)
		failed |= json_object_update_new(line, json_pack("{sIsI}", "ns_tid",
								 (json_int_t)name->ns_tid, "ns_pid",
								 (json_int_t)name->ns_pid));
	if (name->command)
		failed |= json_object_set_new(line, "command_line",
					      text_to_json(name->command, limit));
	if (name->kind == NAME_CAUSE && name->period_us)
		failed |= json_object_update_new(
			line, json_pack("{sIsI}", "quota_us", (json_int_t)name->quota_us,
					"period_us", (json_int_t)name->period_us));
	if (name->weight)
		failed |= json_object_set_new(line, "weight", json_integer(name->weight));
	if (name->kind == NAME_LOCK || (name->kind == NAME_CGROUP && name->address))
		failed |= json_object_set_new(line, "address", hex_to_json(name->address));
	if (name->object)
		failed |= json_object_set_new(line, "object", text_to_json(name->object, limit));
	if (name->former)
		failed |= json_object_set_new(line, "former", text_to_json(name->former, limit));
	if (name->gone)
		failed |= json_object_set_new(line, "gone", json_true());
	if (name->partial)
		failed |= json_object_set_new(line, "partial", json_true());
	return failed;
}

static void write_name(struct encoder *encoder, uint32_t index, enum name_kind kind, uint64_t id)
{
	const struct name *name = name_table_find(&encoder->sample->names, kind, id);
	json_t *line = json_pack("{sIssso}", "name", (json_int_t)index + 1, "kind",
				 schema_name_kinds[kind], "id", hex_to_json(id));

	encoder->name_digests.items[index] = name ? name_digest(name) : 0;
	if (name) {
		encoder->name_bytes += text_length(name->text) + text_length(name->object) +
				       text_length(name->former) + text_length(name->command);
		if (add_name_members(line, name))
			encoder->err = -ENOMEM;
	}
	write_line(encoder, line);
}

/*
 * Returns a name's number, and writes the name if it is new. Numbers count from 1. A fixed id is
 * its own number, which is 0 or negative when read as signed.
 */
static uint64_t name_number(struct encoder *encoder, enum name_kind kind, uint64_t id)
{
	size_t next = encoder->name_digests.count;
	uint32_t index;

	if (id_is_fixed(id))
		return id;
	index = idmap_intern(&encoder->name_index, name_hash(kind, id), next);
	if (index == IDMAP_NONE || (index == next && array_push(&encoder->name_digests, 0)))
		encoder->err = -ENOMEM;
	else if (index == next)
		write_name(encoder, index, kind, id);
	return (uint64_t)index + 1;
}

/* Writes a "forget" line before a reader's tables of names and keys can overflow. */
static void forget_if_full(struct encoder *encoder)
{
	if (encoder->key_index.count < RECORD_KEYS_MAX / 2 &&
	    encoder->name_index.count < RECORD_NAMES_MAX / 2 &&
	    encoder->name_bytes < RECORD_NAME_BYTES_MAX / 2)
		return;
	flush_lists(encoder);
	write_line(encoder, json_pack("{sb}", "forget", true));
	idmap_clear(&encoder->key_index);
	idmap_clear(&encoder->name_index);
	encoder->name_digests.count = encoder->name_bytes = 0;
	encoder->has_forgotten = true;
}

/*
 * Writes a name again if it has changed. A name without a number is normally unused and left out,
 * but after a "forget" line, an earlier interval may have used it.
 */
static void update_name(struct encoder *encoder, const struct name *name)
{
	uint32_t index;

	forget_if_full(encoder);
	index = idmap_get(&encoder->name_index, name_hash(name->kind, name->id));
	if (index == IDMAP_NONE && encoder->has_forgotten)
		name_number(encoder, name->kind, name->id);
	else if (index != IDMAP_NONE && encoder->name_digests.items[index] != name_digest(name))
		write_name(encoder, index, name->kind, name->id);
}

/* Items */

/* Returns a key's number, and adds the key to the next "keys" line if it is new. */
static uint64_t key_number(struct encoder *encoder, const struct wait_key *key)
{
	size_t next = encoder->key_index.count;
	uint32_t index = idmap_intern(&encoder->key_index, wait_key_id(key), next);
	struct numbers numbers;

	if (index == IDMAP_NONE)
		encoder->err = -ENOMEM;
	if (index != next)
		return index;
	numbers.count = 0;
	for (size_t part = 0; part < KEY_PARTS; part++)
		put(&numbers, name_number(encoder, key_part_kinds[part], key->parts[part]));
	put(&numbers, key->cpu);
	put(&numbers, key->type);
	put(&numbers, key->flags);
	add_item(encoder, &encoder->keys, &numbers);
	return index;
}

/* True if the minimum, maximum and histogram follow from the sum, and so can be left out. */
static bool is_one_wait(const struct sample_entry *entry)
{
	const struct tally *tally = &entry->tally;
	const struct bin *bin = histogram_bins(&entry->lengths);

	return tally->count == 1 && tally->min == tally->sum && tally->max == tally->sum &&
	       entry->lengths.count == 1 && bin->count == 1 && bin->bin == bin_of(tally->sum);
}

static void put_entry(struct encoder *encoder, struct numbers *numbers, const void *item)
{
	const struct sample_entry *entry = item;
	const struct tally *tally = &entry->tally;
	const struct bin *bins = histogram_bins(&entry->lengths);
	uint64_t end = encoder->sample->end, number = 0;

	put(numbers, key_number(encoder, &entry->key));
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
		/* A negative number skips that many empty bins. */
		if (bin->bin > number)
			put(numbers, number - bin->bin);
		put(numbers, bin->count);
		number = bin->bin + UINT64_C(1);
	}
}

static void put_open_wait(struct encoder *encoder, struct numbers *numbers, const void *item)
{
	const struct open_wait *wait = item;

	put(numbers, key_number(encoder, &wait->key));
	put(numbers, wait->age);
	put(numbers, name_number(encoder, NAME_TASK, wait->holder));
	put(numbers, wait->holder_uncertain);
	put(numbers, wait->holder_gone);
}

static void put_usage(struct encoder *encoder, struct numbers *numbers, const void *item)
{
	const struct usage *usage = item;

	put(numbers, name_number(encoder, NAME_CGROUP, usage->cgroup));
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

static void put_hotspot(struct encoder *encoder, struct numbers *numbers, const void *item)
{
	const struct hotspot *spot = item;

	put(numbers, name_number(encoder, NAME_STACK, spot->stack));
	put(numbers, spot->time);
	put(numbers, spot->in_lock);
	put(numbers, name_number(encoder, NAME_LOCK, spot->lock));
}

static void put_holder_sample(struct encoder *encoder, struct numbers *numbers, const void *item)
{
	const struct holder_sample *seen = item;

	put(numbers, name_number(encoder, NAME_LOCK, seen->lock));
	put(numbers, name_number(encoder, NAME_TASK, seen->holder));
	put(numbers, name_number(encoder, NAME_STACK, seen->stack));
	put(numbers, name_number(encoder, NAME_CAUSE, seen->cause));
	put(numbers, seen->time);
	put(numbers, seen->ticks);
	put(numbers, seen->state);
}

static void put_turns(struct encoder *encoder, struct numbers *numbers, const void *item)
{
	const struct turns *turns = item;

	put(numbers, name_number(encoder, NAME_LOCK, turns->lock));
	put(numbers, turns->count);
	put(numbers, turns->time);
}

static void write_list(struct encoder *encoder, enum list_kind list, const void *items,
		       size_t count, size_t size,
		       void (*put_item)(struct encoder *, struct numbers *, const void *))
{
	struct numbers numbers;

	encoder->list = schema_list_names[list];
	for (size_t i = 0; !encoder->err && i < count; i++) {
		forget_if_full(encoder);
		numbers.count = 0;
		put_item(encoder, &numbers, (const char *)items + i * size);
		add_item(encoder, &encoder->items, &numbers);
		if (json_array_size(encoder->items) == ITEMS_PER_LINE)
			flush_lists(encoder);
	}
	flush_lists(encoder);
}

#define WRITE_LIST(encoder, list, array, put_item) \
	write_list(encoder, list, (array)->items, (array)->count, sizeof(*(array)->items), put_item)

/* The machine and its intervals */

static json_t *cpus_to_json(const cpu_places *cpus)
{
	json_t *list = json_array();

	array_for_each(cpu, cpus)
		json_array_append_new(list,
				      json_pack("[iii]", cpu->socket, cpu->node, cpu->online));
	return list;
}

static void update_cpus(struct encoder *encoder, const cpu_places *cpus)
{
	uint64_t digest = HASH_SEED;

	array_for_each(cpu, cpus)
		digest = hash_add(
			hash_add(hash_add(digest, (uint32_t)cpu->socket), (uint32_t)cpu->node),
			cpu->online);
	if (cpus->count && digest != encoder->cpus_digest) {
		write_line(encoder, json_pack("{so}", "cpus", cpus_to_json(cpus)));
		encoder->cpus_digest = digest;
	}
}

static json_t *notes_to_json(const note_list *notes, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count && i < RECORD_NOTES_MAX; i++)
		json_array_append_new(list, text_to_json(notes->items[i], RECORD_TEXT_MAX));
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
	return notes_to_json(&encoder->notes, encoder->notes.count);
}

json_t *encoder_make_header(const struct machine *machine)
{
	json_t *header = json_pack(
		"{ss si so so so so si sb sb so* sI so}", "format", RECORD_FORMAT, "version",
		RECORD_VERSION, "host", text_to_json(machine->host, sizeof(machine->host)),
		"release", text_to_json(machine->release, sizeof(machine->release)), "arch",
		text_to_json(machine->arch, sizeof(machine->arch)), "cpus",
		cpus_to_json(&machine->cpus), "frequency", machine->frequency, "spinlocks_silent",
		machine->spinlocks_silent, "filtered", machine->filtered, "scope",
		machine->scope ? text_to_json(machine->scope, RECORD_TEXT_MAX) : NULL, "map_bytes",
		(json_int_t)machine->map_bytes, "notes",
		notes_to_json(&machine->notes, machine->start_notes));

	if (!json_object_update_new(header, schema_describe(machine->classes)))
		return header;
	json_decref(header);
	return NULL;
}

static json_t *time_spent_to_json(struct time_spent spent)
{
	return spent.span ? json_pack("[II]", (json_int_t)spent.time, (json_int_t)spent.span) :
			    NULL;
}

/* Returns the counts of waits that lost detail, or NULL if there are none. */
static json_t *folded_to_json(const struct losses *lost)
{
	if (!lost->detail_in_kernel && !lost->detail_in_sample && !lost->detail_in_history)
		return NULL;
	return json_pack("{sIsIsI}", "kernel", (json_int_t)lost->detail_in_kernel, "interval",
			 (json_int_t)lost->detail_in_sample, "history",
			 (json_int_t)lost->detail_in_history);
}

/* Returns the losses that are known to be of one class, or NULL if there are none. */
static json_t *class_losses_to_json(const struct losses *lost)
{
	json_t *object = NULL;

	for_each_class(class, CLASS_SET_ALL) {
		if (!lost->of_class[class].waits && !lost->of_class[class].stacks)
			continue;
		object = object ?: json_object();
		json_object_set_new(object, wait_classes[class].name,
				    json_pack("[II]", (json_int_t)lost->of_class[class].waits,
					      (json_int_t)lost->of_class[class].stacks));
	}
	return object;
}

/* Returns NULL for the empty set. */
static json_t *unseen_to_json(unseen_set unseen)
{
	json_t *names = unseen ? json_array() : NULL;

	for (enum unseen_kind kind = 0; kind < UNSEEN_KINDS; kind++)
		if (unseen & UNSEEN_BIT(kind))
			json_array_append_new(names, json_string(unseen_kinds[kind].name));
	return names;
}

int encoder_write_sample(struct encoder *encoder, const struct sample *sample)
{
	encoder->sample = sample;
	encoder->err = encoder->err ?: note_list_merge(&encoder->notes, 0, &sample->notes);
	update_cpus(encoder, &sample->cpus);
	array_for_each(name, &sample->names.names)
		if (!encoder->err)
			update_name(encoder, name);
	if (!sample->end)
		return encoder->err;

	WRITE_LIST(encoder, LIST_WAITS, &sample->entries, put_entry);
	WRITE_LIST(encoder, LIST_OPEN, &sample->open, put_open_wait);
	WRITE_LIST(encoder, LIST_USAGE, &sample->usage, put_usage);
	WRITE_LIST(encoder, LIST_HOT, &sample->hot, put_hotspot);
	WRITE_LIST(encoder, LIST_HOLDERS, &sample->holders, put_holder_sample);
	WRITE_LIST(encoder, LIST_TURNS, &sample->turns, put_turns);
	write_line(encoder,
		   json_pack("{s{sIsIsIsIsIsIso*so*so*so*so*so*so*}}", "interval", "start",
			     (json_int_t)sample->start, "end", (json_int_t)sample->end, "wall_us",
			     (json_int_t)(sample->wall / MICROSECOND), "own_cpu",
			     (json_int_t)sample->own_cpu, "lost_waits",
			     (json_int_t)sample->lost.waits, "lost_stacks",
			     (json_int_t)sample->lost.stacks, "notes", changed_notes(encoder),
			     "lost_by_class", class_losses_to_json(&sample->lost), "folded",
			     folded_to_json(&sample->lost), "cpu",
			     time_spent_to_json(sample->activity.cpu), "asleep",
			     time_spent_to_json(sample->activity.asleep), "unseen",
			     unseen_to_json(sample->activity.unseen), "untimed",
			     sample->lost.untimed ? json_integer((json_int_t)sample->lost.untimed) :
						    NULL));
	return encoder->err;
}

int encoder_write_end(struct encoder *encoder)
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
