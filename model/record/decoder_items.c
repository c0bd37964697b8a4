// SPDX-License-Identifier: MIT
/* Reads the lines that hold a list of items. */
#include <errno.h>

#include "model/base/clock.h"
#include "model/base/hash.h"
#include "model/data/histogram_bin.h"
#include "model/record/decoder_parts.h"
#include "model/record/format.h"

static int take_id(struct decoder *decoder, struct cursor *cursor, enum name_kind kind,
		   uint64_t *id)
{
	return decoder_use_name(decoder, decoder_take_name(decoder, cursor, kind), id);
}

static int read_key(struct decoder *decoder, struct cursor *cursor)
{
	struct recorded_key key;
	int err;

	for (size_t part = 0; part < KEY_PARTS; part++)
		key.parts[part] = decoder_take_name(decoder, cursor, key_part_kinds[part]);
	key.cpu = (uint16_t)cursor_take_in_range(cursor, 0, UINT16_MAX);
	err = schema_map_type(&decoder->schema, cursor_take(cursor), &key.type);
	err = err ?: schema_map_flags(&decoder->schema, cursor_take(cursor), &key.flags);
	if (err)
		return err;
	return decoder->keys.count < RECORD_KEYS_MAX ? array_push(&decoder->keys, key) : -EFBIG;
}

static int take_key(struct decoder *decoder, struct cursor *cursor, struct wait_key *key)
{
	json_int_t index = cursor_take_in_range(cursor, 0, (json_int_t)decoder->keys.count - 1);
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

		err = decoder_use_name(decoder, number, &id) ?: err;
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

	if (!cursor_has_more(cursor)) {
		tally->min = tally->max = tally->sum;
		cursor->bad |= tally->count > 1;
		return tally->count ? histogram_add(&entry->lengths, bin_of(tally->sum), 1) : 0;
	}
	tally->min = cursor_take(cursor);
	tally->max = cursor_take(cursor);
	cursor->bad |= tally->min > tally->max;
	while (!err && cursor_has_more(cursor)) {
		json_int_t number = cursor_take_in_range(cursor, -BINS, INT64_MAX);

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

	tally->count = cursor_take(cursor);
	tally->sum = cursor_take(cursor);
	tally->time = cursor_take_or_same(cursor, tally->sum);
	tally->spin = cursor_take_or_same(cursor, tally->time);
	cursor->bad |= tally->spin > tally->time;
	/* This is relative to the interval's end for now; read_interval() converts it. */
	entry.max_at = cursor_take(cursor) * MILLISECOND;
	err = err ?: take_lengths(cursor, &entry);
	return err || entry.key.type == WAIT_TYPES ? err : sample_add(decoder->sample, &entry);
}

static int read_open_wait(struct decoder *decoder, struct cursor *cursor)
{
	struct open_wait wait = { 0 };
	int err = take_key(decoder, cursor, &wait.key);

	wait.age = cursor_take(cursor);
	err = err ?: take_id(decoder, cursor, NAME_TASK, &wait.holder);
	wait.holder_uncertain = cursor_take_in_range(cursor, 0, 1);
	wait.holder_gone = cursor_take_in_range(cursor, 0, 1);
	if (decoder->sample->open.count == RECORD_OPEN_MAX)
		return -EFBIG;
	return err || wait.key.type == WAIT_TYPES ? err : array_push(&decoder->sample->open, wait);
}

static int read_usage(struct decoder *decoder, struct cursor *cursor)
{
	int32_t number = decoder_take_name(decoder, cursor, NAME_CGROUP);
	const char *path = number > 0 ? decoder->names.items[number - 1].name.text : NULL;
	struct usage usage = { .subtree = path ? hash_text(path, strlen(path)) : ID_NONE };
	int err = decoder_use_name(decoder, number, &usage.cgroup);

	usage.cpu = (uint16_t)cursor_take_in_range(cursor, 0, USAGE_ALL_CPUS);
	usage.known = (uint8_t)cursor_take_in_range(cursor, 0, 2 * USAGE_LIMIT - 1);
	usage.since = cursor_take(cursor);
	usage.span = cursor_take(cursor);
	usage.time = cursor_take(cursor);
	usage.cycles = cursor_take(cursor);
	usage.throttled = cursor_take(cursor);
	usage.throttles = cursor_take(cursor);
	usage.limit = cursor_take(cursor);
	if (decoder->sample->usage.count == USAGES_MAX)
		return -EFBIG;
	return err ?: array_push(&decoder->sample->usage, usage);
}

static int read_hotspot(struct decoder *decoder, struct cursor *cursor)
{
	struct hotspot spot;
	int err = take_id(decoder, cursor, NAME_STACK, &spot.stack);

	spot.time = cursor_take(cursor);
	spot.in_lock = cursor_take_in_range(cursor, 0, 1);
	err = err ?: take_id(decoder, cursor, NAME_LOCK, &spot.lock);
	if (decoder->sample->hot.count == RECORD_SAMPLED_MAX)
		return -EFBIG;
	return err ?: array_push(&decoder->sample->hot, spot);
}

static int read_holder_sample(struct decoder *decoder, struct cursor *cursor)
{
	holder_samples *samples = &decoder->sample->holders;
	struct holder_sample seen;
	int err = take_id(decoder, cursor, NAME_LOCK, &seen.lock);

	err = err ?: take_id(decoder, cursor, NAME_TASK, &seen.holder);
	err = err ?: take_id(decoder, cursor, NAME_STACK, &seen.stack);
	err = err ?: take_id(decoder, cursor, NAME_CAUSE, &seen.cause);
	seen.time = cursor_take(cursor);
	seen.ticks = cursor_take(cursor);
	err = err ?: schema_map_state(&decoder->schema, cursor_take(cursor), &seen.state);
	if (samples->count == RECORD_SAMPLED_MAX)
		return -EFBIG;
	return err || seen.state == HOLDER_STATES ? err : array_push(samples, seen);
}

static int read_turns(struct decoder *decoder, struct cursor *cursor)
{
	struct turns turns;
	int err = take_id(decoder, cursor, NAME_LOCK, &turns.lock);

	turns.count = cursor_take(cursor);
	turns.time = cursor_take(cursor);
	if (decoder->sample->turns.count == RECORD_SAMPLED_MAX)
		return -EFBIG;
	return err ?: array_push(&decoder->sample->turns, turns);
}

static int read_cpu(struct decoder *decoder, struct cursor *cursor)
{
	struct cpu_place cpu;

	cpu.socket = (int)cursor_take_in_range(cursor, -1, INT32_MAX);
	cpu.node = (int)cursor_take_in_range(cursor, -1, INT32_MAX);
	cpu.online = cursor_take_in_range(cursor, 0, 1);
	if (decoder->sample->cpus.count == MACHINE_CPUS_MAX)
		return -EFBIG;
	return array_push(&decoder->sample->cpus, cpu);
}

int decoder_read_list(struct decoder *decoder, enum list_kind kind, const json_t *list)
{
	static int (*const read_item[LIST_KINDS])(struct decoder *, struct cursor *) = {
		[LIST_WAITS] = read_entry,	     [LIST_KEYS] = read_key,
		[LIST_OPEN] = read_open_wait,	     [LIST_USAGE] = read_usage,
		[LIST_HOT] = read_hotspot,	     [LIST_CPUS] = read_cpu,
		[LIST_HOLDERS] = read_holder_sample, [LIST_TURNS] = read_turns,
	};
	int err = json_is_array(list) ? 0 : -EBADMSG;

	/* A list of CPUs replaces the previous one. */
	if (kind == LIST_CPUS)
		decoder->sample->cpus.count = 0;
	for (size_t i = 0; !err && i < json_array_size(list); i++) {
		struct cursor cursor = { .item = json_array_get(list, i),
					 .map = &decoder->schema.fields[kind] };

		err = read_item[kind](decoder, &cursor);
		if (!err && (cursor.bad || cursor_has_more(&cursor)))
			err = -EBADMSG;
	}
	return err;
}
