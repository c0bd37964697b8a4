// SPDX-License-Identifier: MIT
#include "model/data/wait.h"

#include <stddef.h>

#include "model/base/hash.h"

const char *const wait_flag_names[] = {
	"slept", "estimated", "uncertain", "at_least", "lock_unknown", "polled", "sampled", NULL,
};

uint64_t wait_key_id(const struct wait_key *key)
{
	uint64_t id = HASH_SEED;

	for (enum key_part part = 0; part < KEY_PARTS; part++)
		id = hash_add(id, key->parts[part]);
	return hash_add(id, (uint64_t)key->cpu << 16 | (uint64_t)key->type << 8 | key->flags);
}

struct wait_key wait_key_folded(const struct wait_key *key)
{
	return (struct wait_key){
		.parts = { FOR_EACH_KEY_PART(KEY_PART_FOLDED) },
		.cpu = key->cpu,
		.type = key->type,
		.flags = key->flags & (WAIT_SLEPT | WAIT_AT_LEAST | WAIT_LOCK_UNKNOWN |
				       WAIT_POLLED | WAIT_SAMPLED),
	};
}

bool wait_key_lacks_detail(const struct wait_key *key)
{
	bool lacks = key->partial || key->cpu == CPU_OTHER;

	for (enum key_part part = 0; part < KEY_PARTS; part++)
		lacks |= key->parts[part] == ID_OTHER;
	return lacks;
}
