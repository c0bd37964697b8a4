/* SPDX-License-Identifier: MIT */
/*
 * The kinds of request that the reader's helper processes answer. To add one, name it here and list
 * its handler in reader_kinds.c.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_READER_KINDS_H
#define LOCKTOP_MODEL_PROGRAMS_READER_KINDS_H

#include "model/programs/address_space.h"

/* The most bytes in the payload of a request, and in a reply. */
#define READER_PAYLOAD_MAX ((size_t)72 * 1024)

enum reader_kind {
	READ_FRAME_NAMES,
	READ_LOCK_PLACE,
	READ_UNSEEN,
	READ_UNWOUND_STACK,
	READER_KINDS
};

/*
 * Runs in a helper process. Writes up to READER_PAYLOAD_MAX bytes to @reply, and returns how many.
 * Both buffers are aligned for any struct, and @reply is not cleared.
 */
typedef size_t reader_handler(struct address_space *space, const void *payload, size_t size,
			      void *reply);

extern reader_handler *const reader_handlers[READER_KINDS];

#endif
