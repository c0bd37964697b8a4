/* SPDX-License-Identifier: MIT */
/*
 * What every kernel program starts from. The build uses no BTF, so each file declares the members
 * that it reads, as a flavour such as task_struct___scope, and libbpf relocates them.
 */
#ifndef LOCKTOP_BPF_KERNEL_COMMON_H
#define LOCKTOP_BPF_KERNEL_COMMON_H

#include <stdbool.h>
#include <stdint.h>

#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#define RELOCATED __attribute__((preserve_access_index))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define READ_ONCE(place) (*(const volatile typeof(place) *)&(place))
#define WRITE_ONCE(place, value) (*(volatile typeof(place) *)&(place) = (value))

/* Settings, which the verifier sees as constants. Each is defined in one file. */
extern const volatile bool can_read;

#endif
