// SPDX-License-Identifier: MIT
#include "model/programs/lwlocks.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "model/programs/binary.h"

#define TRANCHE_MASK 0xffff
#define TRANCHE_NAME_BYTES 32

/* How many pointers before the names of the single locks those of the other tranches may start. */
#define SEARCH_WORDS 64

struct lock_verdict lwlocks_judge(const struct futex_site *site)
{
	struct binary_symbol event;

	for (const struct site_frame *frame = site->frames + 1; frame < site->frames + SITE_FRAMES;
	     frame++)
		if (FRAME_IS(frame - 1, "PGSemaphoreLock") &&
		    FRAME_IS(frame, "LWLockAcquire*", "LWLockWaitForVar") &&
		    binary_symbol_named(frame->binary, "my_wait_event_info", &event))
			return (struct lock_verdict){ .kind = USER_LOCK_LWLOCK,
						      .path = { .add = frame->bias + event.start,
								.reads = 2,
								.narrow = true } };
	return VERDICT_IDLE;
}

/* Only a word that the program's file holds is a name. Anything else could be the server's data. */
static bool read_name(struct address_space *space, uint64_t pointer, char name[TRANCHE_NAME_BYTES])
{
	uint64_t address = read_word(space, pointer);
	struct location place;
	size_t length = 0;

	if (!address_space_locate(space, address, &place) || !place.binary ||
	    place.mapping->writable ||
	    !address_space_read(space, address, name, TRANCHE_NAME_BYTES))
		return false;
	while (length < TRANCHE_NAME_BYTES - 1 && isalnum((unsigned char)name[length]))
		length++;
	return length && !name[length];
}

/* Finds the array with the names of the single locks, at its address in the process. */
static bool find_names(struct address_space *space, struct binary_symbol *names)
{
	struct location place;

	if (!futex_site_find_program(space, &place) ||
	    !binary_symbol_named(place.binary, "IndividualLWLockNames", names))
		return false;
	names->start += place.mapping->start - place.address;
	return true;
}

/* The other tranches' array has no symbol. The linker puts it just before, and its start is known.
 */
static bool read_tranche_name(struct address_space *space, uint64_t end, uint64_t index,
			      char name[TRANCHE_NAME_BYTES])
{
	for (uint64_t back = 1; back <= SEARCH_WORDS; back++) {
		uint64_t start = end - back * sizeof(uint64_t);

		if (read_name(space, start, name) && !strcmp(name, "XactBuffer"))
			return index < back &&
			       read_name(space, start + index * sizeof(start), name);
	}
	return false;
}

bool lwlocks_name(struct address_space *space, uint64_t number, char *name, size_t size)
{
	uint64_t tranche = number & TRANCHE_MASK, singles;
	char found[TRANCHE_NAME_BYTES];
	struct binary_symbol names;

	if (!find_names(space, &names))
		return false;
	singles = names.size / sizeof(uint64_t);
	if (tranche < singles ? !read_name(space, names.start + tranche * sizeof(uint64_t), found) :
				!read_tranche_name(space, names.start, tranche - singles, found))
		return false;
	snprintf(name, size, "LWLock %s", found);
	return true;
}
