// SPDX-License-Identifier: MIT
#include "model/programs/frame_names.h"

#include <inttypes.h>

#include "model/programs/binary.h"

#define HEX_FRAME_BYTES sizeof("0123456789abcdef")

char *frame_names_as_hex(const struct frame_names_request *request)
{
	char *text = calloc(request->count + 1, HEX_FRAME_BYTES), *end = text;

	for (size_t at = 0; text && at < request->count; at++)
		end += sprintf(end, "%s%" PRIx64, at ? "\n" : "", request->frames[at]);
	if (text && request->is_cut)
		stpcpy(end, "\n" CUT_STACK_MARK);
	return text;
}

size_t frame_names_handle(struct address_space *space, const void *payload,
			  size_t size __attribute__((unused)), void *reply)
{
	const struct frame_names_request *request = payload;
	char *text = reply, *end = text;

	*end = '\0';
	for (size_t at = 0; at < request->count; at++) {
		if (at)
			*end++ = '\n';
		address_space_name_frame(space, request->frames[at], at > 0, end,
					 BINARY_FRAME_BYTES);
		end += strlen(end);
	}
	if (request->is_cut)
		end = stpcpy(end, "\n" CUT_STACK_MARK);
	return (size_t)(end - text) + 1;
}
