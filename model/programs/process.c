// SPDX-License-Identifier: MIT
#include "model/programs/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "model/base/clock.h"
#include "model/base/str.h"

/* In /proc/PID/stat, the start time follows this many spaces after the command's name. */
#define SPACES_BEFORE_START 20

static FILE *open_stream(int fd)
{
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");

	if (!file && fd >= 0)
		close(fd);
	return file;
}

/* Returns the last number on the line that starts with @key, or 0. */
static uint32_t read_last_number(int folder, const char *path, const char *key)
{
	FILE *file = open_stream(openat(folder, path, O_RDONLY | O_CLOEXEC));
	char *line = NULL;
	long number = 0;
	size_t size;

	if (!file)
		return 0;
	while (getline(&line, &size, file) > 0) {
		if (str_has_prefix(line, key)) {
			number = strtol(strrchr(line, '\t') ?: "", NULL, 10);
			break;
		}
	}
	free(line);
	fclose(file);
	return number > 0 ? (uint32_t)number : 0;
}

static uint64_t read_start_time(int folder)
{
	int fd = openat(folder, "stat", O_RDONLY | O_CLOEXEC);
	char text[1024] = "";
	const char *field;
	uint64_t since_boot;

	field = fd >= 0 && read(fd, text, sizeof(text) - 1) > 0 ? strrchr(text, ')') : NULL;
	process_close_descriptor(&fd);
	for (int spaces = 0; field && spaces < SPACES_BEFORE_START; spaces++)
		field = strchr(field + 1, ' ');
	if (!field)
		return clock_read(CLOCK_REALTIME);
	since_boot = strtoull(field, NULL, 10) * (SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
	return clock_read(CLOCK_REALTIME) - clock_read(CLOCK_BOOTTIME) + since_boot;
}

static int open_folder(uint32_t number)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%" PRIu32, number);
	return open(path, O_PATH | O_CLOEXEC);
}

/* /proc may belong to an outer PID namespace. A pidfd tells the process's number there. */
static int open_folder_of_pid(uint32_t pid)
{
	int pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
	uint32_t number;
	char path[48];

	if (pidfd < 0)
		return -1;
	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", pidfd);
	number = read_last_number(AT_FDCWD, path, "Pid:");
	close(pidfd);
	return open_folder(number);
}

static bool has_memory(int folder)
{
	char first;

	return readlinkat(folder, "exe", &first, 1) > 0 || errno != ENOENT;
}

/* The main thread's folder is empty once that thread has exited. Returns another's, or -1. */
static int open_living_thread(int folder)
{
	int fd = openat(folder, "task", O_RDONLY | O_CLOEXEC), thread = -1;
	DIR *threads = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *entry;

	if (!threads) {
		process_close_descriptor(&fd);
		return -1;
	}
	while (thread < 0 && (entry = readdir(threads))) {
		/* The folders below task/ lack map_files. */
		thread = open_folder((uint32_t)strtoul(entry->d_name, NULL, 10));
		if (thread >= 0 && (!has_memory(thread) || faccessat(fd, entry->d_name, F_OK, 0)))
			process_close_descriptor(&thread);
	}
	closedir(threads);
	return thread;
}

/* Replaces the @folder of a main thread that has exited. Returns false if it has become -1. */
static bool use_living_thread(int *folder)
{
	int thread;

	if (has_memory(*folder))
		return true;
	thread = open_living_thread(*folder);
	close(*folder);
	*folder = thread;
	return thread >= 0;
}

static int open_error(void)
{
	if (errno == ENOENT || errno == EINVAL)
		return -ESRCH;
	return errno == EPERM ? -EACCES : -errno;
}

int process_open(struct process *process, uint32_t pid)
{
	int err;

	*process = (struct process){ .folder = open_folder_of_pid(pid), .maps = -1, .memory = -1 };
	if (process->folder < 0)
		return open_error();
	process->started = read_start_time(process->folder);
	if (!use_living_thread(&process->folder))
		return -ESRCH;
	process->maps = openat(process->folder, "maps", O_RDONLY | O_CLOEXEC);
	if (process->maps < 0) {
		err = open_error();
		process_close(process);
		return err;
	}
	process->memory = openat(process->folder, "mem", O_RDONLY | O_CLOEXEC);
	process->own_pid = read_last_number(process->folder, "status", "NStgid:") ?: pid;
	process->user = read_last_number(process->folder, "status", "Uid:");
	return 0;
}

int process_open_file(uint32_t pid, const char *name)
{
	int folder = open_folder_of_pid(pid), fd;

	if (folder < 0)
		return open_error();
	if (!use_living_thread(&folder))
		return -ESRCH;
	fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
	fd = fd < 0 ? open_error() : fd;
	close(folder);
	return fd;
}

void process_close(struct process *process)
{
	process_close_descriptor(&process->folder);
	process_close_descriptor(&process->maps);
	process_close_descriptor(&process->memory);
}

bool process_read_mappings(const struct process *process, struct mappings *mappings)
{
	FILE *maps = open_stream(fcntl(process->maps, F_DUPFD_CLOEXEC, 0));
	char first;

	if (!maps)
		return false;
	lseek(process->maps, 0, SEEK_SET);
	mappings_read(mappings, maps);
	fclose(maps);
	/* An exit or an exec cuts the list short, without an error. */
	if (pread(process->maps, &first, 1, 0) == 1)
		return true;
	mappings_free(mappings);
	return false;
}

int process_find_root(const struct process *process)
{
	return openat(process->folder, "root", O_PATH | O_CLOEXEC);
}

int process_find_file(int root, const char *path)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC | O_NOFOLLOW,
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };

	return (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
}

/*
 * Returns @fd if it is the file of @mapping, and otherwise closes it. On btrfs and overlayfs,
 * stat() gives another device than the maps do, and overlayfs may add high bits to the inode
 * number.
 */
static int keep_if_mapped(int fd, const struct space_mapping *mapping, bool compare_device)
{
	struct statx file;

	if (fd >= 0 &&
	    (statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, &file) ||
	     !S_ISREG(file.stx_mode) || (uint32_t)file.stx_ino != (uint32_t)mapping->inode ||
	     (compare_device &&
	      makedev(file.stx_dev_major, file.stx_dev_minor) != mapping->device)))
		process_close_descriptor(&fd);
	return fd;
}

/* map_files needs more privilege than the paths, but also works for a deleted file. */
int process_find_mapped_file(const struct process *process, int root,
			     const struct space_mapping *mapping)
{
	char link[64];
	int fd;

	snprintf(link, sizeof(link), "map_files/%" PRIx64 "-%" PRIx64, mapping->start,
		 mapping->end);
	fd = keep_if_mapped(openat(process->folder, link, O_PATH | O_CLOEXEC), mapping, false);
	if (fd < 0 && root >= 0)
		fd = keep_if_mapped(process_find_file(root, mapping->path), mapping, false);
	if (fd < 0)
		fd = keep_if_mapped(open(mapping->path, O_PATH | O_CLOEXEC), mapping, true);
	return fd;
}

struct descriptor_path process_descriptor_path(int fd)
{
	struct descriptor_path path;

	snprintf(path.text, sizeof(path.text), "/proc/self/fd/%d", fd);
	return path;
}

void process_close_descriptor(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}
