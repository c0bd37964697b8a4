/* SPDX-License-Identifier: MIT */
/*
 * A note says which rwsem a CPU was spinning for when the CPU profiler sampled it. A program cannot
 * add to the profiler's own record, so the poller finds the note by the record's CPU and time.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_SPIN_NOTE_H
#define LOCKTOP_BPF_PROGS_SHARED_SPIN_NOTE_H

#include <stdint.h>

struct spin_note {
	uint64_t time, lock;
};

/* Each CPU has a ring of notes, with one for each step of time. */
struct spin_ring_size {
	uint64_t step, notes;
};

static inline uint32_t spin_note_index(const volatile struct spin_ring_size *size, uint32_t cpu,
				       uint64_t time)
{
	return (uint32_t)(cpu * size->notes + time / size->step % size->notes);
}

#endif
