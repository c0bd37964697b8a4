// SPDX-License-Identifier: MIT
#include "bpf/waits/holder_sampler.h"

#include <errno.h>
#include <sys/param.h>

#include "bpf/core/source.h"
#include "model/base/clock.h"

#define FEATURE "holder states"

/* The clock is needed after a drain with this much waiting. */
#define WAITING_MIN MILLISECOND

static char user_space[] = "(user space)";

void holder_sampler_configure(struct tracer *tracer)
{
	struct programs__rodata *settings = tracer->programs->rodata;

	settings->lock_types = wait_types_of(CLASS_SET_LOCKS);
	settings->sampled_types &= settings->scope_types;
	if (tracer->can_read && settings->sampled_types) {
		tracer_want(tracer, tracer->programs->progs.sample_holders);
		tracer->other_descriptors++;
	}
}

static bool is_sampled(const struct tracker *tracker, enum wait_type type)
{
	return type_set_has(tracker->tracer->programs->rodata->sampled_types, type);
}

void holder_sampler_start(struct holder_sampler *sampler, struct tracker *tracker,
			  struct machine *machine)
{
	struct programs *programs = tracker->tracer->programs;
	uint64_t now = wait_maps_hook_time(tracker->maps, clock_now());
	int err;

	sampler->tracker = tracker;
	if (!programs->rodata->sampled_types)
		return;
	if (bpf_program__fd(programs->progs.sample_holders) < 0) {
		machine_feature(machine, FEATURE, SUPPORT_MISSING,
				"What holders are doing is unknown%s.",
				tracker->tracer->can_read ? ": the kernel refused the program" :
							    " under lockdown");
		return;
	}
	cause_names_start(&sampler->causes, tracker->tracer, &tracker->builder->cgroups.mounts);
	err = holder_clock_start(&sampler->clock, tracker->tracer, now);
	if (err) {
		machine_feature(
			machine, FEATURE, SUPPORT_MISSING,
			"What holders are doing is unknown, since that needs a perf event: %s.%s",
			error_cause(err),
			err == -EACCES ?
				" That takes root where kernel.perf_event_paranoid is above 2." :
				"");
		return;
	}
	sampler->ring = &programs->bss->tick_ring;
	machine_feature(machine, FEATURE, SUPPORT_FULL,
			"What holders are doing is sampled %d times a second while tasks wait.",
			HOLDER_CLOCK_RATE);
}

/* Adds the stack of the holder that @tick interrupted to the sample, and returns its id. */
static uint64_t add_stack(struct sample_builder *builder, struct holder_tick *tick)
{
	struct name stack = { .id = hash_text(user_space, sizeof(user_space)),
			      .kind = NAME_STACK,
			      .text = user_space };

	if (tick->frame_count < 0)
		return ID_NONE;
	if (!tick->frame_count)
		return name_table_set(&builder->sample->names, &stack) ? ID_NONE : stack.id;
	frames_drop_offsets(builder->stacks.tracer->symbols, tick->frames,
			    (size_t)tick->frame_count);
	stack.id = stack_names_add(&builder->stacks, tick->frames, (size_t)tick->frame_count,
				   FRAMES_OF_SAMPLE);
	builder_name_stack(builder, stack.id);
	return stack.id;
}

/* The sample at or after @first in the batch that @seen belongs to, or NULL. */
static struct holder_sample *find_sample(const holder_samples *batch, size_t first,
					 const struct holder_observation *seen)
{
	for (size_t at = first; at < batch->count; at++) {
		struct holder_sample *sample = &batch->items[at];

		if (sample->lock == seen->lock && sample->holder == seen->holder &&
		    sample->state == seen->state)
			return sample;
	}
	return NULL;
}

/* The waiters of one lock add to its time, but a tick counts once. */
static int add_tick(struct holder_sampler *sampler, struct holder_tick *tick)
{
	struct sample_builder *builder = sampler->tracker->builder;
	size_t first = sampler->batch.count;
	uint64_t stack = ID_NONE;

	for (uint32_t at = 0; at < tick->count; at++) {
		const struct holder_observation *seen = &tick->observations[at];
		struct holder_sample *known = find_sample(&sampler->batch, first, seen);
		struct holder_sample sample = { .lock = seen->lock,
						.holder = seen->holder,
						.time = tick->weight * seen->scale,
						.ticks = 1,
						.state = seen->state };

		if (builder_is_own_holder(builder, seen->type, &seen->label))
			continue;
		if (known) {
			known->time += sample.time;
			continue;
		}
		if (seen->on_clock)
			sample.stack = stack = stack ?: add_stack(builder, tick);
		sample.cause = cause_names_use(&sampler->causes, seen->state, seen->cause,
					       &builder->sample->names);
		builder_name_task(builder, seen->holder, &seen->label, tick->time);
		if (array_push(&sampler->batch, sample))
			return -ENOMEM;
	}
	return 0;
}

int holder_sampler_read(struct holder_sampler *sampler, uint64_t now)
{
	struct tick_ring *ring = sampler->ring;
	uint64_t tail;
	int err = 0;

	if (!ring)
		return 0;
	now = wait_maps_hook_time(sampler->tracker->maps, now);
	sampler->ticks.count = sampler->batch.count = 0;
	for (tail = ring->tail; !err && tail < shared_load(&ring->head); tail++) {
		struct holder_tick *tick = &ring->ticks[tail % RING_TICKS];

		if (tick->time > now)
			break;
		err = add_tick(sampler, tick) ?: array_append(&sampler->ticks, tick, 1);
	}
	__atomic_store_n(&ring->tail, tail, __ATOMIC_RELEASE);
	if (err)
		return err;
	return holder_samples_merge(&sampler->tracker->builder->sample->holders, &sampler->batch);
}

/* The waiting of sampled types that was added since the last drain, or is open at @now. */
static uint64_t recent_waiting(struct holder_sampler *sampler, uint64_t now)
{
	const struct tracker *tracker = sampler->tracker;
	uint64_t before = sampler->waiting, open = 0;

	sampler->waiting = 0;
	for (enum wait_type type = 0; type < WAIT_TYPES; type++)
		if (is_sampled(tracker, type))
			sampler->waiting += tracker->builder->waiting[type];
	array_for_each(wait, &tracker->waits)
		if (is_sampled(tracker, wait->slot.labels.key.type))
			open = MAX(open, now - wait->slot.start);
	return sampler->waiting - before + open;
}

/* No hook marks a wait that is older than locktop or was resumed, nor one that lost its mark. */
static void mark_open_waits(const struct tracker *tracker)
{
	uint64_t *marks = tracker->tracer->programs->bss->bucket_marks;

	array_for_each(wait, &tracker->waits) {
		uint32_t bucket = wait->slot_index / BUCKET_SLOTS;
		uint64_t *word = &marks[bucket / MARKS_PER_WORD];

		if (is_sampled(tracker, wait->slot.labels.key.type) &&
		    !(shared_load(word) & bucket_mark(bucket)))
			__sync_fetch_and_or(word, bucket_mark(bucket));
	}
}

/* Only ticks take marks away, so most are out of date after a time without any. */
static void clear_marks(const struct tracker *tracker)
{
	const struct bucket_counts *counts = &tracker->maps->sizes.buckets;
	uint32_t buckets = counts->cpus + counts->primaries + counts->spares;

	memset(tracker->tracer->programs->bss->bucket_marks, 0,
	       howmany(buckets, MARKS_PER_WORD) * sizeof(uint64_t));
}

/*
 * Only a tick on a running task's own CPU can take its stack. Returns the CPU of one of the running
 * holders of this drain, chosen at random, or else that of the clock.
 */
static int cpu_to_follow(const struct holder_sampler *sampler, uint64_t now)
{
	int cpu = sampler->clock.cpu;
	uint32_t found = 0;

	array_for_each(tick, &sampler->ticks)
		for (uint32_t at = 0; at < tick->count; at++)
			if (tick->observations[at].state == HOLDER_RUNNING && ++found &&
			    (hash_pair(now, found) >> 32) % found == 0)
				cpu = (int)tick->observations[at].cpu;
	return cpu;
}

void holder_sampler_finish(struct holder_sampler *sampler, uint64_t now)
{
	struct holder_clock *clock = &sampler->clock;
	bool was_running = clock->running;
	int err;

	if (!sampler->ring)
		return;
	now = wait_maps_hook_time(sampler->tracker->maps, now);
	err = holder_clock_steer(clock, recent_waiting(sampler, now) >= WAITING_MIN,
				 cpu_to_follow(sampler, now), now);
	if (clock->running && !was_running)
		clear_marks(sampler->tracker);
	mark_open_waits(sampler->tracker);
	if (err)
		builder_note(
			sampler->tracker->builder,
			"What holders were doing is partly unknown, since that needs a perf event: %s.",
			error_cause(err));
}

void holder_sampler_free(struct holder_sampler *sampler)
{
	holder_clock_stop(&sampler->clock);
	array_free(&sampler->ticks);
	array_free(&sampler->batch);
	cause_names_free(&sampler->causes);
}
