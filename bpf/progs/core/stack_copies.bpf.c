// SPDX-License-Identifier: MIT
#include "bpf/progs/core/stack_copies.h"

#include "bpf/progs/core/stacks.h"

/*
 * The budget for a generation. A thread in a storm comes back to one place many times before its
 * rules arrive, and must leave room for the rare paths, as one process must for the others.
 */
#define COPIES_IN_ALL 192
#define COPIES_OF_PROCESS 96
#define COPIES_OF_PLACE 4

#define CHUNK_WORDS 16
#define CHUNK_BYTES (CHUNK_WORDS * sizeof(uint64_t))
#define SMALLEST_PAGE 4096

/* On x86-64, a function may keep saved registers this far below the stack pointer. */
#define RED_ZONE 128

MAPPED_ARRAY(struct copy_slot) stack_copies SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, SMALLEST_PAGE);
} copy_bell SEC(".maps");

struct copy_state copy_state CACHE_ALIGNED;

struct copy_loop {
	struct copy_slot *slot;
	uint64_t unreadable_page;
};

/* Hooks on several CPUs may miss each other's counts, which only stretches the budget a little. */
static __always_inline bool draw_from_budget(uint64_t instance,
					     const struct unwind_registers *registers)
{
	struct copy_counts *counts = &copy_state.counts;
	uint64_t place = hash_add(hash_add(instance, registers->pc), registers->sp);
	uint8_t *of_process = &counts->of_process[within(instance, COPY_COUNTERS)];
	uint8_t *of_place = &counts->of_place[within(place, COPY_COUNTERS)];

	if (counts->in_all >= COPIES_IN_ALL || *of_process >= COPIES_OF_PROCESS ||
	    *of_place >= COPIES_OF_PLACE)
		return false;
	counts->in_all++;
	++*of_process;
	++*of_place;
	return true;
}

/*
 * The bytes pass through the BPF stack, since early releases of Linux 6.1 take a spinlock to check
 * a read straight into a map. A page in the middle may be missing, under a buffer that is unused.
 */
static long copy_chunk(uint32_t index, struct copy_loop *loop)
{
	uint64_t chunk[CHUNK_WORDS] = { 0 }, first = within(index, COPY_BYTES / CHUNK_BYTES);
	struct copy_slot *slot = loop->slot;
	uint64_t address = slot->request.start + first * CHUNK_BYTES;

	if (address / SMALLEST_PAGE != loop->unreadable_page) {
		if (bpf_probe_read_user(chunk, sizeof(chunk), (void *)address))
			loop->unreadable_page = address / SMALLEST_PAGE;
		else
			slot->size = (first + 1) * CHUNK_BYTES;
	}
	__builtin_memcpy(&slot->words[first * CHUNK_WORDS], chunk, sizeof(chunk));
	return 0;
}

/*
 * A short process has to be read before it exits. The ring has a spinlock, but only one hook gets
 * to it until the poller answers, so none ever waits for that lock.
 */
static __always_inline void wake_poller(void)
{
	uint64_t nothing = 0;

	if (!__sync_lock_test_and_set(&copy_state.has_rung, true) &&
	    bpf_ringbuf_output(&copy_bell, &nothing, sizeof(nothing), BPF_RB_FORCE_WAKEUP))
		WRITE_ONCE(copy_state.has_rung, false);
}

__noinline uint64_t stack_copy_take(const struct stack_ring *ring, uint32_t count,
				    const struct unwind_registers *registers, uint64_t header)
{
	struct copy_loop loop = { 0 };
	struct copy_slot *slot;
	uint64_t serial, id;

	/* A process outside our PID namespace cannot be read. */
	if (!unwinds_users || !ring || !registers || !STACK_PID(header))
		return ID_NONE;
	serial = READ_ONCE(copy_state.serial);
	slot = array_at(&stack_copies, serial % COPY_SLOTS);
	if (!slot || READ_ONCE(slot->state) != COPY_FREE ||
	    !draw_from_budget(ring->frames[0], registers))
		return ID_NONE;
	serial = __sync_fetch_and_add(&copy_state.serial, 1);
	slot = array_at(&stack_copies, serial % COPY_SLOTS);
	if (!slot || __sync_val_compare_and_swap(&slot->state, COPY_FREE, COPY_BUSY) != COPY_FREE)
		return ID_NONE;

	slot->instance = ring->frames[0];
	slot->id = id = hash_pair(slot->instance, serial);
	slot->header = header | count;
	for (uint32_t at = 0; at < UNWIND_FRAMES_MAX && at < stack_frames; at++)
		slot->frames[at] = ring->frames[STACK_USER_PREFIX + at];
	slot->request.registers = *registers;
	slot->request.is_copy = true;
	slot->request.start = (registers->sp - RED_ZONE) & -CHUNK_BYTES;
	slot->size = 0;
	loop.slot = slot;
	bpf_loop(COPY_BYTES / CHUNK_BYTES, copy_chunk, &loop, 0);
	WRITE_ORDERED(slot->state, COPY_READY);
	wake_poller();
	return id;
}
