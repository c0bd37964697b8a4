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
	READ_LOCK_VERDICT,
	READ_UNSEEN,
	READ_UNWOUND_STACK,
	READ_SLEEPER,
	READ_OWNER,
	READ_COMMAND, /* has no handler, since it needs no address space; the reply has no NUL */
	READER_KINDS
};

/* A request, or the reply to it, which repeats all but the payload. */
struct reader_message {
	enum reader_kind kind;
	uint32_t pid;	   /* of the process, in our PID namespace */
	uint64_t instance; /* its process_instance_id() */
	uint64_t id;	   /* for the asker's own use */
	/*
	 * When it was asked, or 0 for now. A request about the addresses of a reply can repeat that
	 * reply's time, which spares the helper reading the process's mappings again.
	 */
	uint64_t time;
	const void *payload;
	size_t size;
	/*
	 * A reply with an error has no payload, and asking again is of no use: -ESRCH if the
	 * instance went before it was read or has no pid, -EACCES without the privilege, -EIO if it
	 * crashes the helpers. Only after -ETIMEDOUT, for a process that is stuck, may a later
	 * request succeed.
	 */
	int err;
};

/*
 * Runs in a helper process. Writes up to READER_PAYLOAD_MAX bytes to @reply, and returns how many.
 * Both buffers are aligned for any struct, and @reply is not cleared.
 */
typedef size_t reader_handler(struct address_space *space, const void *payload, size_t size,
			      void *reply);

extern reader_handler *const reader_handlers[READER_KINDS];

#endif
