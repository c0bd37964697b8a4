/* SPDX-License-Identifier: MIT */
/*
 * The destination of printed reports: standard output, a file that is appended to, or a file that
 * each report replaces. The main thread makes all these calls.
 */
#ifndef LOCKTOP_TUI_RUN_OUTPUT_H
#define LOCKTOP_TUI_RUN_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

#include "model/base/error.h"
#include "tui/cli/options.h"

struct output {
	const char *path;      /* NULL for standard output */
	int fd;		       /* -1 where each report replaces the file */
	char target[PATH_MAX]; /* the file to replace, with symbolic links resolved */
	mode_t mode;	       /* for a file that does not exist yet */
	/* The owner, mode and access control list that the target had when it last existed. */
	struct stat status;
	char acl[XATTR_SIZE_MAX];
	ssize_t acl_size;
	bool written;
	bool retries; /* a failed write is retried with the next report */
	int failure;  /* the last report's error, while retrying */
};

/*
 * A new file is private if the format can hold kernel addresses, and an existing one keeps its mode
 * and owner. A regular file that each report replaces is never seen half written.
 */
int output_open(struct output *output, const struct options *options, struct error *error);

/* Replaces the file, or else queues the report. Start the printer on output->fd first. */
int output_write(struct output *output, const char *bytes, size_t size, struct error *error);

/* Returns -EPIPE once the reader has gone, or another failure to write a queued report. */
int output_check(const struct output *output, struct error *error);

/* Waits until the queued reports are written. It fails if the last report still needs a retry. */
int output_close(struct output *output, struct error *error);

#endif
