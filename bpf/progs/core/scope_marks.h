/* SPDX-License-Identifier: MIT */
/*
 * The marks that say which processes and threads are in scope. Both sides include this.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_SCOPE_MARKS_H
#define LOCKTOP_BPF_PROGS_CORE_SCOPE_MARKS_H

#include <stdint.h>

/* Each id, as the machine's first PID namespace knows it, has these bits. */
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
