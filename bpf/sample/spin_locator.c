// SPDX-License-Identifier: MIT
#include "bpf/sample/spin_locator.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "model/base/clock.h"
#include "model/symbols/frames.h"

#define FEATURE "rwsem spins"

/* How many words of a struct pt_regs are general registers. */
#if defined(__x86_64__)
#define GENERAL_REGISTERS 15
#elif defined(__aarch64__)
#define GENERAL_REGISTERS 29
#else
#define GENERAL_REGISTERS 0
#endif

/* With two steps between samples, a ring lasts half a second, which is several drains. */
#define STEPS_PER_SAMPLE 2

/* On PREEMPT_RT, an rwsem has no queue of spinners. */
static bool is_needed(const struct tracer *tracer)
{
	return tracer->classes & CLASS_BIT(CLASS_KERNEL) &&
	       type_set_has(tracer->programs->rodata->scope_types, TYPE_RWSEM_WRITE) &&
	       kernel_types_offset(&tracer->types, "rw_semaphore", "osq") >= 0;
}

void spin_locator_configure(struct tracer *tracer, unsigned int frequency)
{
	struct programs *programs = tracer->programs;
	uint32_t notes = MAX(frequency, 2 * STEPS_PER_SAMPLE);

	if (!frequency || !GENERAL_REGISTERS || !tracer->can_read || !is_needed(tracer) ||
	    kernel_types_offset(&tracer->types, "rw_semaphore", "owner") != sizeof(uint64_t) ||
	    kernel_types_offset(&tracer->types, "rw_semaphore", "osq") != 2 * sizeof(uint64_t))
		return;
	programs->rodata->spin_registers = GENERAL_REGISTERS;
	programs->rodata->spin_ring_size =
		(struct spin_ring_size){ SECOND / frequency / STEPS_PER_SAMPLE, notes };
	bpf_map__set_max_entries(programs->maps.spin_notes, tracer->cpus * notes);
	tracer_want(tracer, programs->progs.locate_spin);
}

void spin_locator_start(struct spin_locator *locator, struct tracer *tracer)
{
	locator->tracer = tracer;
	if (bpf_program__fd(tracer->programs->progs.locate_spin) >= 0)
		locator->notes = tracer_map(tracer, tracer->programs->maps.spin_notes);
}

void spin_locator_attach(struct spin_locator *locator, struct perf_buffer *buffers)
{
	int program = bpf_program__fd(locator->tracer->programs->progs.locate_spin);

	for (size_t at = 0; locator->notes && at < perf_buffer__buffer_cnt(buffers); at++) {
		int event = perf_buffer__buffer_fd(buffers, at);

		/* A CPU that is offline has no event. */
		if (event >= 0 && ioctl(event, PERF_EVENT_IOC_SET_BPF, program))
			locator->notes = NULL;
	}
}

void spin_locator_describe(const struct spin_locator *locator, struct machine *machine)
{
	if (locator->notes)
		machine_feature(
			machine, FEATURE, SUPPORT_FULL,
			"Spinning for an rwsem outside its waits is estimated for each lock.");
	else if (is_needed(locator->tracer))
		machine_feature(
			machine, FEATURE, SUPPORT_LIMITED,
			"Spinning for an rwsem outside its waits shows only among the hotspots, since its lock cannot be found %s.",
			locator->tracer->can_read ? "on this kernel" : "under lockdown");
}

/* A frame-pointer unwinder skips the caller of a leaf, so down_write() can follow a helper. */
static bool is_spinning(const struct symbols *symbols, const uint64_t *frames, size_t count)
{
	static const char *const helpers[] = { "osq_*",
					       "raw_callee_save_*",
					       "kvm_vcpu_is_preempted",
					       "sched_clock*",
					       "native_sched_clock*",
					       "kvm_sched_clock_read",
					       "pvclock_*",
					       NULL };
	static const char *const spinners[] = { "rwsem_spin_on_owner", "rwsem_optimistic_spin",
						"rwsem_down_write_slowpath", NULL };
	static const char *const callers[] = { "down_write*", NULL };
	struct symbol function;

	for (size_t at = 0; at < count && symbols_function(symbols, frames[at] - 1, &function);
	     at++)
		if (!frames_is_one_of(function.name, helpers))
			return frames_is_one_of(function.name, spinners) ||
			       (at && frames_is_one_of(function.name, callers));
	return false;
}

/* The kernel reads the sample's time just before or just after it runs the program. */
uint64_t spin_locator_take(struct spin_locator *locator, uint32_t cpu, uint64_t time,
			   const uint64_t *frames, size_t count)
{
	const struct spin_ring_size *size = &locator->tracer->programs->rodata->spin_ring_size;
	uint64_t earliest = time - size->step / 2;

	for (uint64_t steps = 0; locator->notes && steps < 2; steps++) {
		struct spin_note *note =
			&locator->notes[spin_note_index(size, cpu, earliest + steps * size->step)];

		if (note->time - earliest <= size->step &&
		    is_spinning(locator->tracer->symbols, frames, count)) {
			note->time = 0;
			return note->lock;
		}
	}
	return ID_NONE;
}
