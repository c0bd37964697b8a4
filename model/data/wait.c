// SPDX-License-Identifier: MIT
#include "model/data/wait.h"

#include "model/base/array.h"
#include "model/base/hash.h"

uint64_t wait_key_id(const struct wait_key *key)
{
	const uint64_t words[] = {
		key->lock,
		key->task,
		key->cgroup,
		key->stack,
		key->user_stack,
		key->holder,
		key->holder_cgroup,
		key->holder_stack,
		(uint64_t)key->cpu << 16 | (uint64_t)key->type << 8 | key->flags,
	};
	uint64_t id = HASH_SEED;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		id = hash_add(id, words[i]);
	return id;
}

struct wait_key wait_key_folded(const struct wait_key *key)
{
	return (struct wait_key){
		.lock = ID_OTHER,
		.task = ID_OTHER,
		.cgroup = ID_OTHER,
		.stack = ID_OTHER,
		.holder = ID_OTHER,
		.cpu = key->cpu,
		.type = key->type,
		.flags = key->flags & (WAIT_SLEPT | WAIT_AT_LEAST | WAIT_LOCK_UNKNOWN),
	};
}

bool wait_key_lacks_detail(const struct wait_key *key)
{
	bool lacks = key->partial || key->cpu == CPU_OTHER;

	for (enum key_part part = 0; part < KEY_PARTS; part++)
		lacks |= key->parts[part] == ID_OTHER;
	return lacks;
}
