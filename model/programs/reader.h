/* SPDX-License-Identifier: MIT */
/*
 * Reads other programs through a few helper processes. Reading a process's mappings takes its
 * mmap_lock, reading its files can take any other lock, and parsing them may crash. A process that
 * blocks or crashes a helper delays or loses only its own replies.
 *
 * Every request that is accepted gets exactly one reply, and those about one process come in order.
 * Once the reader is open, one thread at a time uses it. A NULL reader refuses all requests.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_READER_H
#define LOCKTOP_MODEL_PROGRAMS_READER_H

#include <sys/types.h>

#include "model/programs/reader_kinds.h"

struct reader;

/* The reply lasts only for the call, which may make further requests. */
typedef void reader_listener(void *context, const struct reader_message *reply);

/* Whether the process @pid is still @instance. It must not block. */
typedef bool reader_check(void *context, uint32_t pid, uint64_t instance);

/* Starts the process from which helpers are forked when needed. No thread may be running. */
int reader_open(struct reader **result, reader_check *check, void *context);
void reader_close(struct reader *reader);

/* Sets who gets the replies of @kind. */
void reader_listen(struct reader *reader, enum reader_kind kind, reader_listener *listener,
		   void *context);

/*
 * Copies and queues a request, without blocking or calling a listener. Returns false if the queue
 * has no room, in which case the caller asks again later.
 */
bool reader_ask(struct reader *reader, const struct reader_message *request);

/*
 * Sends queued requests and gives replies to their listeners. Waits for outstanding ones until
 * @deadline, which may have passed. Call it after asking, when reader_fd() is readable, and in
 * each drain.
 */
void reader_work(struct reader *reader, uint64_t deadline);

/* A descriptor to poll for input, or -1. */
int reader_fd(const struct reader *reader);

/* Whether @pid is one of the reader's processes, or was a moment ago. */
bool reader_owns(const struct reader *reader, pid_t pid);

struct reader_health {
	uint64_t cpu_time; /* of all helpers so far */
	uint64_t silence;  /* the longest that a stuck process has now been without a reply */
	uint64_t crashes;  /* processes that were given up because they crash the helpers */
	bool has_died;	   /* no more helpers can be started */
};

struct reader_health reader_health(const struct reader *reader);

#endif
