// SPDX-License-Identifier: MIT
#include "model/programs/call_frames.h"

#include <dwarf.h>

#include "model/base/array.h"

/* DWARF's numbers for a machine's registers. */
struct registers {
	unsigned int machine;
	int sp, fp, return_address;
	bool has_link_register;
};

static const struct registers machines[] = {
	{ .machine = EM_X86_64, .sp = 7, .fp = 6, .return_address = 16 },
	{ .machine = EM_AARCH64,
	  .sp = 31,
	  .fp = 29,
	  .return_address = 30,
	  .has_link_register = true },
};

/* What libdw says about the caller's value of a register. */
struct saved_register {
	enum {
		SAVED_ELSEWHERE,
		SAVED_UNDEFINED,
		SAVED_UNCHANGED,
		SAVED_NEAR_CFA,
		SAVED_IS_CFA,
	} how;
	int32_t offset;
};

static bool read_offset(Dwarf_Word word, int32_t *offset)
{
	*offset = (int32_t)word;
	return *offset == (int64_t)word;
}

static struct saved_register find_register(Dwarf_Frame *frame, int number)
{
	struct saved_register saved = { SAVED_ELSEWHERE, 0 };
	Dwarf_Op room[3], *steps;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &steps, &count))
		return saved;
	if (!count)
		saved.how = steps ? SAVED_UNDEFINED : SAVED_UNCHANGED;
	else if (count > 2 || steps[0].atom != DW_OP_call_frame_cfa)
		saved.how = SAVED_ELSEWHERE;
	else if (count == 1 || (steps[1].atom == DW_OP_plus_uconst &&
				read_offset(steps[1].number, &saved.offset)))
		saved.how = SAVED_NEAR_CFA;
	else if (steps[1].atom == DW_OP_stack_value)
		saved.how = SAVED_IS_CFA;
	return saved;
}

static uint8_t place_of(struct saved_register saved)
{
	return saved.how == SAVED_NEAR_CFA  ? UNWIND_ON_STACK :
	       saved.how == SAVED_UNCHANGED ? UNWIND_IN_REGISTER :
					      UNWIND_LOST;
}

/* The CFA is an expression in PLT entries, and in functions that realign the stack. */
static uint8_t find_cfa(Dwarf_Frame *frame, const struct registers *registers, int32_t *offset)
{
	Dwarf_Op *steps;
	size_t count;

	if (dwarf_frame_cfa(frame, &steps, &count) || count != 1 || steps->atom != DW_OP_bregx ||
	    !read_offset(steps->number2, offset))
		return UNWIND_UNKNOWN;
	return steps->number == (Dwarf_Word)registers->sp ? UNWIND_FROM_SP :
	       steps->number == (Dwarf_Word)registers->fp ? UNWIND_FROM_FP :
							    UNWIND_UNKNOWN;
}

static struct unwind_rule rule_of(Dwarf_Frame *frame, const struct registers *registers)
{
	const struct unwind_rule unknown = { .kind = UNWIND_UNKNOWN };
	struct saved_register caller, fp, sp;
	struct unwind_rule rule = unknown;
	bool is_signal = false;

	if (dwarf_frame_info(frame, NULL, NULL, &is_signal) != registers->return_address)
		return unknown;
	if (is_signal)
		return (struct unwind_rule){ .kind = UNWIND_SIGNAL };
	caller = find_register(frame, registers->return_address);
	if (caller.how == SAVED_UNDEFINED)
		return (struct unwind_rule){ .kind = UNWIND_OUTERMOST };
	if (caller.how != SAVED_NEAR_CFA &&
	    !(caller.how == SAVED_UNCHANGED && registers->has_link_register))
		return unknown;

	/* Code such as longjmp() gives the caller another stack pointer than the CFA. */
	sp = find_register(frame, registers->sp);
	if (sp.how == SAVED_ELSEWHERE || sp.how == SAVED_NEAR_CFA)
		return unknown;

	rule.kind = find_cfa(frame, registers, &rule.cfa_offset);
	if (rule.kind == UNWIND_UNKNOWN)
		return unknown;
	fp = find_register(frame, registers->fp);
	rule.fp_place = place_of(fp);
	rule.fp_offset = fp.offset;
	rule.return_place = place_of(caller);
	rule.return_offset = caller.offset;
	return rule;
}

bool call_frames_find_rule(Dwarf_CFI *table, unsigned int machine, uint64_t address,
			   struct unwind_rule *rule)
{
	Dwarf_Frame *frame;

	for (size_t i = 0; table && i < ARRAY_SIZE(machines); i++) {
		if (machines[i].machine != machine || dwarf_cfi_addrframe(table, address, &frame))
			continue;
		*rule = rule_of(frame, &machines[i]);
		free(frame);
		return true;
	}
	return false;
}
