/* SPDX-License-Identifier: MIT */
/*
 * Tells bpf/progs/locks/sleep_object.bpf.c what it has to know of this kernel, for blocked tasks
 * and for holders in I/O. The main thread does so once the programs are loaded.
 */
#ifndef LOCKTOP_BPF_KERNEL_SLEEP_LAYOUT_H
#define LOCKTOP_BPF_KERNEL_SLEEP_LAYOUT_H

#include "bpf/kernel/tracer.h"

/* Returns false if the objects of sleeping tasks cannot be found here. It may be repeated. */
bool sleep_layout_describe(struct tracer *tracer);

#endif
