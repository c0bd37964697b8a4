// SPDX-License-Identifier: MIT
#include "bpf/progs/kernel/descriptor.h"

struct fdtable___descriptor {
	unsigned int max_fds;
	void *fd;
} RELOCATED;

struct files_struct___descriptor {
	struct fdtable___descriptor *fdt;
} RELOCATED;

struct task_struct___descriptor {
	struct files_struct___descriptor *files;
} RELOCATED;

struct pt_regs___descriptor {
	/* These exist on x86-64. */
	uint64_t di, si, dx;

	/* These exist on arm64. */
	uint64_t orig_x0, regs[31];
} RELOCATED;

__noinline uint64_t descriptor_file(uint64_t task, uint32_t descriptor)
{
	struct files_struct___descriptor *files;
	struct fdtable___descriptor *table;

	if (!can_read || !(files = BPF_CORE_READ((struct task_struct___descriptor *)task, files)))
		return 0;
	table = BPF_CORE_READ(files, fdt);
	if (descriptor >= BPF_CORE_READ(table, max_fds))
		return 0;
	return read_word((uint64_t)BPF_CORE_READ(table, fd) + descriptor * sizeof(uint64_t));
}

__noinline uint32_t descriptor_argument(uint64_t registers, uint32_t index)
{
	struct pt_regs___descriptor *saved = (void *)registers;
	uint64_t *argument;

	if (can_read && bpf_core_field_exists(saved->di))
		argument = index == 0 ? &saved->di : index == 1 ? &saved->si : &saved->dx;
	else if (can_read && bpf_core_field_exists(saved->orig_x0))
		argument = index == 0 ? &saved->orig_x0 :
			   index == 1 ? &saved->regs[1] :
					&saved->regs[2];
	else
		return UINT32_MAX;
	return (uint32_t)read_word((uint64_t)argument);
}
