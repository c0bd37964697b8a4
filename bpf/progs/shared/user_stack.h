/* SPDX-License-Identifier: MIT */
/*
 * What the hooks and the poller share to unwind user stacks: the learned rules, and copied stacks.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_USER_STACK_H
#define LOCKTOP_BPF_PROGS_SHARED_USER_STACK_H

#include "model/programs/unwind_step.h"

#define RULE_SETS 16384
#define RULE_WAYS 4

/*
 * The poller overwrites these while hooks read them. The check is the key mixed with the contents,
 * so one that is half written matches no key.
 */
struct learned_rule {
	uint64_t check;
	union {
		struct unwind_site site;
		uint64_t words[3];
	};
};

struct rule_set {
	struct learned_rule ways[RULE_WAYS];
};

static inline uint64_t rule_key(uint64_t instance, uint64_t pc, bool is_return)
{
	return hash_add(instance, pc << 1 | is_return);
}

/* Gives the check for a key, and the key for a check. */
static inline uint64_t rule_mix(const struct learned_rule *rule, uint64_t word)
{
	return word ^ rule->words[0] ^ rule->words[1] ^ rule->words[2];
}

#define COPY_SLOTS 64
#define COPY_BYTES 32768
#define COPY_COUNTERS 1024

enum copy_progress {
	COPY_FREE,
	COPY_BUSY, /* a hook is filling it */
	COPY_READY,
};

/* A stack whose first frames were walked, with the bytes in which the others are. */
struct copy_slot {
	uint64_t state; /* enum copy_progress */
	uint64_t id, instance;
	uint64_t header; /* as in a ring of stacks, but it counts only frames */
	uint64_t frames[UNWIND_FRAMES_MAX];
	uint64_t size;		       /* of the words that were copied, in bytes */
	struct unwind_request request; /* from the first frame that has no rule */
	uint64_t words[COPY_BYTES / sizeof(uint64_t)];
};

/* The copies of this generation, also by hashes of their process and of their place in it. */
struct copy_counts {
	uint64_t in_all;
	uint8_t of_process[COPY_COUNTERS], of_place[COPY_COUNTERS];
};

struct copy_state {
	uint64_t serial;   /* of the next copy, which also chooses its slot */
	uint64_t has_rung; /* a hook has woken the poller, which has yet to take the copies */
	struct copy_counts counts;
};

/* Identifies the first @wanted frames of a stack that has @count, within a process instance. */
static inline uint64_t user_site_id(uint64_t instance, const uint64_t *frames, uint32_t count,
				    uint32_t wanted)
{
	for (uint32_t at = 0; at < count && at < wanted; at++)
		instance = hash_add(instance, frames[at]);
	return instance;
}

#endif
