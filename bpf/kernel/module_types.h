/* SPDX-License-Identifier: MIT */
/*
 * Reads the BTF of a module when it is first asked for. One thread at a time may use it.
 */
#ifndef LOCKTOP_BPF_KERNEL_MODULE_TYPES_H
#define LOCKTOP_BPF_KERNEL_MODULE_TYPES_H

#include "bpf/kernel/types.h"

struct module_types {
	const struct kernel_types *kernel;
	struct module_entry *first;
};

/* The types of @module and the kernel. Those of the kernel alone, if it is not loaded with BTF. */
const struct kernel_types *module_types_of(struct module_types *modules, const char *module);

/* Frees all types that were returned. Call it also when a module was loaded or unloaded. */
void module_types_forget(struct module_types *modules);

#endif
