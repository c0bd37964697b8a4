/* SPDX-License-Identifier: MIT */
/*
 * The evidence from which the rules judge a sleep on a futex: its arguments, and the file, function
 * and code of each frame. It is gathered in a helper process, and lasts as long as the locations of
 * its address space.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_FUTEX_SITE_H
#define LOCKTOP_MODEL_PROGRAMS_FUTEX_SITE_H

#include "model/programs/address_space.h"
#include "model/programs/demangle.h"
#include "model/programs/lock_verdict.h"
#include "model/programs/machine_code.h"

/* The places of the operation and the expected value among the system call's arguments. */
#define FUTEX_OPERATION_ARGUMENT 1
#define FUTEX_VALUE_ARGUMENT 2

/* One sleep in the futex system call. It may have ended by the time that it is judged. */
struct futex_call {
	uint64_t address;
	uint32_t operation; /* with its flags */
	uint32_t expected;
	/* The address after the system call's instruction, then return addresses. */
	uint64_t frames[SITE_FRAMES];
	uint32_t frame_count;
};

enum code_origin {
	ORIGIN_OTHER,
	ORIGIN_GLIBC,
	ORIGIN_MUSL,
	ORIGIN_CXX_LIBRARY,
	ORIGIN_STATIC, /* a program that has its C library inside it */
};

/* A frame that is missing or cannot be read is all zeroes. */
struct site_frame {
	struct binary *binary;
	uint64_t bias; /* what the loader added to the binary's addresses */
	enum code_origin origin;
	char function[DEMANGLED_BYTES]; /* or "" */
	struct machine_code code;
};

struct futex_site {
	struct address_space *space;
	uint64_t address;
	uint32_t command; /* the operation without its flags */
	bool is_private;
	uint32_t expected;
	struct site_frame frames[SITE_FRAMES];
};

void futex_site_read(struct futex_site *site, struct address_space *space,
		     const struct futex_call *call);

/* Describes the code before @address, which follows a call or a system call. */
void futex_site_read_frame(struct site_frame *frame, struct address_space *space, uint64_t address);

/* Whether the frame's function matches one of the shell @patterns, which end with NULL. */
bool futex_site_frame_matches(const struct site_frame *frame, const char *const *patterns);

#define FRAME_IS(frame, ...) \
	futex_site_frame_matches(frame, (const char *const[]){ __VA_ARGS__, NULL })

/* Whether the process has mapped a file whose name matches the shell @pattern. */
bool futex_site_maps_file(const struct address_space *space, const char *pattern);

/* Locates the start of the program's own code, which is mapped below that of its libraries. */
bool futex_site_find_program(struct address_space *space, struct location *place);

/* Returns 0 if the word cannot be read. */
static inline uint64_t read_word(struct address_space *space, uint64_t address)
{
	uint64_t word;

	return address_space_read(space, address, &word, sizeof(word)) ? word : 0;
}

/* The verdict for a lock that starts @offset bytes before the futex. */
static inline struct lock_verdict verdict_at(enum user_lock_kind kind, unsigned int offset)
{
	return (struct lock_verdict){ .kind = (uint8_t)kind,
				      .path = { .mask = UINT64_MAX, .add = -(uint64_t)offset } };
}

static inline struct lock_verdict verdict_with_owner(struct lock_verdict verdict, uint8_t offset)
{
	verdict.has_owner = true;
	verdict.owner_offset = offset;
	return verdict;
}

#define VERDICT_IDLE ((struct lock_verdict){ .kind = USER_LOCK_NONE })

#endif
