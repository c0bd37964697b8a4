// SPDX-License-Identifier: MIT
#include "bpf/names/stacks.h"

#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#include "bpf/core/source.h"
#include "model/symbols/sleeps.h"

void stack_names_configure(struct stack_names *names)
{
	tracer_want(names->tracer, names->tracer->programs->progs.on_module_load);
	tracer_want(names->tracer, names->tracer->programs->progs.on_module_free);
	/* Under lockdown, libbpf turns reads of user memory too into a call that is forbidden. */
	unwinding_configure(names->tracer, names->users.reader && names->tracer->can_read);
}

static void name_user_stack(void *context, const struct user_stack *stack)
{
	struct stack_names *names = context;
	int err = stack_names_add_user(names, stack);

	names->users.err = names->users.err ?: err;
}

int stack_names_start(struct stack_names *names, struct machine *machine)
{
	if (TRACER_ATTACH(names->tracer, on_module_load) &&
	    TRACER_ATTACH(names->tracer, on_module_free))
		machine_feature(machine, "modules", SUPPORT_FULL,
				"Modules that are loaded later get their names.");
	else if (access("/proc/modules", F_OK))
		machine_feature(machine, "modules", SUPPORT_FULL, "The kernel takes no modules.");
	else
		machine_feature(
			machine, "modules", SUPPORT_LIMITED,
			"Modules that are loaded later have no names until locktop is restarted.");
	if (names->tracer->programs->rodata->user_stacks && !names->tracer->can_read)
		machine_feature(machine, "user stacks", SUPPORT_MISSING,
				"User stacks are not taken under lockdown.");
	names->unwinding = (struct unwinding){ .tracer = names->tracer,
					       .reader = names->users.reader,
					       .listener = name_user_stack,
					       .context = names };
	return unwinding_start(&names->unwinding);
}

void stack_names_free(struct stack_names *names)
{
	unwinding_free(&names->unwinding);
	user_stack_names_free(&names->users);
	name_table_free(&names->known);
}

/* This frees the text of @stack. */
static int store(struct stack_names *names, struct name stack)
{
	int err = stack.text ? name_table_set(&names->known, &stack) : -ENOMEM;

	free(stack.text);
	return err;
}

static int store_kernel_stack(struct stack_names *names, uint64_t id, const uint64_t *frames,
			      size_t count, enum frames_source source)
{
	const struct symbols *symbols = names->tracer->symbols;
	struct name stack = { .id = id, .kind = NAME_STACK };

	stack.text = frames_describe(symbols, frames, count, source, names->depth);
	if (source == FRAMES_OF_SLEEPER)
		stack.sleep_type = sleeps_type(symbols, frames, count);
	return store(names, stack);
}

/* Called after the head of a ring is read, so that the symbols cover every module in its stacks. */
static void follow_modules(struct stack_names *names)
{
	uint64_t changes = shared_load(&names->tracer->programs->bss->module_changes);

	if (changes != names->module_changes && !symbols_reload(names->tracer->symbols))
		names->module_changes = changes;
}

static int add_sent_stack(struct stack_names *names, const struct source *source, uint64_t id,
			  uint64_t header, const uint64_t *frames, size_t count)
{
	if (!(header & STACK_USER))
		return store_kernel_stack(names, id, frames, count, source->frames);
	if (count > STACK_USER_PREFIX)
		unwinding_add(&names->unwinding,
			      &(struct user_stack){ .id = id,
						    .instance = frames[0],
						    .pid = STACK_PID(header),
						    .count = (uint32_t)count - STACK_USER_PREFIX,
						    .frames = frames + STACK_USER_PREFIX,
						    .whole = header & STACK_WHOLE,
						    .at_lock = header & STACK_AT_LOCK });
	return 0;
}

static int read_ring(struct stack_names *names, const struct source *source,
		     struct stack_ring *ring)
{
	uint64_t head = shared_load(&ring->head), tail = ring->tail, frames[STACK_FRAMES_MAX];
	int err = 0;

	follow_modules(names);
	while (!err && tail < head) {
		uint64_t id = ring->words[tail++ % STACK_RING_WORDS],
			 header = ring->words[tail++ % STACK_RING_WORDS];
		size_t count = 0;

		while (count < STACK_FRAME_COUNT(header) && count < STACK_FRAMES_MAX)
			frames[count++] = ring->words[tail++ % STACK_RING_WORDS];
		err = add_sent_stack(names, source, id, header, frames, count);
	}
	__atomic_store_n(&ring->tail, tail, __ATOMIC_RELEASE);
	return err;
}

int stack_names_read(struct stack_names *names, struct wait_maps *maps)
{
	int err = 0;

	if (++names->known.epoch % STACK_LIFETIME == 0)
		name_table_sweep(&names->known, names->known.epoch - STACK_LIFETIME);
	unwinding_age(&names->unwinding);
	for (unsigned int hook = 0; !err && hook < maps->sizes.hooks; hook++)
		err = read_ring(names, sources[hook / maps->sizes.buckets.cpus],
				&maps->hooks[hook].stacks);
	return err;
}

uint64_t stack_names_add(struct stack_names *names, const uint64_t *frames, size_t count,
			 enum frames_source source)
{
	uint64_t id = hash_add(hash_text((const char *)frames, count * sizeof(*frames)), source);

	if (!count)
		return ID_NONE;
	if (!stack_names_use(names, id) && store_kernel_stack(names, id, frames, count, source))
		return ID_NONE;
	return id;
}

int stack_names_add_user(struct stack_names *names, const struct user_stack *stack)
{
	struct frame_names_request request = { .count = MIN(stack->count, USER_FRAMES_MAX),
					       .depth = (uint16_t)names->depth,
					       .is_whole = stack->whole,
					       .at_lock = stack->at_lock };

	memcpy(request.frames, stack->frames, request.count * sizeof(*stack->frames));
	return user_stack_names_add(&names->users, stack, &request);
}

const struct name *stack_names_use(struct stack_names *names, uint64_t id)
{
	name_table_touch(&names->known, NAME_STACK, id);
	return name_table_find(&names->known, NAME_STACK, id);
}

void stack_names_classify(struct stack_names *names, struct wait_key *key)
{
	const struct name *stack;

	if (wait_key_class(key) != CLASS_BLOCKED || key->stack == ID_OTHER)
		return;
	stack = stack_names_use(names, key->stack);
	if (!stack) {
		/* A stack that a hook has only just sent is read in the next drain. */
		key->stack = key->lock = ID_NONE;
		key->flags |= WAIT_ESTIMATED;
		return;
	}
	key->flags &= (uint8_t)~WAIT_ESTIMATED;
	if (stack->sleep_type != TYPE_SLEEP)
		key->type = (uint8_t)stack->sleep_type;
	if (!sleeps_have_object(key->type))
		wait_key_set(key, PART_LOCK, ID_NONE, false);
}
