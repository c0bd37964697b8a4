// SPDX-License-Identifier: MIT
#include "bpf/names/unwinding.h"

#include <errno.h>

#include "bpf/core/wait_maps.h"
#include "model/programs/unwind.h"

/* Further stacks are still named, but their frames are not kept. */
#define STACKS_MAX 32768

void unwinding_configure(struct tracer *tracer, bool wanted)
{
	struct programs *programs = tracer->programs;

	programs->rodata->unwinds_users = wanted;
	bpf_map__set_autocreate(programs->maps.learned_rules, wanted);
	bpf_map__set_autocreate(programs->maps.stack_copies, wanted);
	bpf_map__set_autocreate(programs->maps.copy_bell, wanted);
	bpf_map__set_max_entries(programs->maps.learned_rules, RULE_SETS);
	bpf_map__set_max_entries(programs->maps.stack_copies, COPY_SLOTS);
}

static struct user_stack *find(const struct unwinding *unwinding, uint64_t id)
{
	uint32_t at = idmap_get(&unwinding->index, id);

	return at == IDMAP_NONE ? NULL : &unwinding->stacks.items[at];
}

const struct user_stack *unwinding_find(struct unwinding *unwinding, uint64_t id)
{
	struct user_stack *stack = find(unwinding, id);

	if (stack)
		stack->used = unwinding->generation;
	return stack && !stack->pending ? stack : NULL;
}

/* Adds a copy of @stack, or replaces the one that has its id. Returns false without room. */
static bool keep(struct unwinding *unwinding, const struct user_stack *stack)
{
	struct user_stack *kept = find(unwinding, stack->id);
	size_t count = unwinding->stacks.count, bytes = stack->count * sizeof(*stack->frames);
	uint64_t *frames = malloc(bytes ?: 1);

	if (frames && !kept && count < STACKS_MAX && !array_reserve(&unwinding->stacks, 1) &&
	    idmap_intern(&unwinding->index, stack->id, count) != IDMAP_NONE) {
		kept = &unwinding->stacks.items[unwinding->stacks.count++];
		kept->frames = NULL;
	}
	if (!frames || !kept) {
		free(frames);
		return false;
	}
	memcpy(frames, stack->frames, bytes);
	free((void *)kept->frames);
	*kept = *stack;
	kept->frames = frames;
	kept->used = unwinding->generation;
	return true;
}

void unwinding_add(struct unwinding *unwinding, const struct user_stack *stack)
{
	keep(unwinding, stack);
	unwinding->listener(unwinding->context, stack);
}

static void teach(struct unwinding *unwinding, uint64_t instance, const struct unwound_frame *frame)
{
	uint64_t key = rule_key(instance, frame->pc, frame->is_return);
	struct learned_rule *ways = unwinding->rules[key % RULE_SETS].ways, *place = NULL;
	struct learned_rule rule = { .site = frame->site };

	rule.check = rule_mix(&rule, key);
	for (struct learned_rule *way = ways; way < ways + RULE_WAYS; way++)
		if (rule_mix(way, way->check) == key || (!way->check && !place))
			place = way;
	/* Nothing tells which rules are in use. One that is evicted by chance is learned again. */
	if (!place)
		place = &ways[hash_add(key, unwinding->evictions++) % RULE_WAYS];
	*place = rule;
}

/* The reply comes from a process that parses untrusted files. */
static bool is_well_formed(const struct reader_message *reply)
{
	const struct unwound_stack *rest = reply->payload;

	return reply->size >= unwound_bytes(0) && rest->count <= UNWIND_FRAMES_MAX &&
	       reply->size == unwound_bytes(rest->count);
}

static void receive_rest(void *context, const struct reader_message *reply)
{
	const struct unwound_stack *rest = reply->payload;
	struct unwinding *unwinding = context;
	struct user_stack *pending = find(unwinding, reply->id), stack;
	uint64_t frames[UNWIND_FRAMES_MAX];

	if (!pending || !pending->pending)
		return;
	pending->pending = false;
	stack = *pending;
	stack.asked_at = reply->time;
	stack.frames = memcpy(frames, stack.frames, stack.count * sizeof(*frames));
	if (is_well_formed(reply)) {
		uint32_t added = unwound_addresses(rest, frames + stack.walked,
						   UNWIND_FRAMES_MAX - stack.walked);

		stack.count = stack.walked + added;
		stack.whole = rest->whole && added == rest->count;
		for (uint32_t at = 0; at < rest->count; at++)
			if (rest->frames[at].is_lasting)
				teach(unwinding, stack.instance, &rest->frames[at]);
	}
	unwinding_add(unwinding, &stack);
}

/* Asks for the frames after those of @stack. If none come, it stays as it is, and is cut. */
static void ask_rest(struct unwinding *unwinding, struct user_stack stack,
		     const struct unwind_request *request, size_t copied)
{
	uint64_t pc = request->registers.pc;

	stack.walked = stack.count;
	if (!stack.count) {
		stack.frames = &pc;
		stack.count = 1;
	}
	stack.pending = true;
	if (keep(unwinding, &stack) &&
	    reader_ask(unwinding->reader,
		       &(struct reader_message){ .kind = READ_UNWOUND_STACK,
						 .pid = stack.pid,
						 .instance = stack.instance,
						 .id = stack.id,
						 .payload = request,
						 .size = sizeof(*request) + copied }))
		return;
	stack.pending = false;
	unwinding_add(unwinding, &stack);
}

uint64_t unwinding_add_sleeper(struct unwinding *unwinding, uint64_t instance, uint32_t pid,
			       const struct unwind_registers *registers, uint64_t sleep)
{
	uint64_t id = hash_add(hash_add(hash_pair(instance, sleep), registers->pc), registers->sp);

	if (!unwinding->rules)
		return ID_NONE;
	if (!find(unwinding, id))
		ask_rest(unwinding,
			 (struct user_stack){ .id = id, .instance = instance, .pid = pid },
			 &(struct unwind_request){ .registers = *registers }, 0);
	return id;
}

static int answer_bell(void *context, void *data __attribute__((unused)),
		       size_t size __attribute__((unused)))
{
	struct unwinding *unwinding = context;

	unwinding->has_rung = true;
	return 0;
}

void unwinding_take_copies(struct unwinding *unwinding)
{
	if (!unwinding->bell)
		return;
	ring_buffer__consume(unwinding->bell);
	if (unwinding->has_rung)
		__atomic_exchange_n(&unwinding->tracer->programs->bss->copy_state.has_rung, false,
				    __ATOMIC_SEQ_CST);
	unwinding->has_rung = false;
	for (struct copy_slot *slot = unwinding->copies; slot < unwinding->copies + COPY_SLOTS;
	     slot++) {
		if (shared_load(&slot->state) != COPY_READY)
			continue;
		ask_rest(unwinding,
			 (struct user_stack){ .id = slot->id,
					      .instance = slot->instance,
					      .pid = STACK_PID(slot->header),
					      .at_lock = slot->header & STACK_AT_LOCK,
					      .count = STACK_FRAME_COUNT(slot->header),
					      .frames = slot->frames },
			 &slot->request, slot->size);
		__atomic_store_n(&slot->state, COPY_FREE, __ATOMIC_RELEASE);
	}
}

static void forget_unused(struct unwinding *unwinding)
{
	size_t kept = 0;

	idmap_clear(&unwinding->index);
	array_for_each(stack, &unwinding->stacks) {
		if (stack->pending || stack->used + STACK_LIFETIME >= unwinding->generation) {
			idmap_intern(&unwinding->index, stack->id, kept);
			unwinding->stacks.items[kept++] = *stack;
		} else {
			free((void *)stack->frames);
		}
	}
	unwinding->stacks.count = kept;
}

void unwinding_age(struct unwinding *unwinding)
{
	if (!unwinding->bell)
		return;
	unwinding->tracer->programs->bss->copy_state.counts = (struct copy_counts){ 0 };
	if (++unwinding->generation % (STACK_LIFETIME / 4) == 0)
		forget_unused(unwinding);
}

int unwinding_start(struct unwinding *unwinding)
{
	struct programs *programs = unwinding->tracer->programs;

	if (!programs->rodata->unwinds_users)
		return 0;
	unwinding->rules = tracer_map(unwinding->tracer, programs->maps.learned_rules);
	unwinding->copies = tracer_map(unwinding->tracer, programs->maps.stack_copies);
	if (!unwinding->rules || !unwinding->copies)
		return -errno;
	unwinding->bell = ring_buffer__new(bpf_map__fd(programs->maps.copy_bell), answer_bell,
					   unwinding, NULL);
	if (!unwinding->bell)
		return -errno;
	reader_listen(unwinding->reader, READ_UNWOUND_STACK, receive_rest, unwinding);
	return 0;
}

int unwinding_fd(const struct unwinding *unwinding)
{
	return unwinding->bell ? ring_buffer__epoll_fd(unwinding->bell) : -1;
}

void unwinding_free(struct unwinding *unwinding)
{
	array_for_each(stack, &unwinding->stacks)
		free((void *)stack->frames);
	array_free(&unwinding->stacks);
	idmap_free(&unwinding->index);
	ring_buffer__free(unwinding->bell);
}
