/* SPDX-License-Identifier: MIT */
/* Finds the files of a task's system call. All of this needs can_read. */
#ifndef LOCKTOP_BPF_PROGS_KERNEL_DESCRIPTOR_H
#define LOCKTOP_BPF_PROGS_KERNEL_DESCRIPTOR_H

#include "bpf/progs/kernel/common.h"

/* The address of the struct file that @task has open as @descriptor, or 0. */
uint64_t descriptor_file(uint64_t task, uint32_t descriptor);

#define DESCRIPTOR_ARGUMENTS 3

/* One of the first arguments in the @registers from task_registers(), taken as a descriptor. */
uint32_t descriptor_argument(uint64_t registers, uint32_t index);

#endif
