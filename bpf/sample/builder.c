// SPDX-License-Identifier: MIT
#include "bpf/sample/builder.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "bpf/progs/locks/owner.h"
#include "model/data/detail.h"

static void keep_error(struct sample_builder *builder, int err)
{
	builder->err = builder->err ?: err;
}

static void add_name(struct sample_builder *builder, const struct name *name)
{
	keep_error(builder, name ? name_table_set(&builder->sample->names, name) : -ENOMEM);
}

static bool is_new(const struct sample_builder *builder, enum name_kind kind, uint64_t id)
{
	return !id_is_fixed(id) && !name_table_find(&builder->sample->names, kind, id);
}

void builder_receive_names(struct sample_builder *builder, uint64_t deadline)
{
	keep_error(builder, cgroup_names_read(&builder->cgroups, deadline));
	unwinding_take_copies(&builder->stacks.unwinding);
	reader_work(builder->commands.reader, 0);
	reader_work(builder->reader, deadline);
	keep_error(builder,
		   user_stack_names_report(&builder->stacks.users, &builder->sample->names, false));
}

/* Unlike a holder, which may have been noted earlier, a waiter existed at the time of its labels.
 */
static void use_waiters_command(struct sample_builder *builder, const struct wait_labels *labels)
{
	command_names_use(&builder->commands, labels->key.task, &labels->task,
			  labels->time ? wait_maps_our_time(builder->locks.maps, labels->time) : 0);
}

void builder_keep(struct sample_builder *builder, const struct wait_labels *labels)
{
	use_waiters_command(builder, labels);
	command_names_use(&builder->commands, labels->key.holder, &labels->holder, 0);
	lock_names_use(&builder->locks, labels);
	stack_names_use(&builder->stacks, labels->key.stack);
	stack_names_use(&builder->stacks, labels->key.user_stack);
	stack_names_use(&builder->stacks, labels->key.holder_stack);
}

void builder_name_task(struct sample_builder *builder, uint64_t id, const struct task_label *label,
		       uint64_t time)
{
	command_names_use(&builder->commands, id, label, 0);
	if (!id_is_fixed(id))
		keep_error(builder, task_names_use(&builder->tasks, id, label, time,
						   &builder->sample->names));
}

void builder_name_stack(struct sample_builder *builder, uint64_t id)
{
	const struct name *stack = id_is_fixed(id) ? NULL : stack_names_use(&builder->stacks, id);

	if (stack && is_new(builder, NAME_STACK, id))
		add_name(builder, stack);
}

void builder_name_cgroup(struct sample_builder *builder, uint64_t id)
{
	if (is_new(builder, NAME_CGROUP, id))
		add_name(builder, cgroup_names_use(&builder->cgroups, id));
}

static void add_names_of(struct sample_builder *builder, const struct wait_labels *labels)
{
	const struct wait_key *key = &labels->key;

	if (is_new(builder, NAME_LOCK, key->lock))
		add_name(builder, lock_names_use(&builder->locks, labels));
	else if (!id_is_fixed(key->lock))
		lock_names_use(&builder->locks, labels);
	use_waiters_command(builder, labels);
	builder_name_task(builder, key->task, &labels->task, labels->time);
	/* The name of a guessed holder comes from an earlier release, not from this wait. */
	builder_name_task(builder, key->holder, &labels->holder,
			  key->flags & WAIT_UNCERTAIN ? 0 : labels->time);
	builder_name_cgroup(builder, key->cgroup);
	builder_name_cgroup(builder, key->holder_cgroup);
	builder_name_stack(builder, key->stack);
	builder_name_stack(builder, key->user_stack);
	builder_name_stack(builder, key->holder_stack);
}

/* A file lock is never locktop's own doing, but may have been left to it by whoever started it. */
bool builder_is_own_holder(const struct sample_builder *builder, enum wait_type type,
			   const struct task_label *holder)
{
	pid_t pid = (pid_t)holder->pid;

	return pid && wait_types[type].class != CLASS_FILE &&
	       (pid == builder->pid || pid == builder->usage_helper->pid ||
		pid == builder->cgroups.helper.pid || reader_owns(builder->reader, pid) ||
		reader_owns(builder->commands.reader, pid));
}

void builder_hide_own_holder(const struct sample_builder *builder, struct wait_labels *labels)
{
	const struct wait_key *key = &labels->key;
	bool reads = type_set_has(RWSEM_TYPES, key->type) && key->flags & WAIT_UNCERTAIN;

	if (id_is_fixed(key->holder) || !builder_is_own_holder(builder, key->type, &labels->holder))
		return;
	wait_labels_set_holder(labels,
			       &(struct wait_labels){ .key.holder = reads ? ID_READERS : ID_NONE });
	wait_key_set(&labels->key, PART_HOLDER, key->holder, false);
}

/* Estimate stacks first, since the estimator needs the ids that making room will drop. */
static void make_room(struct sample_builder *builder)
{
	keep_error(builder, estimator_apply(&builder->estimator, builder->sample));
	keep_error(builder, sample_make_room(builder->sample));
	sample_drop_unused_names(builder->sample);
	task_names_age(&builder->tasks);
}

/* A shared row has its first wait's labels. Where its waits differ, only the name is common. */
static void keep_common_text(struct sample_builder *builder, struct wait_key *key)
{
	for (enum key_part part = 0; part < KEY_PARTS; part++)
		if (wait_key_is_partial(key, part))
			keep_error(builder, detail_keep_text(key, part, &builder->sample->names));
}

/* These helpers queue for the mmap_lock of the very processes that are being reported. */
static bool reads_commands(const struct sample_builder *builder, const struct wait_labels *labels)
{
	return labels && !labels->key.partial && !id_is_fixed(labels->key.task) &&
	       reader_owns(builder->commands.reader, (pid_t)labels->task.pid);
}

void builder_add(struct sample_builder *builder, const struct wait_labels *labels,
		 const struct sample_entry *waits, uint64_t weight)
{
	struct sample_entry entry = *waits;
	struct wait_labels amended;

	if (reads_commands(builder, labels))
		return;
	if (sample_is_full(builder->sample))
		make_room(builder);
	if (labels) {
		amended = *labels;
		amended.key = entry.key;
		releases_blame(&builder->releases, &amended, waits);
		builder_hide_own_holder(builder, &amended);
		stack_names_classify(&builder->stacks, &amended.key);
		add_names_of(builder, &amended);
		entry.key = amended.key;
	}
	if (!labels || entry.key.partial) {
		keep_common_text(builder, &entry.key);
		builder->sample->lost.detail_in_kernel += entry.tally.count;
	}
	builder->waiting[entry.key.type] += entry.tally.time;
	keep_error(builder, sample_add(builder->sample, &entry));
	keep_error(builder, estimator_note(&builder->estimator, &entry.key, weight));
}

void builder_add_open(struct sample_builder *builder, const struct wait_labels *labels,
		      const struct open_wait *wait)
{
	struct wait_labels amended = *labels;
	struct open_wait open = *wait;

	if (reads_commands(builder, labels))
		return;
	builder_hide_own_holder(builder, &amended);
	add_names_of(builder, &amended);
	open.key = amended.key;
	keep_error(builder, array_push(&builder->sample->open, open));
}

void builder_note(struct sample_builder *builder, const char *format, ...)
{
	char text[512];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	keep_error(builder, note_list_update(&builder->sample->notes, 0, text));
}

static bool is_wanted(const struct sample_builder *builder, const struct wait_key *key)
{
	return wait_key_class(key) != CLASS_BLOCKED || type_set_has(builder->types, key->type);
}

/* The hooks cannot filter blocked tasks by type, since that is known only from their stacks. */
static void drop_unwanted_types(const struct sample_builder *builder, struct sample *sample)
{
	size_t kept = 0;

	idmap_clear(&sample->index);
	array_for_each(entry, &sample->entries) {
		if (!is_wanted(builder, &entry->key)) {
			histogram_free(&entry->lengths);
			continue;
		}
		idmap_intern(&sample->index, wait_key_id(&entry->key), kept);
		sample->entries.items[kept++] = *entry;
	}
	sample->entries.count = kept;
	kept = 0;
	array_for_each(wait, &sample->open)
		if (is_wanted(builder, &wait->key))
			sample->open.items[kept++] = *wait;
	sample->open.count = kept;
}

struct sample *builder_take(struct sample_builder *builder)
{
	struct sample *sample = builder->sample, *next = sample_new();

	keep_error(builder, next ? 0 : -ENOMEM);
	keep_error(builder, estimator_apply(&builder->estimator, sample));
	if (builder->types)
		drop_unwanted_types(builder, sample);
	keep_error(builder, cgroup_names_add_changed(&builder->cgroups, &sample->names));
	keep_error(builder, user_stack_names_report(&builder->stacks.users, &sample->names, true));
	keep_error(builder,
		   command_names_report(&builder->commands, &builder->tasks, &sample->names));
	if (builder->err) {
		sample_free(next);
		return NULL;
	}
	task_names_age(&builder->tasks);
	builder->sample = next;
	return sample;
}

void builder_free(struct sample_builder *builder)
{
	sample_free(builder->sample);
	estimator_free(&builder->estimator);
	stack_names_free(&builder->stacks);
	task_names_free(&builder->tasks);
	command_names_free(&builder->commands);
	lock_names_free(&builder->locks);
	cgroup_names_free(&builder->cgroups);
	reader_close(builder->reader);
}
