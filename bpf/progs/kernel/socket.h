/* SPDX-License-Identifier: MIT */
/* Reads what identifies a socket to a user. */
#ifndef LOCKTOP_BPF_PROGS_KERNEL_SOCKET_H
#define LOCKTOP_BPF_PROGS_KERNEL_SOCKET_H

#include "bpf/progs/kernel/common.h"
#include "bpf/progs/shared/labels.h"

/* Fills in the ends in @label from the struct sock at @address, and returns a hash of it. */
uint64_t socket_describe(struct socket_label *label, uint64_t address);

#endif
