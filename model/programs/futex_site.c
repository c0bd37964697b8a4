// SPDX-License-Identifier: MIT
#include "model/programs/futex_site.h"

#include <fnmatch.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/param.h>

#include "model/base/array.h"
#include "model/programs/binary.h"

/* A library is known by its soname. musl has none unless its packager gave it one. */
static const struct library {
	const char *pattern;
	enum code_origin origin;
} libraries[] = {
	{ "libc.so.6", ORIGIN_GLIBC },	      { "libpthread.so.0", ORIGIN_GLIBC },
	{ "libc.so", ORIGIN_MUSL },	      { "libc.musl-*", ORIGIN_MUSL },
	{ "ld-musl-*", ORIGIN_MUSL },	      { "libstdc++.so*", ORIGIN_CXX_LIBRARY },
	{ "libc++.so*", ORIGIN_CXX_LIBRARY }, { "libc++abi.so*", ORIGIN_CXX_LIBRARY },
};

bool futex_site_maps_file(const struct address_space *space, const char *pattern)
{
	size_t count;
	const struct space_mapping *mappings = address_space_mappings(space, &count);

	for (size_t i = 0; i < count; i++)
		if (mappings[i].executable && !fnmatch(pattern, basename(mappings[i].path), 0))
			return true;
	return false;
}

bool futex_site_find_program(struct address_space *space, struct location *place)
{
	size_t count;
	const struct space_mapping *mappings = address_space_mappings(space, &count);

	for (size_t i = 0; i < count; i++)
		if (mappings[i].executable && mappings[i].inode)
			return address_space_locate(space, mappings[i].start, place) &&
			       place->binary;
	return false;
}

static enum code_origin origin_of(const struct address_space *space, const struct location *place)
{
	const char *soname = binary_soname(place->binary);
	const char *name = *soname ? soname : place->file_name ?: "";

	for (size_t i = 0; i < ARRAY_SIZE(libraries); i++)
		if (!fnmatch(libraries[i].pattern, name, 0))
			return libraries[i].origin;
	if (*soname || futex_site_maps_file(space, "libc[.-]*") ||
	    futex_site_maps_file(space, "ld-*"))
		return ORIGIN_OTHER;
	return ORIGIN_STATIC;
}

void futex_site_read_frame(struct site_frame *frame, struct address_space *space, uint64_t address)
{
	struct machine_code *code = &frame->code;
	size_t size = MACHINE_CODE_BYTES;
	struct binary_symbol function;
	struct location place;
	uint64_t end;

	*frame = (struct site_frame){ 0 };
	if (!address_space_locate(space, address - 1, &place) || !place.binary)
		return;
	end = place.address + 1;
	frame->binary = place.binary;
	frame->bias = address - end;
	frame->origin = origin_of(space, &place);
	if (binary_function_at(place.binary, place.address, &function)) {
		demangle(function.name, frame->function);
		size = MIN(size, end - function.start);
	}
	code->machine = binary_machine(place.binary);
	if (binary_read_code(place.binary, end - size, code->bytes, size) ||
	    address_space_read(space, address - size, code->bytes, size))
		code->size = size;
}

void futex_site_read(struct futex_site *site, struct address_space *space,
		     const struct futex_call *call)
{
	*site = (struct futex_site){ .space = space,
				     .address = call->address,
				     .command = call->operation & (uint32_t)FUTEX_CMD_MASK,
				     .is_private = call->operation & FUTEX_PRIVATE_FLAG,
				     .expected = call->expected };
	for (size_t i = 0; i < MIN(call->frame_count, SITE_FRAMES); i++)
		futex_site_read_frame(&site->frames[i], space, call->frames[i]);
}

bool futex_site_frame_matches(const struct site_frame *frame, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, frame->function, FNM_CASEFOLD))
		patterns++;
	return *patterns;
}
