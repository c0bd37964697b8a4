// SPDX-License-Identifier: MIT
#include "model/programs/reader_kinds.h"

#include "model/programs/frame_names.h"
#include "model/programs/futex_sleeper.h"
#include "model/programs/lock_places.h"
#include "model/programs/lock_rules.h"
#include "model/programs/runtimes.h"
#include "model/programs/unwind.h"

static size_t judge_site(struct address_space *space, const void *payload,
			 size_t size __attribute__((unused)), void *reply)
{
	*(struct lock_verdict *)reply = lock_rules_judge(space, payload);
	return sizeof(struct lock_verdict);
}

reader_handler *const reader_handlers[READER_KINDS] = {
	[READ_FRAME_NAMES] = frame_names_handle, [READ_LOCK_PLACE] = lock_places_find,
	[READ_LOCK_VERDICT] = judge_site,	 [READ_UNSEEN] = runtimes_find_unseen,
	[READ_UNWOUND_STACK] = unwind_serve,	 [READ_SLEEPER] = futex_sleeper_judge,
	[READ_OWNER] = futex_sleeper_read_owner,
};
