// SPDX-License-Identifier: MIT
#include "bpf/progs/locks/identity.h"

#include "bpf/progs/kernel/task.h"
#include "bpf/progs/locks/backlinks.h"
#include "bpf/progs/locks/freeze.h"
#include "bpf/progs/locks/memory_map.h"
#include "bpf/progs/locks/proofs.h"

struct address_space___identity {
	void *host;
} RELOCATED;

struct inode___identity {
	unsigned long i_ino;
	uint32_t i_generation;
	struct address_space___identity i_data;
} RELOCATED;

struct dentry___identity {
	struct inode___identity *d_inode;
} RELOCATED;

struct path___identity {
	struct dentry___identity *dentry;
} RELOCATED;

struct file___identity {
	struct inode___identity *f_inode;
	struct path___identity f_path;
} RELOCATED;

struct mm_struct___identity {
	struct task_struct___identity *owner;
} RELOCATED;

struct files_struct___identity {
} RELOCATED;
struct sighand_struct___identity {
} RELOCATED;

struct signal_struct___identity {
	struct task_struct___identity *curr_target;
} RELOCATED;

struct task_struct___identity {
	struct mm_struct___identity *mm;
	struct files_struct___identity *files;
	struct sighand_struct___identity *sighand;
	struct signal_struct___identity *signal;
	struct task_struct___identity *group_leader;
	uint64_t start_time, self_exec_id;
} RELOCATED;

struct memory_map memory_map;

/* The input and the results of identify_lock. */
struct lock_cache_entry identity_query __attribute__((aligned(64)));
uint32_t identity_query_type;
uint64_t identity_query_waiter; /* the address of its task, or 0 */
uint64_t identity_result;

static __always_inline uint32_t read_u32(uint64_t address)
{
	uint32_t half;

	bpf_probe_read_kernel(&half, sizeof(half), (const void *)address);
	return half;
}

/* Each of these tests confirms a type by following pointers that must lead back to the object. */
static __always_inline bool is_inode(struct inode___identity *inode)
{
	return BPF_CORE_READ(inode, i_data.host) == inode;
}

static __always_inline bool is_file(struct file___identity *file)
{
	struct inode___identity *inode = BPF_CORE_READ(file, f_inode);
	struct dentry___identity *dentry = BPF_CORE_READ(file, f_path.dentry);

	return in_direct_map(inode) && in_direct_map(dentry) && is_inode(inode) &&
	       BPF_CORE_READ(dentry, d_inode) == inode;
}

static __always_inline struct task_struct___identity *owner_of(struct mm_struct___identity *mm)
{
	return bpf_core_field_exists(mm->owner) ? BPF_CORE_READ(mm, owner) : NULL;
}

static __always_inline bool is_mm(struct mm_struct___identity *mm)
{
	struct task_struct___identity *owner = owner_of(mm);

	return in_direct_map(owner) && BPF_CORE_READ(owner, mm) == mm;
}

static __always_inline bool is_task(struct task_struct___identity *task)
{
	struct task_struct___identity *leader = BPF_CORE_READ(task, group_leader);

	return in_direct_map(leader) && BPF_CORE_READ(leader, group_leader) == leader &&
	       BPF_CORE_READ(leader, signal) == BPF_CORE_READ(task, signal);
}

static __always_inline bool is_signal(struct signal_struct___identity *signal)
{
	return BPF_CORE_READ(signal, curr_target, signal) == signal;
}

/* If the lock is in a slab, sets its cache and offset and returns the object size; otherwise 0. */
__noinline uint32_t identity_find_slab(struct lock_cache_entry *cached)
{
	const struct memory_map *map = &memory_map;
	uint64_t first = 0, page = 0, address;
	uint32_t order, size;

	if (!can_read || !cached || !in_direct_map((void *)cached->label.address))
		return 0;
	address = cached->label.address;
	/* Find the head page by alignment, since kernels encode the pointer to it differently. */
	for (order = 0; order <= SLAB_ORDER_MAX; order++) {
		first = address & ~UINT64_C(0) << ((map->page_shift + order) & 63);
		page = memory_page_of(map, first);
		if (!(read_word(page + PAGE_TAIL_OFFSET) & PAGE_TAIL))
			break;
	}
	if (order > SLAB_ORDER_MAX ||
	    (read_u32(page + map->mark_offset) & map->mark_mask) != map->mark_value)
		return 0;
	cached->cache_pointer = page + map->cache_offset;
	cached->label.cache = read_word(cached->cache_pointer);
	size = read_u32(cached->label.cache + map->size_offset);
	first += read_u32(cached->label.cache + map->padding_offset);
	cached->label.offset = size ? (uint32_t)(address - first) % size : 0;
	return size;
}

/* A file system embeds the inode at any offset of its own struct, so try each lock of an inode. */
__noinline int identity_find_inode(struct lock_label *label)
{
	if (!can_read || !label)
		return false;
	for (int at = 0; at < INODE_LOCKS_MAX && memory_map.inode_locks[at]; at++) {
		uint32_t offset = memory_map.inode_locks[at];

		if (offset <= label->offset && is_inode((void *)(label->address - offset))) {
			label->offset = offset;
			return true;
		}
	}
	return false;
}

/*
 * Returns a task that uses the enclosing struct. For structs that have no pointer to a task, it
 * returns @candidate if that task uses the struct.
 */
static __always_inline struct task_struct___identity *task_using(const struct lock_label *label,
								 uint64_t candidate)
{
	uint64_t enclosing = label->address - label->offset;

	switch (label->enclosing) {
	case ENCLOSING_MM:
		return owner_of((void *)enclosing);
	case ENCLOSING_TASK:
		return (void *)enclosing;
	case ENCLOSING_SIGNAL:
		return BPF_CORE_READ((struct signal_struct___identity *)enclosing, curr_target);
	default:
		return backlink_target(label->enclosing, candidate) == enclosing ?
			       (void *)candidate :
			       NULL;
	}
}

static __always_inline uint64_t instance_id_of(uint32_t enclosing,
					       struct task_struct___identity *leader,
					       enum task_access access)
{
	return process_struct_instance_id(
		enclosing, TASK_READ(access, leader, start_time),
		enclosing == ENCLOSING_MM ? TASK_READ(access, leader, self_exec_id) : 0);
}

__noinline uint64_t identity_instance_id(const struct lock_label *label)
{
	struct task_struct___identity *task;
	struct inode___identity *inode;
	struct file___identity *file;

	if (!can_read || !label || label->enclosing == ENCLOSING_UNKNOWN)
		return 0;
	if (label->enclosing >= ENCLOSING_MM) {
		task = task_using(label, label->leader);
		if ((uint64_t)task != label->leader)
			task = BPF_CORE_READ(task, group_leader);
		return instance_id_of(label->enclosing, task, TASK_BARE);
	}
	file = (void *)(label->address - label->offset);
	inode = label->enclosing == ENCLOSING_FILE ? BPF_CORE_READ(file, f_inode) : (void *)file;
	return inode_instance_id(BPF_CORE_READ(inode, i_ino), BPF_CORE_READ(inode, i_generation));
}

/* Completes the label of a lock in the @enclosing struct of a process, if the process is found. */
__noinline int identity_find_process(struct lock_label *label, uint32_t enclosing)
{
	struct task_struct___identity *task;
	uint64_t candidate = 0;

	if (!can_read || !label)
		return 0;
	if (enclosing == ENCLOSING_FILES || enclosing == ENCLOSING_SIGHAND)
		candidate = backlink_find(enclosing, label->address - label->offset);
	label->enclosing = (uint16_t)enclosing;
	task = task_using(label, candidate);
	if (!task) {
		label->enclosing = ENCLOSING_UNKNOWN;
		return 0;
	}
	task = BPF_CORE_READ(task, group_leader);
	label->leader = (uint64_t)task;
	label->instance_id = instance_id_of(enclosing, task, TASK_BARE);
	task_describe(task, TASK_BARE, &label->process);
	return 0;
}

/* True if the lock is within @type, and objects of @size hold one @type but not two. */
#define FITS(type, size)                             \
	(label->offset < bpf_core_type_size(type) && \
	 (size)-bpf_core_type_size(type) < bpf_core_type_size(type))

/* The slow path: finds the slab object around @address, and the struct that it holds. */
__noinline int identity_classify(struct lock_cache_entry *cached, uint64_t address, uint64_t waiter)
{
	struct lock_label *label;
	uint32_t size;
	void *object;

	if (!cached)
		return 0;
	*cached = (struct lock_cache_entry){ .label.address = address };
	label = &cached->label;
	size = identity_find_slab(cached);
	if (!can_read || !size)
		return 0;

	object = (void *)(address - label->offset);
	if (size >= bpf_core_type_size(struct inode___identity) && identity_find_inode(label))
		label->enclosing = ENCLOSING_INODE;
	else if (FITS(struct file___identity, size) && is_file(object))
		label->enclosing = ENCLOSING_FILE;
	else if (FITS(struct mm_struct___identity, size) && is_mm(object))
		return identity_find_process(label, ENCLOSING_MM);
	else if (label->cache == memory_map.files_cache)
		return identity_find_process(label, ENCLOSING_FILES);
	else if (label->cache == memory_map.sighand_cache)
		return identity_find_process(label, ENCLOSING_SIGHAND);
	else if (label->cache == memory_map.signal_cache && is_signal(object))
		return identity_find_process(label, ENCLOSING_SIGNAL);
	else if (size >= bpf_core_type_size(struct task_struct___identity) / 2 && is_task(object))
		return identity_find_process(label, ENCLOSING_TASK);
	else
		return proofs_identify(cached, size, waiter);
	label->instance_id = identity_instance_id(label);
	return 0;
}

/* True if the lock lies in the struct that the waiter's @member points to. It sets offset. */
#define IS_OWN(member)                                                          \
	((offset = address - bare_address(task->member, &label->instance_id)) < \
	 bpf_core_type_size(*task->member))

/*
 * The fast path, for a lock of the waiter's own process. It gives the same label as
 * identity_classify(). If the struct is shared and that function has to decide, it returns false
 * but still sets the enclosing struct and the leader.
 */
__noinline int identity_find_own(struct lock_label *label, uint64_t address)
{
	struct task_struct___identity *task = (void *)bpf_get_current_task_btf(), *leader;
	uint64_t offset;
	uint32_t enclosing;

	if (!label)
		return false;
	label->enclosing = ENCLOSING_UNKNOWN;
	if (IS_OWN(files)) {
		enclosing = ENCLOSING_FILES;
	} else if (IS_OWN(sighand)) {
		enclosing = ENCLOSING_SIGHAND;
	} else if (IS_OWN(signal)) {
		enclosing = ENCLOSING_SIGNAL;
	} else if (IS_OWN(mm)) {
		enclosing = ENCLOSING_MM;
		if (bpf_core_field_exists(task->mm->owner))
			task = task->mm->owner;
	} else {
		return false;
	}
	leader = task->group_leader;
	label->enclosing = (uint16_t)enclosing;
	if (!bare_address(leader, &label->leader))
		return false;
	/* Several processes can share these two. */
	if ((enclosing == ENCLOSING_FILES || enclosing == ENCLOSING_SIGHAND) &&
	    in_direct_map((void *)address) &&
	    !backlink_is(enclosing, address - offset, label->leader))
		return false;
	label->address = address;
	label->offset = (uint32_t)offset;
	label->instance_id = instance_id_of(enclosing, leader, TASK_TYPED);
	task_describe(leader, TASK_TYPED, &label->process);
	return true;
}

/* True if the cache entry still describes the lock that is now at @address. */
static __always_inline bool is_current(const struct lock_cache_entry *cached,
				       const struct hook_state *hook, uint64_t address)
{
	const struct lock_label *label = &cached->label;

	if (label->address != address || cached->generation != hook->generation)
		return false;
	if (label->enclosing == ENCLOSING_PROVEN)
		return proofs_are_current(cached);
	if (can_read && label->enclosing < ENCLOSING_MM && cached->cache_pointer &&
	    read_word(cached->cache_pointer) != label->cache)
		return false;
	return label->enclosing ? identity_instance_id(label) == label->instance_id :
				  proofs_are_current(cached);
}

static __always_inline uint64_t id_of(const struct lock_label *label)
{
	uint64_t id = hash_add(hash_add(HASH_SEED, label->address),
			       label->enclosing ? label->instance_id : label->cache);

	return label->enclosing == ENCLOSING_PROVEN ? hash_add(id, label->proven_type) : id;
}

/* The leader is tried first, since identity_find_own() looks for no other thread. */
static __always_inline void link_waiter(const struct lock_label *label)
{
	backlink_add(label->enclosing, label->leader, true);
	backlink_add(label->enclosing, bpf_get_current_task(), true);
}

__noinline uint64_t identity_of_lock(struct hook_state *hook, struct lock_label *label,
				     uint64_t address, uint32_t type)
{
	struct lock_cache_entry *cached;

	if (!hook || !label)
		return ID_NONE;
	if (unlikely(is_freeze_lock(label, address, type)))
		return freeze_lock_id(label, type);
	if (identity_find_own(label, address))
		return id_of(label);

	cached = &hook->lock_cache[within(hash_add(HASH_SEED, address), LOCK_CACHE_ENTRIES)];
	/* The waiter's own struct has no backlink after unshare(), or when the table is full. */
	if (!is_current(cached, hook, address) || (label->enclosing && !cached->label.enclosing)) {
		if (label->enclosing == ENCLOSING_FILES || label->enclosing == ENCLOSING_SIGHAND)
			link_waiter(label);
		identity_classify(cached, address, bpf_get_current_task());
		cached->generation = hook->generation;
	}
	*label = cached->label;
	return id_of(label);
}

/* This is never attached. User space runs it for a lock that it knows to be alive. */
SEC("raw_tp")
int identify_lock(void *context __attribute__((unused)))
{
	struct lock_label *label = &identity_query.label;

	if (is_freeze_lock(label, label->address, identity_query_type)) {
		identity_result = freeze_lock_id(label, identity_query_type);
	} else {
		identity_classify(&identity_query, label->address, identity_query_waiter);
		identity_result = id_of(label);
	}
	return 0;
}
