// SPDX-License-Identifier: MIT
#include "bpf/kernel/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include <bpf/bpf.h>

#include "bpf/progs/kernel/memory.h"

void kernel_memory_configure(struct tracer *tracer)
{
	if (tracer->can_read)
		tracer_want(tracer, tracer->programs->progs.read_memory);
}

int kernel_memory_read(struct tracer *tracer, uint64_t address, void *out, size_t size)
{
	int program = bpf_program__fd(tracer->programs->progs.read_memory);

	if (program < 0)
		return -EPERM;
	for (size_t done = 0; done < size; done += MEMORY_CHUNK) {
		struct memory_request request = { address + done, MIN(size - done, MEMORY_CHUNK) };
		LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = &request,
			    .ctx_size_in = sizeof(request));
		int err = bpf_prog_test_run_opts(program, &run);

		if (err || run.retval)
			return err ? err : -EFAULT;
		memcpy((char *)out + done, tracer->programs->bss->memory_buffer, request.size);
	}
	return 0;
}

/* It reads in aligned steps, since a string can end just before a page that is not mapped. */
bool kernel_memory_text(struct tracer *tracer, uint64_t address, char *out, size_t size)
{
	const size_t step = 64;

	for (size_t done = 0, bytes; done < size; done += bytes) {
		bytes = MIN(step - (address + done) % step, size - done);
		if (kernel_memory_read(tracer, address + done, out + done, bytes))
			return false;
		if (memchr(out + done, '\0', bytes))
			return true;
	}
	return false;
}

uint64_t kernel_memory_word(struct tracer *tracer, uint64_t address)
{
	uint64_t word;

	return kernel_memory_read(tracer, address, &word, sizeof(word)) ? 0 : word;
}
