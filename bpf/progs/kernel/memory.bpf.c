// SPDX-License-Identifier: MIT
#include "bpf/progs/kernel/memory.h"

#include "bpf/progs/kernel/common.h"

/* Aligned, so that it shares no cache line with what the contention hooks read. */
char memory_buffer[MEMORY_CHUNK] __attribute__((aligned(64)));

/* Never attached: user space runs it. */
SEC("?raw_tp")
int read_memory(const struct memory_request *request)
{
	uint64_t size = request->size;

	if (!can_read || size > sizeof(memory_buffer))
		return 1;
	return !!bpf_probe_read_kernel(memory_buffer, (uint32_t)size,
				       (const void *)request->address);
}
