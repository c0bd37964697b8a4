// SPDX-License-Identifier: MIT
#include "model/programs/frame_names.h"

#include <inttypes.h>
#include <sys/param.h>

#include "model/programs/binary.h"
#include "model/programs/lock_rules.h"

#define HEX_FRAME_BYTES sizeof("0123456789abcdef")

/* Writes the frames from @first on, as addresses if @space is NULL. Returns the text's length. */
static size_t write_frames(struct address_space *space, const struct frame_names_request *request,
			   size_t first, char *text)
{
	size_t last = MIN(request->count, first + request->depth);
	char *end = text;

	*end = '\0';
	for (size_t at = first; at < last; at++) {
		if (at > first)
			*end++ = '\n';
		if (space)
			address_space_name_frame(space, request->frames[at], at > 0, end,
						 BINARY_FRAME_BYTES);
		else
			sprintf(end, "%" PRIx64, request->frames[at]);
		end += strlen(end);
	}
	if (last > first && (!request->is_whole || last < request->count))
		end = stpcpy(end, "\n" CUT_STACK_MARK);
	return (size_t)(end - text);
}

char *frame_names_as_hex(const struct frame_names_request *request)
{
	char *text = calloc(request->count + 1, HEX_FRAME_BYTES);

	if (text)
		write_frames(NULL, request, 0, text);
	return text;
}

size_t frame_names_handle(struct address_space *space, const void *payload,
			  size_t size __attribute__((unused)), void *reply)
{
	const struct frame_names_request *request = payload;
	size_t first = request->at_lock ?
			       lock_rules_library_frames(space, request->frames, request->count) :
			       0;

	return write_frames(space, request, first, reply) + 1;
}
