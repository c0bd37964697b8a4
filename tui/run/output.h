/* SPDX-License-Identifier: MIT */
/*
 * Where printed reports go.
 */
#ifndef LOCKTOP_TUI_RUN_OUTPUT_H
#define LOCKTOP_TUI_RUN_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "model/base/error.h"
#include "tui/cli/options.h"

struct output {
	const char *path;      /* NULL for standard output */
	int fd;		       /* -1 where each report replaces the file */
	char target[PATH_MAX]; /* that file, behind any symbolic links */
	mode_t mode;	       /* for a file that does not exist yet */
	bool written;
	bool retries; /* the next report makes up for one that could not be written */
	int failure;  /* of the last report, if so */
};

/*
 * A new file is private if the format can hold kernel addresses, and an existing one keeps its mode
 * and owner. A regular file that each report replaces is never seen half written.
 */
int output_open(struct output *output, const struct options *options, struct error *error);

/* Unless it replaces the file, this only queues the report. Start the printer on @fd first. */
int output_write(struct output *output, const char *bytes, size_t size, struct error *error);

/* Returns -EPIPE once the reader has gone, or another failure to write a queued report. */
int output_check(const struct output *output, struct error *error);

/* Waits for the queued reports. It also fails if the last report was left to be retried. */
int output_close(struct output *output, struct error *error);

#endif
