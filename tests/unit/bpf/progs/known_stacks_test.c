// SPDX-License-Identifier: MIT
/* A known stack must be recognized when it comes again, and no other may pass for it. */
#include "tests/unit/fixture.h"

/* This stands in for bpf/progs/kernel/common.h. */
#define LOCKTOP_BPF_PROGS_KERNEL_COMMON_H
#define barrier_var(variable)
#undef __noinline
#define __noinline

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#include "bpf/progs/core/known_stacks.bpf.c" /* NOLINT(bugprone-suspicious-include) */

#define CODE UINT64_C(0xffffffff81000000)
#define ENTRY (CODE + 1)
#define FRAME_WORDS 5UL

static struct hook_state hook;
static unsigned int unwinds;

/* Puts the hook on a stack with a frame for each letter of @path, and a @gap of words above them.
 */
static void call(const char *path, size_t gap)
{
	struct stack_memory *memory = &hook.known.memory;
	size_t depth = strlen(path);

	*memory =
		(struct stack_memory){ .size = depth * FRAME_WORDS + gap + 1, .outermost = ENTRY };
	for (size_t i = 0; i < depth; i++)
		memory->words[(i + 1) * FRAME_WORDS - 1] = CODE + (uint8_t)path[i];
	if (memory->size <= STACK_MEMORY_WORDS)
		memory->words[memory->size - 1] = ENTRY;
}

static uint64_t id_of(const char *path)
{
	return hash_text(path, strlen(path));
}

/* Does what own_stack_take() does, with an unwinder that finds @path. Returns whether that ran. */
static bool needs_unwinding(const char *path)
{
	uint64_t id = known_stacks_find(&hook);
	uint32_t count = 0;

	if (id != ID_NONE) {
		assert_int_equal(id, id_of(path));
		return false;
	}
	hook.stacks.frames[count++] = CODE + 2;
	hook.stacks.frames[count++] = CODE + 3;
	for (const char *letter = path; *letter; letter++)
		hook.stacks.frames[count++] = CODE + (uint8_t)*letter;
	hook.stacks.frames[count++] = hook.known.memory.outermost;
	known_stacks_learn(&hook, id_of(path), count);
	unwinds++;
	return true;
}

static bool call_unwinds(const char *path, size_t gap)
{
	call(path, gap);
	return needs_unwinding(path);
}

static int forget(void **state __attribute__((unused)))
{
	memset(&hook, 0, sizeof(hook));
	unwinds = 0;
	return 0;
}

static void a_stack_is_unwound_once_whatever_the_gap(void **state __attribute__((unused)))
{
	assert_true(call_unwinds("abcd", 0));
	/* This drops the place that the outermost address had at first. */
	assert_true(call_unwinds("abcd", 7));
	for (size_t gap = 0; gap < 400; gap++)
		assert_false(call_unwinds("abcd", gap));
}

static void a_change_in_any_frame_makes_another_stack(void **state __attribute__((unused)))
{
	static const char *const others[] = { "xbcd", "axcd", "abxd", "abcx", "abc", "abcde" };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		forget(NULL);
		call_unwinds("abcd", 0);
		assert_true(call_unwinds(others[i], 0));
		assert_false(call_unwinds("abcd", 0));
		assert_false(call_unwinds(others[i], 0));
	}
	call("abcde", 0);
	hook.known.memory.outermost++;
	assert_int_equal(known_stacks_find(&hook), ID_NONE);
}

static void a_stale_copy_cannot_stand_in_for_a_frame(void **state __attribute__((unused)))
{
	/* The copy lies before the real address, and then behind it. */
	for (size_t place = 2 * FRAME_WORDS + 1; place < 4 * FRAME_WORDS; place += FRAME_WORDS) {
		forget(NULL);
		call("abcd", 0);
		hook.known.memory.words[place] = CODE + 'c';
		assert_true(needs_unwinding("abcd"));
		call("abxd", 0);
		hook.known.memory.words[place] = CODE + 'c';
		assert_true(needs_unwinding("abxd"));

		assert_true(call_unwinds("abcd", 0));
		hook.known.memory.words[place] = CODE + 'c';
		assert_false(needs_unwinding("abcd"));
	}
}

static void a_stack_with_a_frame_out_of_sight_is_not_learned(void **state __attribute__((unused)))
{
	for (int i = 0; i < 3; i++) {
		call("abTd", 0);
		assert_true(needs_unwinding("abcd"));
		assert_true(call_unwinds("efgh", STACK_MEMORY_WORDS));
	}
}

static void a_stack_with_too_many_places_is_not_learned(void **state __attribute__((unused)))
{
	for (int i = 0; i < 3; i++) {
		call("abcd", 200);
		for (int place = 20; place < 220; place++)
			hook.known.memory.words[place] = CODE + 'b';
		assert_true(needs_unwinding("abcd"));
	}
}

static void a_stack_is_unwound_when_it_is_due_to_be_sent(void **state __attribute__((unused)))
{
	for (; hook.generation <= UINT64_C(3) * STACK_RESEND; hook.generation++)
		call_unwinds("abcd", 0);
	assert_int_equal(unwinds, 4);
}

RUN_TESTS(cmocka_unit_test_setup(a_stack_is_unwound_once_whatever_the_gap, forget),
	  cmocka_unit_test_setup(a_stale_copy_cannot_stand_in_for_a_frame, forget),
	  cmocka_unit_test_setup(a_stack_with_a_frame_out_of_sight_is_not_learned, forget),
	  cmocka_unit_test_setup(a_stack_with_too_many_places_is_not_learned, forget),
	  cmocka_unit_test_setup(a_change_in_any_frame_makes_another_stack, forget),
	  cmocka_unit_test_setup(a_stack_is_unwound_when_it_is_due_to_be_sent, forget))
