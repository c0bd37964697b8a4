// SPDX-License-Identifier: MIT
#include "model/programs/runtimes.h"

#include <string.h>

#include "model/base/array.h"
#include "model/data/unseen.h"
#include "model/programs/binary.h"
#include "model/programs/java_monitors.h"
#include "model/programs/lwlocks.h"

#define PATTERNS(...) ((const char *const[]){ __VA_ARGS__, NULL })

struct runtime {
	/* A process has the runtime if it maps one of these files, or if this finds it. */
	const char *const *files;
	bool (*is_in)(struct address_space *space);
	enum unseen_kind unseen; /* each runtime also has locks that cannot be seen */

	/* These are NULL if none of its locks can be seen. */
	struct lock_verdict (*judge)(const struct futex_site *site);
	const char *const *locking_functions;
};

/*
 * The GIL is a condition in the interpreter's one global struct, and its takers wait with a
 * timeout. The condition has two futexes, which share an aligned word.
 */
static struct lock_verdict judge_gil(const struct futex_site *site)
{
	struct binary_symbol variable;
	struct location place;

	if (!address_space_locate(site->space, site->address, &place) || !place.binary ||
	    !binary_variable_at(place.binary, place.address, &variable) ||
	    strcmp(variable.name, "_PyRuntime") != 0)
		return VERDICT_IDLE;
	for (size_t i = 0; i < SITE_FRAMES; i++)
		if (FRAME_IS(&site->frames[i], "*pthread_cond_timedwait*"))
			return (struct lock_verdict){ .kind = USER_LOCK_GIL,
						      .path.mask = -sizeof(uint64_t) };
	return VERDICT_IDLE;
}

/* Go's linker leaves this section even in a stripped program. */
static bool is_go(struct address_space *space)
{
	struct location place;

	return futex_site_find_program(space, &place) &&
	       binary_has_section(place.binary, ".go.buildinfo");
}

static const struct runtime runtimes[] = {
	{
		.files = PATTERNS("python[23]*", "libpython[23]*"),
		.unseen = UNSEEN_PYTHON,
		.judge = judge_gil,
		.locking_functions = PATTERNS("take_gil", "drop_gil", "PyCOND_*"),
	},
	{
		.files = PATTERNS("libjvm.so"),
		.unseen = UNSEEN_JAVA,
		.judge = java_monitors_judge,
		.locking_functions =
			PATTERNS("*PlatformEvent::*", "ObjectMonitor::*", "ObjectSynchronizer::*",
				 "*Runtime*::*monitor*", "LightweightSynchronizer::*"),
	},
	{
		.files = PATTERNS("postgres"),
		.unseen = UNSEEN_DATABASE,
		.judge = lwlocks_judge,
		.locking_functions = PATTERNS("PGSemaphore*", "LWLock*"),
	},
	{ .files = PATTERNS("mariadbd", "mysqld"), .unseen = UNSEEN_DATABASE },
	{ .is_in = is_go, .unseen = UNSEEN_GO },
};

struct lock_verdict runtimes_judge(const struct futex_site *site)
{
	struct lock_verdict verdict = VERDICT_IDLE;

	for (size_t i = 0; i < ARRAY_SIZE(runtimes); i++)
		if (runtimes[i].judge && !verdict.kind)
			verdict = runtimes[i].judge(site);
	return verdict;
}

bool runtimes_is_locking_code(const struct site_frame *frame)
{
	for (size_t i = 0; i < ARRAY_SIZE(runtimes); i++)
		if (runtimes[i].judge &&
		    futex_site_frame_matches(frame, runtimes[i].locking_functions))
			return true;
	return false;
}

static bool has_runtime(struct address_space *space, const struct runtime *runtime)
{
	for (const char *const *file = runtime->files; file && *file; file++)
		if (futex_site_maps_file(space, *file))
			return true;
	return runtime->is_in && runtime->is_in(space);
}

bool runtimes_have_locks(struct address_space *space)
{
	for (size_t i = 0; i < ARRAY_SIZE(runtimes); i++)
		if (runtimes[i].judge && has_runtime(space, &runtimes[i]))
			return true;
	return false;
}

size_t runtimes_find_unseen(struct address_space *space, const void *request, size_t size,
			    void *reply)
{
	unseen_set *found = reply;

	(void)request;
	(void)size;
	*found = 0;
	for (size_t i = 0; i < ARRAY_SIZE(runtimes); i++)
		if (has_runtime(space, &runtimes[i]))
			*found |= UNSEEN_BIT(runtimes[i].unseen);
	return sizeof(*found);
}
