/* SPDX-License-Identifier: MIT */
/*
 * Whole histories that several tests look at, and what locktop prints for them.
 */
#ifndef LOCKTOP_TESTS_UNIT_SCENES_H
#define LOCKTOP_TESTS_UNIT_SCENES_H

#include "model/base/error.h"
#include "model/query/comparison.h"
#include "tests/unit/fixture.h"

/* ESC, a C1 control, a line end, quotes, markup, a comma, a turn of direction and broken UTF-8. */
#define SCENE_HOSTILE "=\x1b[2J\xc2\x9b\n\"'<b>,;\xe2\x80\xae\xff\\日"

/* Twelve seconds of a database that a backup stalls, with CPU usage and hotspots. */
void scene_database(struct store *store);

/*
 * Four seconds with every class. Two reports queue on a flock that a backup holds; the backup waits
 * for an rwsem, whose holder waits for a page. A web server polls a byte range of its database, and
 * two blocked tasks have no object.
 */
void scene_classes(struct store *store);

/*
 * Four seconds with holder samples. A backup in I/O holds a log, which also has turns and untraced
 * spinning; a monitor is guessed to hold an mmap_lock; and a stopped job held a flock.
 */
void scene_slow_holders(struct store *store);

/*
 * Four seconds with user locks. A flusher sleeps with a C++ server's global mutex held; a Rust
 * service contends for three heap locks; and a stripped program has a lock of its own making.
 */
void scene_user_locks(struct store *store);

/* One second in which every name is SCENE_HOSTILE. */
void scene_hostile(struct store *store);

/* Adds up to @most random waits of every kind to @sample, drawn from about @variety names. */
void scene_random(struct sample *sample, uint64_t *seed, unsigned int most, unsigned int variety);

/* The report of all of @store, for options separated by blanks. The caller frees it. */
char *scene_report(const struct store *store, const char *words);

/* The same, with @baseline standing for the file of --baseline. */
char *scene_report_against(const struct store *store, const struct baseline *baseline,
			   const char *words);

/* Parses options separated by blanks, which stay valid until the next call. */
struct options;
int scene_options(struct options *options, const char *words, struct error *error);

/* Fails unless @text has @part. */
#define assert_contains(text, part)                                  \
	do {                                                         \
		if (!strstr(text, part))                             \
			fail_msg("'%s' is not in:\n%s", part, text); \
	} while (0)

#endif
