// SPDX-License-Identifier: MIT
#include "model/programs/unwind_code.h"

#include <string.h>

#define X86_CALL 0xe8
#define X86_CALL_BYTES 5
#define X86_INDIRECT 0xff
#define X86_INDIRECT_CALL 2 /* in the middle field of the ModRM byte */
#define X86_ENDBR64 "\xf3\x0f\x1e\xfa"
#define X86_SET_FRAME "\x55\x48\x89\xe5"		     /* push %rbp; mov %rsp,%rbp */
#define X86_SIGRETURN "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05" /* mov $15,%rax; syscall */

#define ARM64_IS_BL(word) (((word)&0xfc000000) == 0x94000000)
#define ARM64_IS_BLR(word) (((word)&0xfefff000) == 0xd63f0000)	/* with or without a signature */
#define ARM64_IS_HINT(word) (((word)&0xfffff01f) == 0xd503201f) /* such as bti and paciasp */
#define ARM64_IS_PUSH_FRAME(word) (((word)&0xffe07fff) == 0xa9a07bfd) /* stp x29,x30,[sp,#-N]! */
#define ARM64_PUSHED_BYTES(word) (8 * (128 - (int)((word) >> 15 & 127)))
#define ARM64_SET_FRAME 0x910003fd	  /* mov x29,sp */
#define ARM64_SIGRETURN_NUMBER 0xd2801168 /* mov x8,#139 */
#define ARM64_SVC 0xd4000001

#define BEGINS_WITH(code, bytes) (!memcmp(code, bytes, sizeof(bytes) - 1))

static uint32_t arm64_word(const uint8_t *code, size_t index)
{
	uint32_t word;

	memcpy(&word, code + index * sizeof(word), sizeof(word));
	return word;
}

/* The length of an indirect call from its opcode on, given the two bytes after that. */
static int x86_indirect_bytes(uint8_t modrm, uint8_t sib)
{
	int mode = modrm >> 6, has_sib = mode != 3 && (modrm & 7) == 4;
	int base = (has_sib ? sib : modrm) & 7;

	if (mode == 2 || (mode == 0 && base == 5))
		return 6 + has_sib;
	return 2 + has_sib + (mode == 1);
}

static bool x86_calls(const uint8_t *end)
{
	for (int bytes = 2; bytes < UNWIND_CALL_BYTES; bytes++) {
		const uint8_t *call = end - bytes;

		if (call[0] == X86_INDIRECT && (call[1] >> 3 & 7) == X86_INDIRECT_CALL &&
		    x86_indirect_bytes(call[1], bytes > 2 ? call[2] : 0) == bytes)
			return true;
	}
	return end[-X86_CALL_BYTES] == X86_CALL;
}

bool unwind_code_calls(enum unwind_machine machine, const uint8_t code[UNWIND_CALL_BYTES])
{
	if (machine == UNWIND_ARM64)
		return ARM64_IS_BL(arm64_word(code, 1)) || ARM64_IS_BLR(arm64_word(code, 1));
	return x86_calls(code + UNWIND_CALL_BYTES);
}

bool unwind_code_ends_signal(enum unwind_machine machine,
			     const uint8_t code[UNWIND_TRAMPOLINE_BYTES])
{
	if (machine == UNWIND_ARM64)
		return arm64_word(code, 0) == ARM64_SIGRETURN_NUMBER &&
		       arm64_word(code, 1) == ARM64_SVC;
	return BEGINS_WITH(code, X86_SIGRETURN);
}

/* How far the CFA is above the frame pointer that @code sets, or 0 if it sets none. */
static int frame_bytes(enum unwind_machine machine, const uint8_t *code)
{
	if (machine == UNWIND_ARM64) {
		size_t first = ARM64_IS_HINT(arm64_word(code, 0));
		uint32_t push = arm64_word(code, first);

		return ARM64_IS_PUSH_FRAME(push) && arm64_word(code, first + 1) == ARM64_SET_FRAME ?
			       ARM64_PUSHED_BYTES(push) :
			       0;
	}
	if (BEGINS_WITH(code, X86_ENDBR64))
		code += strlen(X86_ENDBR64);
	return BEGINS_WITH(code, X86_SET_FRAME) ? 16 : 0;
}

struct unwind_rule unwind_code_prologue(enum unwind_machine machine,
					const uint8_t code[UNWIND_PROLOGUE_BYTES])
{
	int bytes = frame_bytes(machine, code);

	return bytes ? unwind_code_frame_rule(bytes) : (struct unwind_rule){ 0 };
}

struct unwind_rule unwind_code_frame_rule(int bytes)
{
	return (struct unwind_rule){ .kind = UNWIND_FROM_FP,
				     .cfa_offset = bytes,
				     .fp_place = UNWIND_ON_STACK,
				     .fp_offset = -bytes,
				     .return_place = UNWIND_ON_STACK,
				     .return_offset = 8 - bytes };
}
