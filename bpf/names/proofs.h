/* SPDX-License-Identifier: MIT */
/*
 * The table of structs that the hooks recognize by their pointers. Most lie in kmalloc or merged
 * caches, whose names say nothing. After the start it runs on the poller's thread.
 */
#ifndef LOCKTOP_BPF_NAMES_PROOFS_H
#define LOCKTOP_BPF_NAMES_PROOFS_H

#include "bpf/kernel/module_types.h"
#include "bpf/kernel/tracer.h"

/* Gives the hooks the proofs that this kernel and its present modules have the members for. */
void proofs_install(struct tracer *tracer, struct module_types *modules);

/* Sets the @name of the struct of an ENCLOSING_PROVEN lock, and returns the types that have it. */
const struct kernel_types *proofs_struct(struct module_types *modules,
					 const struct lock_label *lock, const char **name);

#endif
