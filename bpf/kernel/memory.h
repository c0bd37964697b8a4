/* SPDX-License-Identifier: MIT */
/*
 * Reads kernel memory, through a BPF program that is run on demand. A read takes under a
 * microsecond and never sleeps. Nothing is locked, so the memory may be changing or freed.
 *
 * There is one buffer, so only one thread at a time may read.
 */
#ifndef LOCKTOP_BPF_KERNEL_MEMORY_H
#define LOCKTOP_BPF_KERNEL_MEMORY_H

#include "bpf/kernel/tracer.h"

void kernel_memory_configure(struct tracer *tracer);

/* Returns 0, -EFAULT where nothing is mapped, or -EPERM where the kernel forbids reading. */
int kernel_memory_read(struct tracer *tracer, uint64_t address, void *out, size_t size);

/* Returns false if the string cannot be read or does not fit. */
bool kernel_memory_text(struct tracer *tracer, uint64_t address, char *out, size_t size);

/* The word at @address, or 0 if it cannot be read. */
uint64_t kernel_memory_word(struct tracer *tracer, uint64_t address);

#endif
