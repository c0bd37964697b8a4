// SPDX-License-Identifier: MIT
#include "tui/run/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/xattr.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "model/base/io.h"
#include "tui/format/text.h"
#include "tui/run/printer.h"

static int fail(const struct output *output, int err, struct error *error)
{
	return error_system(error, err, "cannot write to %s", output->path ?: "standard output");
}

static int open_for_writing(const char *path, int flags, mode_t mode)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | flags, mode);

	return fd < 0 ? -errno : fd;
}

/* Creates a file beside the target, named so that a reader of "*.prom" skips it. */
static int create_temporary(const struct output *output, char temporary[PATH_MAX])
{
	if (snprintf(temporary, PATH_MAX, "%s.%d.tmp", output->target, getpid()) >= PATH_MAX)
		return -ENAMETOOLONG;
	unlink(temporary);
	return open_for_writing(temporary, O_EXCL, output->mode);
}

/* realpath() cannot follow a link to a missing file, so that file is created for a moment. */
static int resolve_target(struct output *output)
{
	struct stat status;
	int fd, err;

	if (realpath(output->path, output->target))
		return 0;
	if (lstat(output->path, &status) || !stat(output->path, &status)) {
		snprintf(output->target, sizeof(output->target), "%s", output->path);
		return 0;
	}
	fd = open_for_writing(output->path, 0, output->mode);
	if (fd < 0)
		return fd;
	err = !realpath(output->path, output->target) || unlink(output->target) ? -errno : 0;
	close(fd);
	return err;
}

static void read_access(struct output *output)
{
	struct stat status;

	if (stat(output->target, &status))
		return;
	output->status = status;
	output->acl_size = getxattr(output->target, XATTR_NAME_POSIX_ACL_ACCESS, output->acl,
				    sizeof(output->acl));
}

int output_open(struct output *output, const struct options *options, struct error *error)
{
	bool replace = options->format->cadence == CADENCE_REPLACE;
	const char *path = options->output;
	char temporary[PATH_MAX];
	struct stat status;
	int err;

	*output = (struct output){ path, .fd = STDOUT_FILENO,
				   .mode = options->format->no_addresses ? 0666 : 0600 };
	if (!path)
		return 0;
	replace &= stat(path, &status) || S_ISREG(status.st_mode);
	err = replace ? resolve_target(output) : 0;
	if (err)
		return fail(output, err, error);
	output->fd = replace ? create_temporary(output, temporary) :
			       open_for_writing(path, 0, output->mode);
	if (output->fd < 0)
		return fail(output, output->fd, error);
	if (replace) {
		close(output->fd);
		unlink(temporary);
		read_access(output);
		output->fd = -1;
		output->retries = options->each_interval;
	}
	return 0;
}

/* Gives the file at @fd the owner, mode and access control list of the one that it replaces. */
static int copy_access(struct output *output, int fd)
{
	const struct stat *old = &output->status;

	read_access(output);
	if (!old->st_mode)
		return 0;
	/* Changing the group may be permitted even where changing the owner is not. */
	(void)!fchown(fd, (uid_t)-1, old->st_gid);
	fchmod(fd, old->st_mode & ACCESSPERMS);
	if (output->acl_size > 0 &&
	    fsetxattr(fd, XATTR_NAME_POSIX_ACL_ACCESS, output->acl, (size_t)output->acl_size, 0))
		return -errno;
	if (!fchown(fd, old->st_uid, old->st_gid))
		return 0;
	/* A full quota is temporary and worth a retry. A lack of privilege is not. */
	if (errno == EDQUOT || errno == ENOSPC)
		return -errno;
	text_complain("%s cannot keep its owner %u:%u: %s", output->path, old->st_uid, old->st_gid,
		      strerror(errno));
	return 0;
}

static int replace(struct output *output, const char *bytes, size_t size)
{
	char temporary[PATH_MAX];
	int fd = create_temporary(output, temporary), err;

	if (fd < 0)
		return fd;
	err = copy_access(output, fd) ?: io_write_all(fd, bytes, size, NULL);
	if (close(fd) && !err)
		err = -errno;
	if (!err && rename(temporary, output->target))
		err = -errno;
	if (err)
		unlink(temporary);
	return err;
}

/* Says when writing starts to fail and when it works again, rather than at every interval. */
static void complain_of_retry(struct output *output, int err)
{
	if (err && err != output->failure)
		text_complain("cannot write to %s: %s; trying again at every interval",
			      output->path, error_cause(err));
	else if (!err && output->failure)
		text_complain("%s is up to date again", output->path);
	output->failure = err;
}

int output_write(struct output *output, const char *bytes, size_t size, struct error *error)
{
	int err;

	/* Truncate only now, so that a failed start leaves an earlier report intact. */
	if (output->path && output->fd >= 0 && !output->written)
		(void)!ftruncate(output->fd, 0);
	output->written = true;
	err = output->fd < 0 ? replace(output, bytes, size) : printer_add(bytes, size);
	if (!output->retries)
		return err ? fail(output, err, error) : 0;
	complain_of_retry(output, err);
	return 0;
}

int output_check(const struct output *output, struct error *error)
{
	int err = printer_error();

	return err ? fail(output, err, error) : 0;
}

int output_close(struct output *output, struct error *error)
{
	int err = output->written ? printer_flush_output() : 0;

	if (err == -ETIMEDOUT)
		return error_set(error, err, "%s is stalled, so the report is cut off",
				 output->path ?: "standard output");
	if (err == -EPIPE)
		return 0;
	if (!err && output->path && output->fd >= 0 && close(output->fd))
		err = -errno;
	err = err ?: output->failure;
	return err ? fail(output, err, error) : 0;
}
