// SPDX-License-Identifier: MIT
/* Reads the lines that describe names, and resolves the numbers that refer to them. */
#include <errno.h>

#include "model/base/hash.h"
#include "model/record/decoder_parts.h"
#include "model/record/format.h"
#include "model/store/store.h"

static const char *const name_members[] = { "name",	 "kind",    "id",	    "text",
					    "object",	 "former",  "address",	    "quota_us",
					    "period_us", "weight",  "tid",	    "pid",
					    "gone",	 "partial", "command_line", "ns_tid",
					    "ns_pid",	 NULL };

static int read_hex(const char *text, uint64_t *number)
{
	size_t digits = strspn(text, "0123456789abcdef");

	*number = strtoull(text, NULL, 16);
	return digits && digits <= 16 && !text[digits] ? 0 : -EBADMSG;
}

/* Adds a name to the current sample, and works out how long the store will keep it. */
static int send_name(struct decoder *decoder, struct recorded_name *recorded)
{
	bool always = decoder->names_in_each_sample;

	recorded->kept_until_interval = decoder->intervals + (always ? 0 : STORE_GRACE_SAMPLES) + 1;
	recorded->kept_until_names_sent = decoder->names_sent++ + (always ? 0 : STORE_GRACE_NAMES);
	return recorded->described ? name_table_set(&decoder->sample->names, &recorded->name) : 0;
}

static void free_name(struct recorded_name *recorded)
{
	name_free(&recorded->name);
	free(recorded->command);
}

static int parse_task(json_t *line, struct recorded_name *recorded)
{
	json_int_t tid = 0, pid = 0;
	int err;

	if (json_unpack(line, "{s?I s?I}", "ns_tid", &tid, "ns_pid", &pid) ||
	    tid != (uint32_t)tid || pid != (uint32_t)pid)
		return -EBADMSG;
	recorded->name.ns_tid = (uint32_t)tid;
	recorded->name.ns_pid = (uint32_t)pid;
	err = text_from_json(json_object_get(line, "command_line"), RECORD_TEXT_MAX,
			     &recorded->command);
	recorded->name.command = recorded->command;
	return err;
}

static int parse_name(struct schema *schema, json_t *line, struct recorded_name *recorded)
{
	struct name *name = &recorded->name;
	const char *kind, *id, *address = "0";
	json_t *text = NULL, *object = NULL;
	json_int_t tid = 0, pid = 0, quota = 0, period = 0, weight = 0;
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
	if (name->kind == NAME_CAUSE) {
		if (json_unpack(line, "{s?I s?I s?I}", "quota_us", &quota, "period_us", &period,
				"weight", &weight) ||
		    weight != (uint16_t)weight || quota != (uint32_t)quota ||
		    period != (uint32_t)period || !quota != !period)
			return -EBADMSG;
		name->quota_us = (uint32_t)quota;
		name->period_us = (uint32_t)period;
		name->weight = (uint16_t)weight;
	}
	name->gone = gone;
	name->partial = partial;
	recorded->described = text;
	err = text_from_json(text, name->kind == NAME_STACK ? RECORD_STACK_MAX : RECORD_TEXT_MAX,
			     &name->text);
	if (!err && name->kind == NAME_TASK)
		err = parse_task(line, recorded);
	err = err ?: text_from_json(object, RECORD_TEXT_MAX, &name->object);
	err = err   ?:
		      text_from_json(json_object_get(line, "former"), RECORD_TEXT_MAX,
				     &name->former);
	return err ?: schema_skip_members(schema, line, name_members);
}

/* Adds a name at the next free @index, or replaces a name that has changed. */
static int remember_name(struct decoder *decoder, uint64_t index,
			 const struct recorded_name *recorded)
{
	struct recorded_name *old;

	decoder->name_bytes +=
		strlen(recorded->name.text ?: "") + strlen(recorded->name.object ?: "") +
		strlen(recorded->name.former ?: "") + strlen(recorded->command ?: "");
	if (index > decoder->names.count)
		return -EBADMSG;
	if (index == RECORD_NAMES_MAX || decoder->name_bytes > RECORD_NAME_BYTES_MAX)
		return -EFBIG;
	if (index == decoder->names.count)
		return array_push(&decoder->names, *recorded);
	old = &decoder->names.items[index];
	if (old->name.kind != recorded->name.kind || old->name.id != recorded->name.id)
		return -EBADMSG;
	free_name(old);
	*old = *recorded;
	return 0;
}

/* Gives @name an id that no segment of another boot uses. User stacks are numbered in each run. */
static void salt_id(const struct decoder *decoder, struct name *name)
{
	uint64_t salt = name->kind == NAME_STACK ? decoder->run_salt : decoder->boot_salt;

	if (!salt)
		return;
	/* Reports show a cgroup's id, so keep the real one. */
	if (name->kind == NAME_CGROUP && !name->address)
		name->address = name->id;
	name->id = hash_pair(name->id, salt);
}

int decoder_read_name(struct decoder *decoder, json_t *line, json_t *number)
{
	uint64_t index = (uint64_t)json_integer_value(number) - 1;
	struct recorded_name recorded = { 0 };
	int err = parse_name(&decoder->schema, line, &recorded);

	salt_id(decoder, &recorded.name);
	err = err ?: remember_name(decoder, index, &recorded);
	if (err)
		free_name(&recorded);
	return err ?: send_name(decoder, &decoder->names.items[index]);
}

int32_t decoder_take_name(struct decoder *decoder, struct cursor *cursor, enum name_kind kind)
{
	json_int_t number = cursor_take_in_range(cursor, (json_int_t)ID_READERS,
						 (json_int_t)decoder->names.count);
	enum name_kind found = number > 0 ? decoder->names.items[number - 1].name.kind : kind;

	/* A name of an unknown kind may appear anywhere, and gives only its id. */
	cursor->bad |= found != kind && found != NAME_KINDS;
	return (int32_t)number;
}

int decoder_use_name(struct decoder *decoder, int32_t number, uint64_t *id)
{
	struct recorded_name *recorded = number > 0 ? &decoder->names.items[number - 1] : NULL;

	*id = recorded ? recorded->name.id : (uint64_t)number;
	if (!recorded || decoder->intervals < recorded->kept_until_interval ||
	    decoder->names_sent < recorded->kept_until_names_sent)
		return 0;
	return send_name(decoder, recorded);
}

void decoder_forget(struct decoder *decoder)
{
	array_for_each(recorded, &decoder->names)
		free_name(recorded);
	decoder->names.count = decoder->keys.count = decoder->name_bytes = 0;
}
