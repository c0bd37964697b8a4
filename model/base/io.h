/* SPDX-License-Identifier: MIT */
/*
 * Writing to a descriptor without losing anything to a short write. Any thread may call this.
 */
#ifndef LOCKTOP_MODEL_BASE_IO_H
#define LOCKTOP_MODEL_BASE_IO_H

#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <sys/param.h>
#include <unistd.h>

/* Writes are small, so that even a slow file shows progress often. */
#define IO_WRITE_BYTES ((size_t)16384)

/*
 * Blocks until all @size bytes are written, even if @fd is non-blocking. Unless @progress is NULL,
 * it is incremented after each write, for another thread to watch. Returns 0 or a negative errno.
 */
static inline int io_write_all(int fd, const char *bytes, size_t size, _Atomic uint64_t *progress)
{
	while (size) {
		ssize_t written = write(fd, bytes, MIN(size, IO_WRITE_BYTES));

		if (written < 0 && errno != EAGAIN && errno != EINTR)
			return -errno;
		if (written < 0) {
			poll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, -1);
			continue;
		}
		bytes += written;
		size -= (size_t)written;
		if (progress)
			++*progress;
	}
	return 0;
}

#endif
