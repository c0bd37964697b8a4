// SPDX-License-Identifier: MIT
/* Steps between frames on both architectures, and the unwinding of made-up stacks of real code. */
#include <sys/mman.h>
#include <unistd.h>

#include "model/programs/address_space.h"
#include "model/programs/unwind.h"
#include "model/programs/unwind_code.h"
#include "tests/unit/fixture.h"

#ifdef __aarch64__
#define MACHINE UNWIND_ARM64
#else
#define MACHINE UNWIND_X86_64
#endif

#define START 0x10000
#define WORDS 80
#define AT(index) (START + (index) * sizeof(uint64_t))

static uint64_t read_words(void *words, uint64_t address)
{
	uint64_t index = (address - START) / sizeof(uint64_t);

	return index < WORDS ? ((uint64_t *)words)[index] : 0;
}

static void arm64_returns_through_the_link_register_only_from_the_first_frame(void **state)
{
	const struct unwind_rule leaf = { .kind = UNWIND_FROM_SP,
					  .fp_place = UNWIND_IN_REGISTER,
					  .return_place = UNWIND_IN_REGISTER };
	struct unwind_registers registers = { .pc = 0x400100,
					      .sp = AT(0),
					      .fp = AT(4),
					      .link = 0x005a000000400200,
					      .code_mask = (1ULL << 48) - 1,
					      .machine = UNWIND_ARM64 };
	uint64_t words[WORDS] = { 0 };

	(void)state;
	assert_true(unwind_step(&registers, &leaf, read_words, words));
	assert_int_equal(registers.pc, 0x400200);
	assert_int_equal(registers.sp, AT(0));
	assert_int_equal(registers.fp, AT(4));
	assert_false(unwind_step(&registers, &leaf, read_words, words));
}

static void a_frame_pointer_must_lead_up_the_stack(void **state)
{
	const struct unwind_rule rule = unwind_code_frame_rule(16);
	const struct {
		uint64_t fp;
		bool steps;
	} examples[] = { { AT(10), true }, { AT(2), false }, { AT(10) + 1, false }, { 0, false } };
	uint64_t words[WORDS] = { [3] = 0x400200, [11] = 0x400200 };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		struct unwind_registers registers = { .sp = AT(4),
						      .fp = examples[i].fp,
						      .code_mask = UINT64_MAX,
						      .is_return = true };

		assert_int_equal(unwind_step(&registers, &rule, read_words, words),
				 examples[i].steps);
	}
}

static void calls_are_told_from_other_code(void **state)
{
	static const struct {
		enum unwind_machine machine;
		uint8_t code[UNWIND_CALL_BYTES + 1];
		bool calls;
	} examples[] = {
		{ UNWIND_X86_64, "\x90\x90\x90\xe8\x01\x02\x03\x04", true },
		{ UNWIND_X86_64, "\x90\x90\x90\x90\x90\x41\xff\xd4", true },  /* *%r12 */
		{ UNWIND_X86_64, "\x90\x90\x90\x90\x90\xff\x50\x10", true },  /* *16(%rax) */
		{ UNWIND_X86_64, "\x90\x90\x90\x90\xff\x54\x24\x08", true },  /* *8(%rsp) */
		{ UNWIND_X86_64, "\x90\x90\xff\x15\x01\x02\x03\x04", true },  /* *N(%rip) */
		{ UNWIND_X86_64, "\x90\xff\x14\xc5\x01\x02\x03\x04", true },  /* *N(,%rax,8) */
		{ UNWIND_X86_64, "\x90\x90\x90\x90\x90\x90\xff\xe0", false }, /* jmp *%rax */
		{ UNWIND_X86_64, "\x90\x90\x90\x90\x90\xff\xd0\x90", false },
		{ UNWIND_ARM64, "\0\0\0\0\xf0\xff\xff\x97", true },  /* bl */
		{ UNWIND_ARM64, "\0\0\0\0\x60\x00\x3f\xd6", true },  /* blr x3 */
		{ UNWIND_ARM64, "\0\0\0\0\x64\x08\x3f\xd7", true },  /* blraa x3, x4 */
		{ UNWIND_ARM64, "\0\0\0\0\x60\x00\x1f\xd6", false }, /* br x3 */
		{ UNWIND_ARM64, "\0\0\0\0\xf0\xff\xff\x17", false }, /* b */
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(examples); i++)
		assert_int_equal(unwind_code_calls(examples[i].machine, examples[i].code),
				 examples[i].calls);
}

static void only_a_prologue_that_sets_a_frame_pointer_gives_a_rule(void **state)
{
	static const struct {
		enum unwind_machine machine;
		uint8_t code[UNWIND_PROLOGUE_BYTES + 1];
		int bytes;
	} examples[] = {
		{ UNWIND_X86_64, "\xf3\x0f\x1e\xfa\x55\x48\x89\xe5", 16 },
		{ UNWIND_X86_64, "\x55\x48\x89\xfd", 0 }, /* push %rbp; mov %rdi,%rbp */
		/* paciasp; stp x29,x30,[sp,#-48]!; mov x29,sp */
		{ UNWIND_ARM64, "\x3f\x23\x03\xd5\xfd\x7b\xbd\xa9\xfd\x03\x00\x91", 48 },
		{ UNWIND_ARM64, "\xfd\x7b\xbd\xa9\xf3\x03\x00\xaa", 0 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		struct unwind_rule rule =
			unwind_code_prologue(examples[i].machine, examples[i].code);

		assert_int_equal(rule.kind, examples[i].bytes ? UNWIND_FROM_FP : UNWIND_UNKNOWN);
		assert_int_equal(rule.cfa_offset, examples[i].bytes);
	}
}

/* Unwinds a first frame in JIT code that returns to @address, and gives the number of frames. */
static uint32_t frames_with_return_to(uint64_t address, struct unwound_stack *stack)
{
	void *jit = mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct unwind_registers registers = { (uintptr_t)jit + 100, AT(0), AT(0),
					      .code_mask = UINT64_MAX, .machine = MACHINE };
	uint64_t words[] = { 0, address }, frames[UNWIND_FRAMES_MAX];
	struct address_space *space;

	assert_int_equal(address_space_open(&space, (uint32_t)getpid()), 0);
	unwind_copy(space, &registers, &(struct stack_copy){ START, words, sizeof(words) }, stack);
	address_space_close(space);
	munmap(jit, 4096);
	return unwound_addresses(stack, frames, UNWIND_FRAMES_MAX);
}

static __attribute__((noinline)) uint64_t return_address(void)
{
	return (uintptr_t)__builtin_return_address(0);
}

static void a_stack_ends_before_a_word_to_which_no_call_returns(void **state)
{
	const uint64_t others[] = { 0x252d6e727568632f, (uintptr_t)&state,
				    (uintptr_t)return_address + 1 };
	static struct unwound_stack stack;

	assert_int_equal(frames_with_return_to(return_address(), &stack), 2);
	assert_int_equal(stack.frames[0].site.rule.kind, UNWIND_FROM_FP);
	assert_false(stack.whole);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		assert_int_equal(frames_with_return_to(others[i], &stack), 1);
		assert_int_equal(stack.count, 1);
		assert_int_equal(stack.frames[0].site.rule.kind, UNWIND_UNKNOWN);
	}
}

static void a_32_bit_task_has_only_its_pc(void **state)
{
	struct unwind_registers registers = { 0x8048100, AT(0), AT(0), .code_mask = UINT64_MAX };
	uint64_t words[] = { 0, return_address() }, frames[2];
	static struct unwound_stack stack;

	(void)state;
	unwind_copy(NULL, &registers, &(struct stack_copy){ START, words, sizeof(words) }, &stack);
	assert_int_equal(unwound_addresses(&stack, frames, 2), 1);
	assert_int_equal(frames[0], 0x8048100);
	assert_false(stack.whole);
}

RUN_TESTS(cmocka_unit_test(arm64_returns_through_the_link_register_only_from_the_first_frame),
	  cmocka_unit_test(a_frame_pointer_must_lead_up_the_stack),
	  cmocka_unit_test(calls_are_told_from_other_code),
	  cmocka_unit_test(only_a_prologue_that_sets_a_frame_pointer_gives_a_rule),
	  cmocka_unit_test(a_stack_ends_before_a_word_to_which_no_call_returns),
	  cmocka_unit_test(a_32_bit_task_has_only_its_pc))
