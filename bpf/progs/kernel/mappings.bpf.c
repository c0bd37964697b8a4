// SPDX-License-Identifier: MIT
#include "bpf/progs/kernel/mappings.h"

#include "bpf/progs/kernel/process.h"

/* The low byte of a pointer to a maple node holds the node's type. */
#define MAPLE_TAG_MASK UINT64_C(255)
#define MAPLE_TYPE(pointer) ((pointer) >> 3 & 15)
#define MAPLE_LEAF 1
#define MAPLE_LEVELS 8
#define MAPLE_PIVOTS_MAX 15

#define RB_COLOUR_MASK UINT64_C(3)

struct maple_range_64___mappings {
	unsigned long pivot[1];
	void *slot[1];
} RELOCATED;

struct maple_arange_64___mappings {
	void *slot[1];
} RELOCATED;

struct maple_tree___mappings {
	void *ma_root;
} RELOCATED;

struct mm_struct___mappings {
	struct maple_tree___mappings mm_mt;
	void *owner;
} RELOCATED;

struct rb_node___mappings {
	unsigned long __rb_parent_color;
	void *rb_left, *rb_right;
} RELOCATED;

struct address_space___mappings {
	struct {
		struct {
			void *rb_node;
		} RELOCATED rb_root;
	} RELOCATED i_mmap;
} RELOCATED;

struct file___mappings {
	void *f_mapping;
} RELOCATED;

struct vm_area_struct___mappings {
	unsigned long vm_start, vm_end;
	struct mm_struct___mappings *vm_mm;
	struct file___mappings *vm_file;
	struct {
		struct rb_node___mappings rb;
	} RELOCATED shared;
} RELOCATED;

/* The slot of a node that covers @address. A tree of mappings tracks gaps in all but its leaves. */
__noinline uint64_t mappings_descend(uint64_t pointer, uint64_t address)
{
	uint64_t node = pointer & ~MAPLE_TAG_MASK, slots;
	uint64_t pivot = bpf_core_field_offset(struct maple_range_64___mappings, pivot);

	if (!can_read)
		return 0;
	slots = MAPLE_TYPE(pointer) == MAPLE_LEAF ?
			bpf_core_field_offset(struct maple_range_64___mappings, slot) :
			bpf_core_field_offset(struct maple_arange_64___mappings, slot);
	for (uint64_t at = 0; at <= MAPLE_PIVOTS_MAX * sizeof(at); at += sizeof(at))
		if (pivot + at == slots || read_word(node + pivot + at) >= address)
			return read_word(node + slots + at);
	return 0;
}

__noinline uint64_t mappings_find_file(uint64_t task, uint64_t address)
{
	struct mm_struct___mappings *mm;
	struct vm_area_struct___mappings *area;
	uint64_t pointer;

	if (!can_read || !bpf_core_field_exists(struct mm_struct___mappings, mm_mt))
		return 0;
	mm = (void *)mappings_of(task);
	pointer = (uint64_t)BPF_CORE_READ(mm, mm_mt.ma_root);
	for (int level = 1; level < MAPLE_LEVELS && MAPLE_TYPE(pointer) > MAPLE_LEAF; level++)
		pointer = mappings_descend(pointer, address);
	area = (void *)mappings_descend(pointer, address);
	if (BPF_CORE_READ(area, vm_mm) != mm || address < BPF_CORE_READ(area, vm_start) ||
	    address >= BPF_CORE_READ(area, vm_end))
		return 0;
	return (uint64_t)BPF_CORE_READ(area, vm_file, f_mapping);
}

/* Only a kernel with memory cgroups leads from an mm_struct to a task. */
static __always_inline uint64_t namespace_of(struct mm_struct___mappings *mm)
{
	return bpf_core_field_exists(mm->owner) ?
		       process_namespace((uint64_t)BPF_CORE_READ(mm, owner)) :
		       0;
}

static __always_inline void visit_mapping(struct mapper_search *search, uint64_t node)
{
	struct vm_area_struct___mappings *area =
		(void *)(node - bpf_core_field_offset(struct vm_area_struct___mappings, shared.rb));
	struct mm_struct___mappings *mm = BPF_CORE_READ(area, vm_mm);
	uint64_t namespace = namespace_of(mm);

	search->doubtful |= !namespace;
	if (namespace != search->namespace) {
		search->namespace = namespace;
		search->candidate = process_find_task_in(namespace, search->id);
	}
	if (mm && mappings_of(search->candidate) == (uint64_t)mm) {
		search->doubtful |= search->task && search->task != search->candidate;
		search->task = search->candidate;
	}
}

/* Follows one edge of the tree. Where it came from tells which is next. */
static long walk_mappers(uint32_t index __attribute__((unused)), struct mapper_search **context)
{
	struct mapper_search *search = *context;
	struct rb_node___mappings *node = (void *)search->node;
	uint64_t parent, left, right, next;

	parent = BPF_CORE_READ(node, __rb_parent_color) & ~RB_COLOUR_MASK;
	left = (uint64_t)BPF_CORE_READ(node, rb_left);
	right = (uint64_t)BPF_CORE_READ(node, rb_right);
	if (search->previous == parent)
		next = left ?: right ?: parent;
	else
		next = search->previous == left && right ? right : parent;
	if (next == parent)
		visit_mapping(search, search->node);
	search->previous = search->node;
	search->node = next;
	if (!next)
		return 1;
	return 0;
}

__noinline int mappings_find_mapper(struct mapper_search *search, uint64_t file)
{
	if (!can_read || !search)
		return 0;
	*search = (struct mapper_search){ .id = search->id, .steps_max = search->steps_max };
	search->node = (uint64_t)BPF_CORE_READ((struct address_space___mappings *)file,
					       i_mmap.rb_root.rb_node);
	search->steps = (uint32_t)bpf_loop(search->steps_max, walk_mappers, &search, 0);
	search->certain = !search->node && !search->doubtful;
	return 0;
}
