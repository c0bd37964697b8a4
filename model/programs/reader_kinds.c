// SPDX-License-Identifier: MIT
#include "model/programs/reader_kinds.h"

#include "model/programs/frame_names.h"

reader_handler *const reader_handlers[READER_KINDS] = {
	[READ_FRAME_NAMES] = frame_names_handle,
};
