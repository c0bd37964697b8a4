// SPDX-License-Identifier: MIT
/* What is recognized in the code before a call, on both architectures. */
#include "model/programs/machine_code.h"

#include <elf.h>

#include "tests/unit/fixture.h"

static struct machine_code code_of(unsigned int machine, const void *bytes, size_t size)
{
	struct machine_code code = { .machine = machine, .size = size };

	memcpy(code.bytes, bytes, size);
	return code;
}

#define X86(text)                                          \
	(struct machine_code[])                            \
	{                                                  \
		code_of(EM_X86_64, text, sizeof(text) - 1) \
	}
#define ARM64(...)                                               \
	(struct machine_code[])                                  \
	{                                                        \
		code_of(EM_AARCH64, (uint32_t[]){ __VA_ARGS__ }, \
			sizeof((uint32_t[]){ __VA_ARGS__ }))     \
	}

#define MOV_2_EDX "\xba\x02\x00\x00\x00"
#define MOV_2_R10D "\x41" MOV_2_EDX
#define MOV_1_EDX "\xba\x01\x00\x00\x00"
#define MOV_128_ESI "\xbe\x80\x00\x00\x00"
#define XCHG_EAX "\x87\x07"
#define LOCK_CMPXCHG "\xf0\x0f\xb1\x17"
#define LOCK_CMPXCHG_R12 "\xf0\x45\x0f\xb1\x2c\x24"
#define LOCK_CMPXCHG_R13 "\xf0\x41\x0f\xb1\x7d\x00"
#define JE "\x74\x50"
#define JNE "\x75\xd0"
#define LONG_JNE "\x0f\x85\x00\xff\xff\xff"
#define TEST_EAX "\x85\xc0"
#define TEST_EDX "\x85\xd2"
#define SYSCALL "\x0f\x05"

#define MOV_X2_2 0xd2800042
#define MOV_W1_3 0x52800061
#define MOV_W2_W21 0x2a1503e2
#define MOV_X5_X6 0xaa0603e5
#define MOV_X6_X7 0xaa0703e6
#define CBZ_W0 0x34000200
#define B_NE 0x54fffd61 /* its condition lies where another instruction names register 1 */
#define BL 0x94000000
#define SVC 0xd4000001

static void constants_are_found_in_their_own_registers(void **state UNUSED)
{
	assert_true(machine_code_passes(X86(MOV_2_EDX MOV_128_ESI SYSCALL), 2, 2));
	assert_true(machine_code_passes(X86(MOV_2_EDX MOV_128_ESI SYSCALL), 1, 128));
	assert_false(machine_code_passes(X86(MOV_2_EDX MOV_128_ESI SYSCALL), 1, 2));
	assert_false(machine_code_passes(X86(MOV_2_R10D SYSCALL), 2, 2));
	assert_true(machine_code_passes(ARM64(MOV_X2_2, MOV_W1_3, SVC), 2, 2));
	assert_true(machine_code_passes(ARM64(MOV_W1_3, B_NE, BL), 1, 3));
	assert_false(machine_code_passes(ARM64(MOV_X2_2, MOV_W1_3, SVC), 1, 2));
}

static void a_constant_that_is_replaced_or_used_up_does_not_count(void **state UNUSED)
{
	assert_false(machine_code_passes(X86(MOV_2_EDX MOV_1_EDX SYSCALL), 2, 2));
	assert_false(machine_code_passes(X86(MOV_2_EDX SYSCALL MOV_128_ESI SYSCALL), 2, 2));
	assert_false(machine_code_passes(ARM64(MOV_X2_2, MOV_W2_W21, SVC), 2, 2));
	assert_false(machine_code_passes(ARM64(MOV_X2_2, BL, SVC), 2, 2));
}

static void a_swap_needs_a_test_of_what_it_found(void **state UNUSED)
{
	assert_true(machine_code_swaps(X86(XCHG_EAX TEST_EAX SYSCALL)));
	assert_false(machine_code_swaps(X86(XCHG_EAX TEST_EDX SYSCALL)));
	assert_true(machine_code_swaps(ARM64(BL, CBZ_W0, MOV_X2_2, SVC)));
	assert_false(machine_code_swaps(ARM64(CBZ_W0, BL, B_NE, MOV_W1_3, BL)));
}

static void a_compare_and_swap_is_told_from_a_swap(void **state UNUSED)
{
	assert_true(machine_code_compares_and_swaps(X86(LOCK_CMPXCHG JNE SYSCALL)));
	assert_true(machine_code_compares_and_swaps(X86(LOCK_CMPXCHG_R12 JNE SYSCALL)));
	assert_true(machine_code_compares_and_swaps(X86(LOCK_CMPXCHG_R13 LONG_JNE SYSCALL)));
	assert_false(machine_code_compares_and_swaps(X86(XCHG_EAX TEST_EAX SYSCALL)));
	assert_true(machine_code_compares_and_swaps(ARM64(BL, B_NE, MOV_W1_3, BL)));
	assert_false(machine_code_compares_and_swaps(ARM64(B_NE, BL, CBZ_W0, MOV_W1_3, BL)));
}

/* In Debian's glibc 2.43, that try comes just before the wait of a timed mutex. */
static void the_first_try_of_a_mutex_is_not_taken_for_a_rwlock(void **state UNUSED)
{
	assert_false(machine_code_compares_and_swaps(X86(LOCK_CMPXCHG JE MOV_2_EDX SYSCALL)));
}

static void the_syscall_function_is_known_by_its_moves(void **state UNUSED)
{
	assert_true(
		machine_code_is_syscall_function(X86("\x4d\x89\xc8\x4c\x8b\x4c\x24\x08" SYSCALL)));
	assert_false(machine_code_is_syscall_function(X86(MOV_2_EDX MOV_128_ESI SYSCALL)));
	assert_true(machine_code_is_syscall_function(ARM64(MOV_X5_X6, MOV_X6_X7, SVC)));
	assert_false(machine_code_is_syscall_function(ARM64(MOV_X6_X7, SVC)));
}

static void nothing_is_found_in_the_code_of_another_machine(void **state UNUSED)
{
	struct machine_code *code = X86(XCHG_EAX TEST_EAX MOV_2_EDX SYSCALL);

	code->machine = EM_RISCV;
	assert_false(machine_code_passes(code, 2, 2));
	assert_false(machine_code_swaps(code));
}

RUN_TESTS(cmocka_unit_test(constants_are_found_in_their_own_registers),
	  cmocka_unit_test(a_constant_that_is_replaced_or_used_up_does_not_count),
	  cmocka_unit_test(a_swap_needs_a_test_of_what_it_found),
	  cmocka_unit_test(a_compare_and_swap_is_told_from_a_swap),
	  cmocka_unit_test(the_first_try_of_a_mutex_is_not_taken_for_a_rwlock),
	  cmocka_unit_test(the_syscall_function_is_known_by_its_moves),
	  cmocka_unit_test(nothing_is_found_in_the_code_of_another_machine))
