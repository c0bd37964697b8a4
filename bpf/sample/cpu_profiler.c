// SPDX-License-Identifier: MIT
#include "bpf/sample/cpu_profiler.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "model/base/clock.h"

/* Enough for the deepest stacks at the highest frequency between two drains. */
#define BUFFER_BYTES 131072

/*
 * Locking code counts only within this many frames of the top, which allows for its helpers. Deeper
 * in the stack, it is merely the code that an interrupt arrived in.
 */
#define LOCK_FRAMES 3

struct callchain_record {
	struct perf_event_header header;
	uint64_t time, count;
	uint64_t frames[];
};

struct lost_record {
	struct perf_event_header header;
	uint64_t id, count;
};

/* What the names of a stack's functions say about it. */
struct stack_traits {
	bool idle, interrupted, in_lock;
};

/* Updates @traits. Returns one address for the whole function, so that its stacks add up. */
static uint64_t classify_frame(struct stack_traits *traits, const struct symbols *symbols,
			       uint64_t address, size_t depth)
{
	struct symbol function;

	/* All but the first are return addresses, which can lie just past their function. */
	address -= depth > 0;
	if (!symbols_function(symbols, address, &function))
		return address + 1;
	traits->idle |=
		!strcmp(function.name, "do_idle") || !strcmp(function.name, "cpu_startup_entry");
	traits->interrupted |=
		strstr(function.name, "softirq") || !strcmp(function.name, "handle_irq_event");
	traits->in_lock |= depth < LOCK_FRAMES && frames_is_lock_work(function.name);
	return address - function.offset + 1;
}

static enum bpf_perf_event_ret handle_record(void *context, int cpu,
					     struct perf_event_header *header)
{
	struct cpu_profiler *profiler = context;
	struct stack_names *stacks = &profiler->builder->stacks;
	const struct callchain_record *record = (void *)header;
	uint64_t frames[STACK_FRAMES_MAX], stack, lock;
	struct stack_traits traits = { 0 };
	size_t count = 0;

	if (header->type == PERF_RECORD_LOST) {
		profiler->lost += ((const struct lost_record *)header)->count;
		builder_note(profiler->builder,
			     "Hotspots are too low: %" PRIu64
			     " samples were lost to a full buffer.",
			     profiler->lost);
	}
	if (header->type == PERF_RECORD_THROTTLE)
		builder_note(
			profiler->builder,
			"Hotspots are too low: the kernel held sampling to kernel.perf_event_max_sample_rate.");
	if (header->type != PERF_RECORD_SAMPLE)
		return LIBBPF_PERF_EVENT_CONT;
	for (size_t i = 0; i < record->count && count < ARRAY_SIZE(frames); i++) {
		if (record->frames[i] >= (uint64_t)PERF_CONTEXT_MAX)
			continue;
		frames[count] =
			classify_frame(&traits, stacks->tracer->symbols, record->frames[i], count);
		count++;
	}
	if (traits.idle && !traits.interrupted)
		return LIBBPF_PERF_EVENT_CONT;
	stack = stack_names_add(stacks, frames, count, FRAMES_OF_SAMPLE);
	builder_name_stack(profiler->builder, stack);
	lock = spin_locator_take(&profiler->spins, (uint32_t)cpu, record->time, frames, count);
	if (array_push(&profiler->batch,
		       (struct hotspot){ stack, profiler->period, traits.in_lock, lock }))
		profiler->err = -ENOMEM;
	return LIBBPF_PERF_EVENT_CONT;
}

/*
 * Measures how many cycles a busy CPU counts in @time, or returns 0. If perf were given a frequency
 * instead, it would interrupt a mostly idle CPU as often as a busy one.
 */
static uint64_t cycles_in(uint64_t time)
{
	struct perf_event_attr event = { .type = PERF_TYPE_HARDWARE,
					 .size = sizeof(event),
					 .config = PERF_COUNT_HW_CPU_CYCLES };
	int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	uint64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID), spent, cycles;

	if (fd < 0)
		return 0;
	do
		spent = clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
	while (spent < 2 * MILLISECOND);
	if (read(fd, &cycles, sizeof(cycles)) != sizeof(cycles))
		cycles = 0;
	close(fd);
	return cycles * time / spent;
}

/* Replaces the buffers with one for each CPU that is online. After a failure the old ones stay. */
static bool open_buffers(struct cpu_profiler *profiler)
{
	size_t pages = BUFFER_BYTES / (size_t)getpagesize();
	struct perf_buffer *buffers;

	profiler->hotplug_steps = tracer_hotplug_steps(profiler->builder->stacks.tracer);
	buffers = perf_buffer__new_raw(profiler->map_fd, pages ?: 1, &profiler->event,
				       handle_record, profiler, NULL);
	if (buffers) {
		perf_buffer__free(profiler->buffers);
		profiler->buffers = buffers;
		spin_locator_attach(&profiler->spins, buffers);
	}
	return buffers;
}

static bool try_event(struct cpu_profiler *profiler, uint32_t type, uint64_t config,
		      uint64_t period)
{
	profiler->event = (struct perf_event_attr){
		.type = type,
		.size = sizeof(profiler->event),
		.config = config,
		.sample_period = period,
		.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN,
		.use_clockid = true,
		.clockid = CLOCK_MONOTONIC,
		.exclude_callchain_user = true,
	};
	return period && open_buffers(profiler);
}

static void describe_failure(struct machine *machine, int err)
{
	const char *advice = "";

	if (err == -EACCES)
		advice = " That takes root where kernel.perf_event_paranoid is above 2.";
	else if (err == -EPERM)
		advice =
			" The buffers may exceed the limit on locked memory (ulimit -l), or seccomp may forbid perf events.";
	machine_feature(machine, "hotspots", SUPPORT_MISSING,
			"There are no hotspots, since the CPUs cannot be sampled: %s.%s",
			error_cause(err), advice);
}

void cpu_profiler_start(struct cpu_profiler *profiler, struct sample_builder *builder,
			unsigned int frequency, struct machine *machine)
{
	if (!frequency)
		return;
	profiler->builder = builder;
	profiler->period = SECOND / frequency;
	spin_locator_start(&profiler->spins, builder->stacks.tracer);
	/* No BPF program uses this map, but libbpf keeps its buffers in one. */
	profiler->map_fd =
		bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, "cpu_profiler", sizeof(int),
			       sizeof(int), builder->stacks.tracer->cpus, NULL);
	if (try_event(profiler, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES,
		      cycles_in(profiler->period)))
		machine_feature(machine, "hotspots", SUPPORT_FULL,
				"CPUs are sampled by their cycles.");
	else if (try_event(profiler, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, profiler->period))
		machine_feature(
			machine, "hotspots", SUPPORT_LIMITED,
			"CPUs are sampled by the clock, which cannot look into code that has interrupts off.");
	else
		describe_failure(machine, -errno);
	machine->frequency = profiler->buffers ? frequency : 0;
	if (profiler->buffers)
		spin_locator_describe(&profiler->spins, machine);
}

int cpu_profiler_drain(struct cpu_profiler *profiler)
{
	if (!profiler->buffers)
		return 0;
	profiler->batch.count = 0;
	perf_buffer__consume(profiler->buffers);
	/* Opening can fail in the middle of hotplug. The next step then causes another try. */
	if (profiler->hotplug_steps != tracer_hotplug_steps(profiler->builder->stacks.tracer) &&
	    !open_buffers(profiler) && errno != ENODEV)
		builder_note(
			profiler->builder,
			"Hotspots leave out a CPU that came online, which cannot be sampled: %m.");
	return profiler->err ?: hotspots_merge(&profiler->builder->sample->hot, &profiler->batch);
}

void cpu_profiler_free(struct cpu_profiler *profiler)
{
	perf_buffer__free(profiler->buffers);
	if (profiler->builder)
		close(profiler->map_fd);
	array_free(&profiler->batch);
}
