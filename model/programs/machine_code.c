// SPDX-License-Identifier: MIT
#include "model/programs/machine_code.h"

#include <elf.h>
#include <string.h>

#define ARGUMENTS 4

#define X86_SYSCALL "\x0f\x05"
#define X86_MOVE_CONSTANT 0xb8 /* plus the number of the register */
#define X86_MOVE_BYTES 5
#define X86_REX_B 0x41 /* makes that number mean r8 to r15 */
#define X86_EXCHANGE 0x87
#define X86_TEST 0x85
#define X86_COMPARE_EXCHANGE "\x0f\xb1"
#define X86_JUMP_IF_UNEQUAL 0x75
#define X86_LONG_JUMP_IF_UNEQUAL "\x0f\x85"

#define ARM64_BYTES 4
#define ARM64_SVC 0xd4000001

/* Masks, and the bits under them, of a cbz or cbnz on 32 bits and of a b.ne. */
#define ARM64_BRANCH_ON_ZERO 0xfe000000, 0x34000000
#define ARM64_BRANCH_IF_UNEQUAL 0xff00001f, 0x54000001

static bool x86_is_syscall(const struct machine_code *code, size_t at)
{
	return at + 2 <= code->size && !memcmp(code->bytes + at, X86_SYSCALL, 2);
}

/*
 * x86 cannot be decoded backwards, so this looks at every byte for the nearest move of a 16-bit
 * constant to the register. What precedes another system call belongs to that one.
 */
static bool x86_passes(const struct machine_code *code, unsigned int index, uint16_t value)
{
	static const uint8_t registers[ARGUMENTS] = { 7, 6, 2, 1 }; /* edi, esi, edx, ecx */

	for (size_t back = 3; back <= code->size && !x86_is_syscall(code, code->size - back);
	     back++) {
		const uint8_t *move = code->bytes + code->size - back;

		if (back >= X86_MOVE_BYTES + 2 && move[0] == X86_MOVE_CONSTANT + registers[index] &&
		    (back == code->size || move[-1] != X86_REX_B) && !move[3] && !move[4])
			return (move[1] | move[2] << 8) == value;
	}
	return false;
}

/* Skips the operands %reg,(%base), perhaps with a one-byte offset: 3 bytes at most. */
static const uint8_t *x86_after_operands(const uint8_t *operands)
{
	return operands + 1 + (*operands >> 6 == 1) + ((*operands & 7) == 4);
}

/* xchg %reg,(%base), and then test %reg,%reg. */
static bool x86_swaps(const struct machine_code *code)
{
	for (size_t at = 0; at + 6 <= code->size; at++) {
		const uint8_t *swap = code->bytes + at, *test = x86_after_operands(swap + 1);
		unsigned int old = swap[1] >> 3 & 7;

		if (swap[0] == X86_EXCHANGE && test[0] == X86_TEST && test[1] == (0xc0 | old * 9))
			return true;
	}
	return false;
}

/* cmpxchg %reg,(%base), and then jne. */
static bool x86_compares_and_swaps(const struct machine_code *code)
{
	for (size_t at = 0; at + 7 <= code->size; at++) {
		const uint8_t *swap = code->bytes + at, *jump = x86_after_operands(swap + 2);

		if (!memcmp(swap, X86_COMPARE_EXCHANGE, 2) &&
		    (*jump == X86_JUMP_IF_UNEQUAL || !memcmp(jump, X86_LONG_JUMP_IF_UNEQUAL, 2)))
			return true;
	}
	return false;
}

/* The instruction @back places before the call, or 0, which is none. */
static uint32_t arm64_before(const struct machine_code *code, size_t back)
{
	size_t distance = (back + 1) * ARM64_BYTES;
	uint32_t instruction = 0;

	if (distance <= code->size)
		memcpy(&instruction, code->bytes + code->size - distance, ARM64_BYTES);
	return instruction;
}

/* A call, a system call, a return or a jump that is always taken. */
static bool arm64_leaves(uint32_t instruction)
{
	return (instruction & 0x7c000000) == 0x14000000 || instruction >> 25 == 0x6b ||
	       instruction == ARM64_SVC;
}

/* Stores count too, which errs on the side of finding nothing. Branches name no register there. */
static bool arm64_may_write(uint32_t instruction, unsigned int number)
{
	return (instruction & 31) == number && (instruction & 0x1c000000) != 0x14000000;
}

static bool arm64_passes(const struct machine_code *code, unsigned int index, uint16_t value)
{
	uint32_t move = 0x52800000 | (uint32_t)value << 5 | index, instruction;

	for (size_t back = 1; (instruction = arm64_before(code, back)); back++)
		if (arm64_leaves(instruction) || arm64_may_write(instruction, index))
			return (instruction & 0x7fffffff) == move;
	return false;
}

/* A swap may be a call or a loop, so it is known by the branch that follows it. */
static bool arm64_branches(const struct machine_code *code, uint32_t mask, uint32_t bits)
{
	uint32_t instruction;

	for (size_t back = 1; (instruction = arm64_before(code, back)); back++) {
		if ((instruction & mask) == bits)
			return true;
		if (arm64_leaves(instruction))
			break;
	}
	return false;
}

bool machine_code_passes(const struct machine_code *code, unsigned int index, uint16_t value)
{
	if (code->machine == EM_X86_64)
		return x86_passes(code, index, value);
	return code->machine == EM_AARCH64 && arm64_passes(code, index, value);
}

bool machine_code_swaps(const struct machine_code *code)
{
	if (code->machine == EM_X86_64)
		return x86_swaps(code);
	return code->machine == EM_AARCH64 && arm64_branches(code, ARM64_BRANCH_ON_ZERO);
}

bool machine_code_compares_and_swaps(const struct machine_code *code)
{
	if (code->machine == EM_X86_64)
		return x86_compares_and_swaps(code);
	return code->machine == EM_AARCH64 && arm64_branches(code, ARM64_BRANCH_IF_UNEQUAL);
}

bool machine_code_is_syscall_function(const struct machine_code *code)
{
	/* mov %r9,%r8; mov 8(%rsp),%r9 */
	static const char x86_end[] = "\x4d\x89\xc8\x4c\x8b\x4c\x24\x08" X86_SYSCALL;
	size_t length = sizeof(x86_end) - 1;

	if (code->machine == EM_X86_64)
		return code->size >= length &&
		       !memcmp(code->bytes + code->size - length, x86_end, length);
	/* mov x5,x6; mov x6,x7 */
	return code->machine == EM_AARCH64 && arm64_before(code, 2) == 0xaa0603e5 &&
	       arm64_before(code, 1) == 0xaa0703e6 && arm64_before(code, 0) == ARM64_SVC;
}
