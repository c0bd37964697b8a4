// SPDX-License-Identifier: MIT
#include "bpf/names/freezes.h"

#include "bpf/kernel/memory.h"
#include "model/data/name.h"

/* The values of sb_writers.frozen before and after the levels that a freeze passes through. */
#define SB_UNFROZEN 0
#define SB_FREEZE_COMPLETE 4

#define FREEZERS_LOCK "writes that delay a freeze"

void freezes_start(struct freeze_reader *reader, struct path_reader *paths)
{
	const struct kernel_types *types = &paths->tracer->types;
	typeof(reader->offsets) *at = &reader->offsets;

	reader->paths = paths;
	reader->usable = MEMBER_OFFSETS(types, AT_MEMBER(at, super_block, s_bdev),
					AT(at->level, "super_block", "s_writers.frozen"),
					AT_MEMBER(at, block_device, bd_fsfreeze_count));
	MEMBER_OFFSETS(types, AT(at->kernel_freezes, "super_block", "s_writers.freeze_kcount"));
}

struct tracked_freeze freezes_track(const struct wait_labels *labels)
{
	return (struct tracked_freeze){ .system.super = labels->lock.address - labels->lock.offset,
					.system.instance_id = labels->lock.instance_id,
					.of_freezer = labels->key.type == TYPE_PCPU_SEM_WRITE };
}

static uint64_t read_word(const struct freeze_reader *reader, uint64_t base, uint32_t offset)
{
	return kernel_memory_word(reader->paths->tracer, base + offset);
}

/* Whether the freeze is the kernel's own, or that of a suspended device. */
static bool is_suspended(const struct freeze_reader *reader, uint64_t super)
{
	const typeof(reader->offsets) *at = &reader->offsets;
	uint64_t device = read_word(reader, super, at->s_bdev);

	return (at->kernel_freezes && (uint32_t)read_word(reader, super, at->kernel_freezes)) ||
	       (device && (uint32_t)read_word(reader, device, at->bd_fsfreeze_count));
}

const char *freezes_update(struct freeze_reader *reader, struct tracked_freeze *freeze,
			   char mount[PATH_MAX])
{
	uint16_t level = SB_UNFROZEN;

	if (reader->usable && paths_is_mounted(reader->paths, &freeze->system)) {
		level = (uint16_t)read_word(reader, freeze->system.super, reader->offsets.level);
		if (level == SB_FREEZE_COMPLETE)
			freeze->suspended = is_suspended(reader, freeze->system.super);
		paths_update_mount(reader->paths, &freeze->system, mount);
	}
	if (freeze->of_freezer)
		return FREEZERS_LOCK;
	if (level != SB_UNFROZEN && level != SB_FREEZE_COMPLETE)
		return FREEZING_FILE_SYSTEM;
	return freeze->suspended ? SUSPENDED_FILE_SYSTEM : FROZEN_FILE_SYSTEM;
}
