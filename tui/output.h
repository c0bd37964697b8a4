/* SPDX-License-Identifier: MIT */
/*
 * Where printed reports go. Writing never keeps locktop from noticing a signal.
 */
#ifndef LOCKTOP_TUI_OUTPUT_H
#define LOCKTOP_TUI_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "model/error.h"

struct output {
	const char *path;      /* NULL for standard output */
	int fd;		       /* -1 where each report replaces the file */
	char target[PATH_MAX]; /* that file, behind any symbolic links */
};

/* With @replace, a regular file is never seen half written. */
int output_open(struct output *output, const char *path, bool replace, struct error *error);

/*
 * Returns 0, -EPIPE once the reader has gone, or another failure. While the output takes nothing,
 * @give_up is asked whenever @watched_fd is readable, and its consent makes the result -EINTR.
 */
struct output_patience {
	int watched_fd;
	bool (*give_up)(void *context);
	void *context;
};

int output_write(const struct output *output, const char *bytes, size_t size,
		 const struct output_patience *patience, struct error *error);
int output_close(struct output *output, struct error *error);

#endif
