/* SPDX-License-Identifier: MIT */
/*
 * Learns and recognizes kernel stacks, in the way that bpf/progs/shared/known_stack.h describes.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_KNOWN_STACKS_H
#define LOCKTOP_BPF_PROGS_CORE_KNOWN_STACKS_H

#include "bpf/progs/shared/hook_state.h"

/* The id of the stack whose memory the hook has read, or ID_NONE if that is not known. */
uint64_t known_stacks_find(struct hook_state *hook);

/* Learns the stack with @id, whose memory and @count frames the hook has. */
int known_stacks_learn(struct hook_state *hook, uint64_t id, uint32_t count);

#endif
