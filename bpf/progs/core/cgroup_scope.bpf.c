// SPDX-License-Identifier: MIT
#include "bpf/progs/core/cgroup_scope.h"

const volatile bool cgroup_scoped;
const volatile uint32_t cgroup_scope_depth;

typeof(cgroup_scope) cgroup_scope SEC(".maps");
typeof(cgroup_answers) cgroup_answers SEC(".maps");

struct name_reader {
	uint64_t address, hash;
};

static long hash_next_byte(uint32_t index, struct name_reader *reader)
{
	uint8_t byte;

	bpf_probe_read_kernel(&byte, sizeof(byte), (const void *)(reader->address + index));
	if (!byte)
		return 1;
	reader->hash = hash_add(reader->hash, byte);
	return 0;
}

__noinline uint64_t cgroup_hash_name(uint64_t address)
{
	struct name_reader reader = { address, HASH_SEED };

	if (can_read)
		bpf_loop(LOOPS_MAX, hash_next_byte, &reader, 0);
	return reader.hash;
}
