// SPDX-License-Identifier: MIT
#include "tui/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int fail(const struct output *output, int err, struct error *error)
{
	return error_system(error, err, "cannot write to %s", output->path ?: "standard output");
}

static int open_for_writing(const char *path, int flags)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | flags, 0666);

	return fd < 0 ? -errno : fd;
}

/* Makes a file beside @path. A collector that reads "*.prom" passes over its name. */
static int make_draft(const char *path, char draft[PATH_MAX])
{
	if (snprintf(draft, PATH_MAX, "%s.%d.tmp", path, getpid()) >= PATH_MAX)
		return -ENAMETOOLONG;
	unlink(draft);
	return open_for_writing(draft, O_EXCL);
}

int output_open(struct output *output, const char *path, bool replace, struct error *error)
{
	char draft[PATH_MAX];
	struct stat status;

	*output = (struct output){ path, .fd = STDOUT_FILENO };
	if (!path)
		return 0;
	replace &= stat(path, &status) || S_ISREG(status.st_mode);
	if (replace && !realpath(path, output->target))
		snprintf(output->target, sizeof(output->target), "%s", path);
	output->fd = replace ? make_draft(output->target, draft) : open_for_writing(path, 0);
	if (output->fd < 0)
		return fail(output, output->fd, error);
	if (replace) {
		close(output->fd);
		unlink(draft);
		output->fd = -1;
	}
	return 0;
}

static int write_all(int fd, const char *bytes, size_t size, const struct output_patience *patience)
{
	while (size) {
		struct pollfd fds[] = { { fd, POLLOUT, 0 }, { patience->watched_fd, POLLIN, 0 } };
		ssize_t written;

		if (poll(fds, 2, -1) <= 0)
			continue;
		if (!fds[0].revents) {
			if (patience->give_up(patience->context))
				return -EINTR;
			continue;
		}
		/* A pipe that polls as writable has room for this much. */
		written = write(fd, bytes, size < PIPE_BUF ? size : PIPE_BUF);
		if (written < 0 && errno != EAGAIN && errno != EINTR)
			return -errno;
		bytes += written > 0 ? written : 0;
		size -= written > 0 ? (size_t)written : 0;
	}
	return 0;
}

static int replace(const char *path, const char *bytes, size_t size,
		   const struct output_patience *patience)
{
	char draft[PATH_MAX];
	int fd = make_draft(path, draft), err;
	struct stat old;

	if (fd < 0)
		return fd;
	if (!stat(path, &old))
		fchmod(fd, old.st_mode & ACCESSPERMS);
	err = write_all(fd, bytes, size, patience);
	if (close(fd) && !err)
		err = -errno;
	if (!err && rename(draft, path))
		err = -errno;
	if (err)
		unlink(draft);
	return err;
}

int output_write(const struct output *output, const char *bytes, size_t size,
		 const struct output_patience *patience, struct error *error)
{
	int err;

	/* Only now, so that a start that fails leaves an earlier report as it was. */
	if (output->path && output->fd >= 0 && !lseek(output->fd, 0, SEEK_CUR))
		(void)!ftruncate(output->fd, 0);
	err = output->fd < 0 ? replace(output->target, bytes, size, patience) :
			       write_all(output->fd, bytes, size, patience);
	return err ? fail(output, err, error) : 0;
}

int output_close(struct output *output, struct error *error)
{
	return output->path && output->fd >= 0 && close(output->fd) ? fail(output, -errno, error) :
								      0;
}
