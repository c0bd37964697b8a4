// SPDX-License-Identifier: MIT
/* The one table of sources, which bpf/core/source.h declares. */
#include "bpf/core/source.h"

extern const struct source contention_source, file_locks_source, user_locks_source, blocked_source;

const struct source *const sources[WAIT_SOURCES] = {
	[SOURCE_CONTENTION] = &contention_source,
	[SOURCE_FILE_LOCKS] = &file_locks_source,
	[SOURCE_USER_LOCKS] = &user_locks_source,
	[SOURCE_BLOCKED] = &blocked_source,
};
