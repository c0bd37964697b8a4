// SPDX-License-Identifier: MIT
#include "bpf/progs/locks/freeze.h"

#include "bpf/progs/locks/memory_map.h"

#define FREEZE_LEVELS 3

struct percpu_rw_semaphore___freeze {
} RELOCATED;

struct sb_writers___freeze {
	struct percpu_rw_semaphore___freeze rw_sem[FREEZE_LEVELS];
} RELOCATED;

struct dentry___freeze {
	void *d_sb;
} RELOCATED;

struct super_block___freeze {
	uint32_t s_dev;
	struct dentry___freeze *s_root;
	struct sb_writers___freeze s_writers;
	struct {
	} s_uuid;
} RELOCATED;

__noinline int freeze_find_super_block(struct lock_label *label, uint64_t address)
{
	struct super_block___freeze *super = NULL;
	uint32_t offset = bpf_core_field_offset(super->s_writers.rw_sem);

	for (int level = 0; can_read && label && level < FREEZE_LEVELS; level++) {
		struct dentry___freeze *root;

		super = (void *)(address - offset);
		root = BPF_CORE_READ(super, s_root);
		if (in_direct_map(root) && BPF_CORE_READ(root, d_sb) == super) {
			*label = (struct lock_label){
				.address = address,
				.offset = offset,
				.enclosing = ENCLOSING_SB_WRITERS,
				.instance_id = super_block_instance_id(
					BPF_CORE_READ(super, s_dev),
					read_word((uint64_t)&super->s_uuid)),
			};
			return true;
		}
		offset += bpf_core_type_size(struct percpu_rw_semaphore___freeze);
	}
	return false;
}
