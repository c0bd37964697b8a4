/* SPDX-License-Identifier: MIT */
/*
 * The bitmap of the processes and threads that are in scope. User space includes this too.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_SCOPE_MARKS_H
#define LOCKTOP_BPF_PROGS_CORE_SCOPE_MARKS_H

#include <stdint.h>

/* Each id of the initial PID namespace has these bits. */
enum scope_mark {
	MARK_PROCESS,
	MARK_THREAD,
	MARKS
};

#define IDS_PER_WORD (64 / MARKS)

static inline uint64_t scope_bit(uint32_t id, enum scope_mark mark)
{
	return UINT64_C(1) << (id % IDS_PER_WORD * MARKS + mark);
}

#endif
