// SPDX-License-Identifier: MIT
#include "bpf/sample/builder.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "model/data/detail.h"

static void check(struct harvest *harvest, int err)
{
	harvest->err = harvest->err ?: err;
}

static void pass_on(struct harvest *harvest, const struct name *name)
{
	check(harvest, name ? catalog_set(&harvest->sample->names, name) : -ENOMEM);
}

static bool is_new(const struct harvest *harvest, enum name_kind kind, uint64_t id)
{
	return !id_is_fixed(id) && !catalog_find(&harvest->sample->names, kind, id);
}

void harvest_receive_names(struct harvest *harvest, uint64_t deadline)
{
	struct name stack;

	check(harvest, cgroup_names_read(&harvest->cgroups, deadline));
	while (user_stacks_receive(&harvest->users, &stack, deadline)) {
		check(harvest, catalog_set(&harvest->stacks.known, &stack));
		pass_on(harvest, &stack);
	}
}

void harvest_keep(struct harvest *harvest, const struct wait_labels *labels)
{
	lock_names_use(&harvest->locks, labels);
	stack_names_use(&harvest->stacks, labels->key.stack);
	stack_names_use(&harvest->stacks, labels->key.user_stack);
	stack_names_use(&harvest->stacks, labels->key.holder_stack);
}

void harvest_name_task(struct harvest *harvest, uint64_t id, const struct task_label *label,
		       uint64_t time)
{
	if (!id_is_fixed(id))
		check(harvest,
		      task_names_use(&harvest->tasks, id, label, time, &harvest->sample->names));
}

void harvest_name_stack(struct harvest *harvest, uint64_t id)
{
	const struct name *stack = id_is_fixed(id) ? NULL : stack_names_use(&harvest->stacks, id);

	if (stack && is_new(harvest, NAME_STACK, id))
		pass_on(harvest, stack);
}

void harvest_name_cgroup(struct harvest *harvest, uint64_t id)
{
	if (is_new(harvest, NAME_CGROUP, id))
		pass_on(harvest, cgroup_names_use(&harvest->cgroups, id));
}

static void name_all(struct harvest *harvest, const struct wait_labels *labels)
{
	const struct wait_key *key = &labels->key;

	if (is_new(harvest, NAME_LOCK, key->lock))
		pass_on(harvest, lock_names_use(&harvest->locks, labels));
	else if (!id_is_fixed(key->lock))
		lock_names_use(&harvest->locks, labels);
	harvest_name_task(harvest, key->task, &labels->task, labels->time);
	/* The name of a guessed holder comes from an earlier release, not from this wait. */
	harvest_name_task(harvest, key->holder, &labels->holder,
			  key->flags & WAIT_UNCERTAIN ? 0 : labels->time);
	harvest_name_cgroup(harvest, key->cgroup);
	harvest_name_cgroup(harvest, key->holder_cgroup);
	harvest_name_stack(harvest, key->stack);
	harvest_name_stack(harvest, key->user_stack);
	harvest_name_stack(harvest, key->holder_stack);
}

/* Stacks are shared out first, since the estimator finds them by the ids that are about to go. */
static void make_room(struct harvest *harvest)
{
	check(harvest, estimator_apply(&harvest->estimator, harvest->sample));
	check(harvest, sample_make_room(harvest->sample));
	sample_drop_unused_names(harvest->sample);
	task_names_age(&harvest->tasks);
}

/* Where the waits of a kernel row differ, its labels are those of one, and tell only the text. */
static void keep_common_text(struct harvest *harvest, struct wait_key *key)
{
	for (enum key_part part = 0; part < KEY_PARTS; part++)
		if (wait_key_is_partial(key, part))
			check(harvest, detail_keep_text(key, part, &harvest->sample->names));
}

void harvest_add(struct harvest *harvest, const struct wait_labels *labels,
		 const struct sample_entry *waits, uint64_t weight)
{
	struct sample_entry entry = *waits;
	struct wait_labels blamed;

	if (sample_is_full(harvest->sample))
		make_room(harvest);
	if (labels && waits->tally.count && harvest->releases.rings && !waits->key.partial) {
		blamed = *labels;
		releases_blame(&harvest->releases, &blamed);
		labels = &blamed;
		entry.key = blamed.key;
	}
	if (labels)
		name_all(harvest, labels);
	if (!labels || entry.key.partial) {
		keep_common_text(harvest, &entry.key);
		harvest->sample->lost.detail_in_kernel += entry.tally.count;
	}
	check(harvest, sample_add(harvest->sample, &entry));
	check(harvest, estimator_note(&harvest->estimator, &entry.key, weight));
}

void harvest_add_open(struct harvest *harvest, const struct wait_labels *labels,
		      const struct open_wait *wait)
{
	name_all(harvest, labels);
	check(harvest, array_push(&harvest->sample->open, *wait));
}

void harvest_note(struct harvest *harvest, const char *format, ...)
{
	char text[512];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	check(harvest, note_list_update(&harvest->sample->notes, 0, text));
}

struct sample *harvest_take(struct harvest *harvest)
{
	struct sample *sample = harvest->sample, *next = sample_new();

	check(harvest, next ? 0 : -ENOMEM);
	check(harvest, estimator_apply(&harvest->estimator, sample));
	check(harvest, cgroup_names_tell(&harvest->cgroups, &sample->names));
	if (harvest->err) {
		sample_free(next);
		return NULL;
	}
	task_names_age(&harvest->tasks);
	harvest->sample = next;
	return sample;
}

void harvest_free(struct harvest *harvest)
{
	sample_free(harvest->sample);
	estimator_free(&harvest->estimator);
	stack_names_free(&harvest->stacks);
	task_names_free(&harvest->tasks);
	lock_names_free(&harvest->locks);
	cgroup_names_free(&harvest->cgroups);
	user_stacks_stop(&harvest->users);
}
