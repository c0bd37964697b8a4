// SPDX-License-Identifier: MIT
#include "model/programs/unwind_site.h"

#include <string.h>

#include "model/programs/address_space.h"
#include "model/programs/binary.h"
#include "model/programs/unwind_code.h"

/* A frame of JIT code begins with the return address and the caller's frame pointer. */
#define JIT_FRAME_BYTES 16

/* The place of an instruction, from which the code around it is read. */
struct code_place {
	struct address_space *space;
	struct location location;
	uint64_t bias; /* what the loader added to the binary's addresses */
};

static bool begins_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* The file comes first, since its bytes belong with its rules even if it is unloaded by now. */
static bool read_code(const struct code_place *place, uint64_t address, void *bytes, size_t size)
{
	const struct binary *binary = place->location.binary;

	return (binary && binary_read_code(binary, address - place->bias, bytes, size)) ||
	       address_space_read(place->space, address, bytes, size);
}

static bool is_jit_code(const struct location *location)
{
	const struct space_mapping *mapping = location->mapping;
	struct binary_symbol function;

	/* V8 generates these as it does JIT code, but ahead of time and into its own file. */
	if (location->binary)
		return binary_function_at(location->binary, location->address, &function) &&
		       begins_with(function.name, "Builtins_");
	return !*mapping->path || begins_with(mapping->path, "[anon") ||
	       begins_with(mapping->path, "/memfd:");
}

/* Code without rules still shows how it sets up a frame pointer, and keeps that until it returns.
 */
static struct unwind_rule rule_by_prologue(const struct code_place *place,
					   enum unwind_machine machine)
{
	const struct location *location = &place->location;
	uint8_t code[UNWIND_PROLOGUE_BYTES];
	struct binary_symbol function;

	if (binary_function_at(location->binary, location->address, &function) &&
	    read_code(place, function.start + place->bias, code, sizeof(code)))
		return unwind_code_prologue(machine, code);
	return (struct unwind_rule){ 0 };
}

static void describe_code(const struct code_place *place, const struct unwind_registers *registers,
			  struct unwound_frame *frame)
{
	uint8_t before[UNWIND_CALL_BYTES], after[UNWIND_TRAMPOLINE_BYTES];
	struct binary *binary = place->location.binary;
	enum unwind_machine machine = registers->machine;
	struct unwind_site *site = &frame->site;
	bool has_before = read_code(place, frame->pc - sizeof(before), before, sizeof(before));

	site->is_frame = true;
	/* The trampoline has no rules in musl or in arm64's vDSO, so it is known by its code. */
	if (read_code(place, frame->pc, after, sizeof(after)) &&
	    unwind_code_ends_signal(machine, after)) {
		site->rule.kind = UNWIND_SIGNAL;
		return;
	}
	if (binary)
		site->rule = binary_unwind_rule(binary, place->location.address);
	if (site->rule.kind == UNWIND_UNKNOWN && is_jit_code(&place->location)) {
		/* An interpreter pushes return addresses that follow no call. */
		site->rule = unwind_code_frame_rule(JIT_FRAME_BYTES);
		frame->is_jit = true;
	} else if (frame->is_return && site->rule.kind != UNWIND_SIGNAL) {
		if (has_before && !unwind_code_calls(machine, before))
			*site = (struct unwind_site){ .code = site->code };
		else if (binary && site->rule.kind == UNWIND_UNKNOWN)
			site->rule = rule_by_prologue(place, machine);
	}
}

struct unwound_frame unwind_site_find(struct address_space *space,
				      const struct unwind_registers *registers)
{
	struct unwound_frame frame = { .pc = registers->pc, .is_return = registers->is_return };
	uint64_t address = frame.pc - frame.is_return, code[UNWIND_CODE_WORDS];
	struct code_place place = { .space = space };

	if (registers->machine == UNWIND_OTHER_MACHINE)
		return frame;
	if (!address_space_locate(space, address, &place.location)) {
		/* If there is memory all the same, the mappings have just changed. */
		frame.is_lasting = !address_space_read(space, address, code, 1);
	} else if (!place.location.mapping->executable) {
		frame.is_lasting = true;
	} else {
		place.bias = address - place.location.address;
		frame.is_lasting =
			read_code(&place, unwind_code_start(registers), code, sizeof(code));
		frame.site.code = frame.is_lasting ? unwind_code_hash(code) : 0;
		describe_code(&place, registers, &frame);
	}
	return frame;
}
