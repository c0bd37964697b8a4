/* SPDX-License-Identifier: MIT */
/*
 * The reader's helper processes, and the messages that they exchange with it. Helpers are needed
 * when locktop has threads and BPF programs, so a process that was forked before those, the
 * launcher, forks them. They are children of locktop all the same.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_READER_HELPER_H
#define LOCKTOP_MODEL_PROGRAMS_READER_HELPER_H

#include "model/base/helper_process.h"
#include "model/programs/reader_kinds.h"

/* A helper closes the least recently used address spaces that exceed these. */
#define HELPER_SPACES_MAX 128
#define HELPER_DESCRIPTORS_MAX 700
#define HELPER_SPACE_BYTES_MAX ((size_t)64 << 20)

/* Both kinds of message are sent only up to the end of their payload. */
struct helper_request {
	uint64_t space; /* the reader's number for the address space, which it never uses again */
	uint64_t time;	/* at which it was asked */
	uint32_t pid;
	enum reader_kind kind;
	_Alignas(max_align_t) char payload[];
};

enum helper_news {
	HELPER_STARTED,
	/*
	 * The helper has opened the pid of its current request. If that is still the right instance
	 * when this arrives, then it was at the open, since an instance never comes back.
	 */
	HELPER_OPENED,
	HELPER_REPLIED,
};

struct helper_message {
	enum helper_news news;
	pid_t pid; /* of a helper that has started */
	int err;   /* of a reply */
	_Alignas(max_align_t) char payload[READER_PAYLOAD_MAX];
};

int reader_helper_start_launcher(struct helper_process *launcher);

/* Returns the socket of a helper to come, or a negative errno. It hangs up if the fork fails. */
int reader_helper_launch(const struct helper_process *launcher);

#endif
