// SPDX-License-Identifier: MIT
#include "bpf/progs/locks/futex_sites.h"

#include "bpf/progs/core/user_stacks.h"

#define QUESTION_BYTES (128 * 1024)
#define SHORTCUTS 8192

typeof(futex_sites) futex_sites SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, QUESTION_BYTES);
} futex_questions SEC(".maps");

/*
 * A sleep with the same registers as an earlier one is at the same site, and needs no walk. The
 * check is a hash of those registers mixed with the site, so that a half-written entry never
 * matches.
 */
struct site_shortcut {
	uint64_t check, site;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, SHORTCUTS);
	__type(key, uint32_t);
	__type(value, struct site_shortcut);
} site_shortcuts SEC(".maps");

const volatile uint32_t own_pid;
uint64_t futex_sleeps_skipped;

__noinline int futex_site_identify(struct futex_sleep *sleep)
{
	void *task = bpf_get_current_task_btf();
	struct pt_regs___futex *registers = (void *)bpf_task_pt_regs(task);
	struct site_shortcut *shortcut;
	uint64_t place, mark, frames;

	if (!sleep)
		return 0;
	place = hash_add(process_instance_id(task, TASK_TYPED),
			 bpf_core_field_exists(registers->orig_ax) ? registers->ip : registers->pc);
	place = futex_site_id(hash_add(place, sleep->arguments.address), &sleep->arguments);
	mark = hash_add(place, registers->sp);
	shortcut = array_at(&site_shortcuts, (uint32_t)(mark >> 32) % SHORTCUTS);
	if (!shortcut)
		return 0;
	sleep->site = READ_ONCE(shortcut->site);
	if ((READ_ONCE(shortcut->check) ^ sleep->site) == mark)
		return 0;

	frames = user_stack_site(SITE_FRAMES);
	sleep->is_provisional = frames == ID_NONE;
	sleep->site = sleep->is_provisional ? place : futex_site_id(frames, &sleep->arguments);
	if (!sleep->is_provisional)
		*shortcut = (struct site_shortcut){ mark ^ sleep->site, sleep->site };
	return 0;
}

__noinline int futex_site_skip(const struct futex_sleep *sleep)
{
	if (sleep &&
	    lock_rules_value_suggests_lock(sleep->arguments.operation, sleep->arguments.expected))
		__sync_fetch_and_add(&futex_sleeps_skipped, 1);
	return 0;
}

/* The pid of the current process, or 0 if the helper processes cannot or need not read it. */
__noinline uint32_t futex_site_pid(void)
{
	struct task_label label;

	task_describe(bpf_get_current_task_btf(), TASK_TYPED, &label);
	return label.pid == own_pid ? 0 : label.pid;
}

__noinline int futex_site_send(const struct futex_sleep *sleep, uint32_t pid)
{
	const struct known_site unjudged = { 0 };
	struct futex_question *question;

	if (!sleep)
		return false;
	question = bpf_ringbuf_reserve(&futex_questions, sizeof(*question), 0);
	if (!question)
		return false;
	*question = (struct futex_question){
		.site = sleep->site,
		.instance = process_instance_id(bpf_get_current_task_btf(), TASK_TYPED),
		.stack = sleep->stack,
		.arguments = sleep->arguments,
		.pid = pid,
		.earlier = sleep->questions,
		.is_provisional = sleep->is_provisional,
		.is_cut = sleep->is_cut,
	};
	bpf_map_update_elem(&futex_sites, &(uint64_t){ sleep->site }, &unjudged, BPF_NOEXIST);
	bpf_ringbuf_submit(question, BPF_RB_NO_WAKEUP);
	return true;
}

__noinline int futex_site_ask(struct hook_state *hook, struct futex_sleep *sleep)
{
	uint32_t pid = futex_site_pid();

	if (!hook || !sleep || !pid)
		return false;
	sleep->stack = user_stack_take(hook, pid);
	sleep->is_cut = hook->stacks.lacked_rule;
	if (sleep->stack != ID_NONE && futex_site_send(sleep, pid))
		return true;
	futex_site_skip(sleep);
	return false;
}
