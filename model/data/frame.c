// SPDX-License-Identifier: MIT
#include "model/data/frame.h"

#include <string.h>

#define OFFSET_MARK "+0x"
#define HEX_DIGITS "0123456789abcdef"

struct frame_parts frame_split(const char *frame)
{
	const char *end = strchrnul(frame, '\n');
	struct frame_parts parts = { .name = (size_t)(end - frame) };

	parts.bare = parts.name == strspn(frame, HEX_DIGITS);
	for (const char *mark = frame;
	     (mark = memmem(mark, (size_t)(end - mark), OFFSET_MARK, strlen(OFFSET_MARK)));
	     mark++) {
		size_t length =
			strlen(OFFSET_MARK) + strspn(mark + strlen(OFFSET_MARK), HEX_DIGITS);

		if (mark + length == end || mark[length] == ' ')
			return (struct frame_parts){ (size_t)(mark - frame), length,
						     .in_file = mark + length == end };
	}
	return parts;
}

size_t frame_site_length(const char *frame)
{
	struct frame_parts parts = frame_split(frame);

	return parts.name + (parts.in_file ? parts.offset : 0);
}
