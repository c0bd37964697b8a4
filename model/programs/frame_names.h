/* SPDX-License-Identifier: MIT */
/*
 * Writes a user stack as text, with '\n' between its frames. Every frame but the first is a return
 * address. A stack that stops short of its thread's outermost frame ends with a line that says so.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_FRAME_NAMES_H
#define LOCKTOP_MODEL_PROGRAMS_FRAME_NAMES_H

#include "model/data/frame.h"
#include "model/programs/address_space.h"

#define USER_FRAMES_MAX 128

/* A request is sent only up to its last frame. */
struct frame_names_request {
	uint32_t count;
	uint16_t depth; /* how many frames to name at most */
	bool is_whole;	/* the last frame is the thread's outermost */
	bool at_lock;	/* leave out the first frames, if they are the locking library's */
	uint64_t frames[USER_FRAMES_MAX];
};

static inline size_t frame_names_request_size(const struct frame_names_request *request)
{
	return offsetof(struct frame_names_request, frames) + request->count * sizeof(uint64_t);
}

/* Returns the frames as addresses, in text that the caller frees, or NULL. Any thread may call it.
 */
char *frame_names_as_hex(const struct frame_names_request *request);

/* The handler of READ_FRAME_NAMES. Its reply is the text, with its NUL. */
size_t frame_names_handle(struct address_space *space, const void *payload, size_t size,
			  void *reply);

#endif
