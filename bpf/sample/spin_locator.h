/* SPDX-License-Identifier: MIT */
/*
 * Tells the CPU profiler which rwsem a sample was spinning for, outside any traced wait. This is
 * the user-space half of bpf/progs/locks/rwsem_spin.bpf.c. After the start it runs on the poller's
 * thread.
 */
#ifndef LOCKTOP_BPF_SAMPLE_SPIN_LOCATOR_H
#define LOCKTOP_BPF_SAMPLE_SPIN_LOCATOR_H

#include "bpf/kernel/tracer.h"

struct spin_locator {
	struct tracer *tracer;
	struct spin_note *notes; /* NULL if the program does not run */
};

/* Call it after scope_configure(). */
void spin_locator_configure(struct tracer *tracer, unsigned int frequency);
void spin_locator_start(struct spin_locator *locator, struct tracer *tracer);

/* Runs the program at each sample of the events behind @buffers, for as long as those last. */
void spin_locator_attach(struct spin_locator *locator, struct perf_buffer *buffers);

/* Records in @machine whether this works, where the kernel has such spinning. */
void spin_locator_describe(const struct spin_locator *locator, struct machine *machine);

/* The lock of the sample with these return addresses, or ID_NONE. @time is by the hooks' clock. */
uint64_t spin_locator_take(struct spin_locator *locator, uint32_t cpu, uint64_t time,
			   const uint64_t *frames, size_t count);

#endif
