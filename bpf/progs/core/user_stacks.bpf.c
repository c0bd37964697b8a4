// SPDX-License-Identifier: MIT
#include "bpf/progs/core/user_stacks.h"

#include "bpf/progs/core/stack_copies.h"
#include "bpf/progs/core/stacks.h"
#include "bpf/progs/kernel/task.h"

#define X86_64_USER_CS 0x33
#define ARM64_32_BIT_STATE 0x10

MAPPED_ARRAY(struct rule_set) learned_rules SEC(".maps");

struct pt_regs___unwind {
	/* These exist on x86-64. */
	uint64_t ip, bp;
	uint16_t cs;

	/* These exist on arm64. */
	uint64_t regs[31], pc, pstate;

	uint64_t sp;
} RELOCATED;

struct mm_struct___unwind {
	uint64_t task_size;
} RELOCATED;

struct task_struct___unwind {
	unsigned int flags;
	unsigned int in_execve : 1;
	struct mm_struct___unwind *mm;
} RELOCATED;

enum walk_end {
	WALK_GOES_ON,
	WALK_CUT,
	WALK_WHOLE,
	WALK_LACKS_RULE,
};

struct user_walk {
	struct unwind_registers registers;
	uint64_t instance;
	uint64_t hash; /* of the frames' code if they are kept, or else of their addresses */
	uint32_t count;
	uint32_t end; /* enum walk_end */
};

struct walk_loop {
	struct user_walk walk;
	struct stack_ring *ring;
};

static __always_inline bool read_registers(struct task_struct___unwind *task,
					   struct pt_regs___unwind *saved, enum task_access access,
					   struct unwind_registers *registers)
{
	struct mm_struct___unwind *memory = TASK_READ(access, task, mm);

	if (!memory || TASK_READ(access, task, flags) & (PF_KTHREAD | PF_IO_WORKER))
		return false;
	/* During an exec, the registers and the memory may be those of different programs. */
	/* NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign): within libbpf's macro */
	if (access == TASK_TYPED ? BPF_CORE_READ_BITFIELD(task, in_execve) :
				   BPF_CORE_READ_BITFIELD_PROBED(task, in_execve))
		return false;
	/* NOLINTEND(clang-analyzer-core.uninitialized.Assign) */

	*registers = (struct unwind_registers){ .code_mask = UINT64_MAX };
	if (bpf_core_field_exists(saved->bp)) {
		registers->pc = TASK_READ(access, saved, ip);
		registers->sp = TASK_READ(access, saved, sp);
		registers->fp = TASK_READ(access, saved, bp);
		if (TASK_READ(access, saved, cs) == X86_64_USER_CS)
			registers->machine = UNWIND_X86_64;
	} else if (bpf_core_field_exists(saved->pstate)) {
		registers->pc = TASK_READ(access, saved, pc);
		registers->sp = TASK_READ(access, saved, sp);
		registers->fp = TASK_READ(access, saved, regs[29]);
		registers->link = TASK_READ(access, saved, regs[30]);
		registers->code_mask = TASK_READ(access, memory, task_size) - 1;
		if (!(TASK_READ(access, saved, pstate) & ARM64_32_BIT_STATE))
			registers->machine = UNWIND_ARM64;
	} else if (access == TASK_TYPED) {
		bpf_get_task_stack((void *)task, &registers->pc, sizeof(registers->pc),
				   BPF_F_USER_STACK);
	}
	return registers->pc != 0;
}

__noinline int user_registers_of(uint64_t address, struct unwind_registers *registers)
{
	return can_read && registers &&
	       read_registers((void *)address, (void *)task_registers(address), TASK_BARE,
			      registers);
}

__noinline int user_walk_start(struct user_walk *walk)
{
	void *task = bpf_get_current_task_btf();

	if (!unwinds_users || !walk)
		return false;
	walk->hash = walk->instance = process_instance_id(task, TASK_TYPED);
	return read_registers(task, (void *)bpf_task_pt_regs(task), TASK_TYPED, &walk->registers);
}

__noinline int user_site_find(const struct user_walk *walk, struct unwind_site *site)
{
	struct learned_rule rule;
	struct rule_set *set;
	uint64_t key;

	if (!unwinds_users || !walk || !site)
		return false;
	key = rule_key(walk->instance, walk->registers.pc, walk->registers.is_return);
	set = array_at(&learned_rules, key % RULE_SETS);
	for (int way = 0; set && way < RULE_WAYS; way++) {
		rule = set->ways[way];
		/* Test the copy, which the poller cannot change. */
		barrier();
		if (rule_mix(&rule, rule.check) == key) {
			*site = rule.site;
			return true;
		}
	}
	return false;
}

/* A process has run whatever code it loaded since, so code that is not in memory is unchanged. */
__noinline int user_code_has_changed(const struct unwind_registers *registers, uint32_t hash)
{
	uint64_t code[UNWIND_CODE_WORDS];

	return unwinds_users && registers &&
	       !bpf_probe_read_user(code, sizeof(code), (void *)unwind_code_start(registers)) &&
	       unwind_code_hash(code) != hash;
}

static __always_inline uint64_t read_user_word(void *unused __attribute__((unused)),
					       uint64_t address)
{
	uint64_t word;

	bpf_probe_read_user(&word, sizeof(word), (void *)address);
	return word;
}

/* Adds a frame, to the buffer of @ring unless that is NULL. Returns an enum walk_end. */
__noinline uint32_t user_walk_step(struct user_walk *walk, struct stack_ring *ring)
{
	struct unwind_site site = { .is_frame = true };
	uint64_t at;

	if (!unwinds_users || !walk)
		return WALK_CUT;
	if (walk->registers.machine != UNWIND_OTHER_MACHINE &&
	    (!user_site_find(walk, &site) ||
	     (ring && user_code_has_changed(&walk->registers, site.code))))
		return WALK_LACKS_RULE;
	if (!site.is_frame)
		return WALK_CUT;

	at = STACK_USER_PREFIX + (uint64_t)walk->count++;
	barrier_var(at);
	if (ring && at < STACK_FRAMES_MAX)
		ring->frames[at] = walk->registers.pc;
	walk->hash = hash_add(walk->hash, ring ? site.code : walk->registers.pc);
	if (site.rule.kind == UNWIND_OUTERMOST)
		return WALK_WHOLE;
	return unwind_step(&walk->registers, &site.rule, read_user_word, NULL) ? WALK_GOES_ON :
										 WALK_CUT;
}

static long take_step(uint32_t index __attribute__((unused)), struct walk_loop *loop)
{
	loop->walk.end = user_walk_step(&loop->walk, loop->ring);
	return loop->walk.end != WALK_GOES_ON;
}

__noinline uint64_t user_stack_site(uint32_t frames)
{
	struct walk_loop loop = { 0 };

	if (!unwinds_users || !user_walk_start(&loop.walk))
		return ID_NONE;
	bpf_loop(frames, take_step, &loop, 0);
	return loop.walk.end == WALK_LACKS_RULE ? ID_NONE : loop.walk.hash;
}

__noinline uint64_t user_stack_take(struct hook_state *hook, uint32_t pid)
{
	struct walk_loop loop = { 0 };
	struct user_walk *walk = &loop.walk;
	uint64_t header = STACK_USER_HEADER(pid), id;

	if (!unwinds_users || !hook || !user_walk_start(walk))
		return ID_NONE;
	if (hook == hook_state_of(SOURCE_USER_LOCKS, bpf_get_smp_processor_id()))
		header |= STACK_AT_LOCK;
	loop.ring = &hook->stacks;
	hook->stacks.lacked_rule = false;
	hook->stacks.frames[0] = walk->instance;
	bpf_loop(stack_frames - STACK_USER_PREFIX, take_step, &loop, 0);
	if (walk->end == WALK_LACKS_RULE) {
		id = stack_copy_take(&hook->stacks, walk->count, &walk->registers, header);
		if (id != ID_NONE)
			return id;
		hook->stacks.lacked_rule = true;
		/* The first frame needs no rule to be certain. */
		if (!walk->count)
			hook->stacks.frames[STACK_USER_PREFIX + walk->count++] = walk->registers.pc;
	}
	return stack_intern(hook, (int64_t)((STACK_USER_PREFIX + walk->count) * sizeof(uint64_t)),
			    walk->hash, header | (walk->end == WALK_WHOLE ? STACK_WHOLE : 0));
}
