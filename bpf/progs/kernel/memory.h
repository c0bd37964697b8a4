/* SPDX-License-Identifier: MIT */
/*
 * What the program that reads kernel memory shares with user space.
 */
#ifndef LOCKTOP_BPF_PROGS_KERNEL_MEMORY_H
#define LOCKTOP_BPF_PROGS_KERNEL_MEMORY_H

#define MEMORY_CHUNK 2048

struct memory_request {
	unsigned long long address, size;
};

#endif
