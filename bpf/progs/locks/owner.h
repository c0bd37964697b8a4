/* SPDX-License-Identifier: MIT */
/*
 * Reads who holds a sleeping lock from the words of the lock. User space includes this too.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_OWNER_H
#define LOCKTOP_BPF_PROGS_LOCKS_OWNER_H

#include "model/data/wait.h"

#define RWSEM_TYPES (TYPE_BIT(TYPE_RWSEM_READ) | TYPE_BIT(TYPE_RWSEM_WRITE))

/* The low bits of an owner are flags. */
#define OWNER_FLAGS UINT64_C(7)
#define RWSEM_WRITER_LOCKED 1 /* in the count, which is the lock's first word */
#define RWSEM_READER_OWNED 1  /* in the owner */
#define RWSEM_READER_SHIFT 8
#define RWBASE_WRITER_BIAS (UINT32_C(1) << 30) /* in the count of readers, likewise first */

/*
 * The address of the holder's task, ID_READERS or ID_NONE, from the lock's @first word and its
 * @owner.
 */
static inline uint64_t owner_decode(unsigned int type, uint64_t first, uint64_t owner)
{
	switch (type) {
	case TYPE_RWSEM_READ:
	case TYPE_RWSEM_WRITE:
		if (!(first & RWSEM_WRITER_LOCKED))
			return first >> RWSEM_READER_SHIFT && owner & RWSEM_READER_OWNED ?
				       ID_READERS :
				       ID_NONE;
		return owner & RWSEM_READER_OWNED ? ID_NONE : owner & ~OWNER_FLAGS;
	case TYPE_RWLOCK_RT_READ:
	case TYPE_RWLOCK_RT_WRITE:
		/* A writer takes the inner mutex first, and then waits for the readers. */
		return first % RWBASE_WRITER_BIAS ? ID_READERS : owner & ~OWNER_FLAGS;
	default:
		return owner & ~OWNER_FLAGS;
	}
}

/*
 * The address of the last task to take an rwsem that is held for reading, or 0. It may have left
 * long ago. If @alone is set, the lock must have just one reader.
 */
static inline uint64_t owner_last_reader(uint64_t first, uint64_t owner, bool alone)
{
	if (owner_decode(TYPE_RWSEM_WRITE, first, owner) != ID_READERS ||
	    (alone && first >> RWSEM_READER_SHIFT != 1))
		return 0;
	return owner & ~OWNER_FLAGS;
}

#endif
