// SPDX-License-Identifier: MIT
#include "model/programs/reader_kinds.h"

#include "model/programs/frame_names.h"
#include "model/programs/lock_places.h"
#include "model/programs/runtimes.h"
#include "model/programs/unwind.h"

reader_handler *const reader_handlers[READER_KINDS] = {
	[READ_FRAME_NAMES] = frame_names_handle,
	[READ_LOCK_PLACE] = lock_places_find,
	[READ_UNSEEN] = runtimes_find_unseen,
	[READ_UNWOUND_STACK] = unwind_serve,
};
