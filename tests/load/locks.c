// SPDX-License-Identifier: MIT
#include "tests/load/locks.h"

#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <net/if.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <unistd.h>

#include "tests/load/task.h"

static int reopen(int descriptor)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", descriptor);
	return must(open(path, O_RDWR | O_CLOEXEC));
}

int lock_open_file(void)
{
	int memory = must(memfd_create("lockload", MFD_CLOEXEC));
	int file;

	must(ftruncate(memory, getpagesize()));
	/* Only a file that came from open() has its position locked. */
	file = reopen(memory);
	close(memory);
	return file;
}

static struct gate one_page(void)
{
	return gate_userfault(1);
}

static int open_file(const struct lock *lock)
{
	char path[PATH_MAX];
	int file;

	if (!lock->path)
		return lock_open_file();
	snprintf(path, sizeof(path), "%s%.0u", lock->path, lock->successor);
	file = must(open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600));
	must(ftruncate(file, getpagesize()));
	return file;
}

static void hold_position(const struct lock *lock)
{
	must(read(lock->fd, lock->gate.memory, 1));
}

static void take_position(const struct lock *lock, unsigned int queue_index __attribute__((unused)))
{
	must(lseek(lock->fd, 0, SEEK_SET));
}

static void hold_inode(const struct lock *lock)
{
	must(pwrite(lock->fd, lock->gate.memory, 1, 0));
}

static void take_inode(const struct lock *lock, unsigned int queue_index __attribute__((unused)))
{
	char byte = 0;

	must(pwrite(lock->fd, &byte, 1, 0));
}

static int open_directory(const struct lock *lock)
{
	int context;

	if (lock->path)
		return must(open(lock->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	/* A file system that is mounted nowhere leaves nothing behind, even after SIGKILL. */
	context = must(fsopen("tmpfs", FSOPEN_CLOEXEC));
	must(fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0));
	return must(fsmount(context, FSMOUNT_CLOEXEC, 0));
}

/* Each listing has a descriptor of its own, or it would wait for the position instead. */
static void list_directory(const struct lock *lock, void *buffer, size_t size)
{
	int listing = must(openat(lock->fd, ".", O_RDONLY | O_DIRECTORY));

	must(getdents64(listing, buffer, size));
	close(listing);
}

static void hold_directory(const struct lock *lock)
{
	list_directory(lock, lock->gate.memory, lock->gate.page_size);
}

static void write_directory(const struct lock *lock,
			    unsigned int queue_index __attribute__((unused)))
{
	/* The lock is taken before the name turns out to be missing. */
	unlinkat(lock->fd, "lockload-absent", 0);
}

/* Readers wait only behind a writer, and are woken together when it has finished. */
static void read_behind_writer(const struct lock *lock, unsigned int queue_index)
{
	struct dirent64 entry;

	if (queue_index)
		list_directory(lock, &entry, sizeof(entry));
	else
		write_directory(lock, queue_index);
}

static int prepare_memory(const struct lock *lock)
{
	/* With a writer queued on mmap_lock, a page fault would stop the thread that frees it. */
	must(mprotect(lock->gate.memory, lock->gate.page_size, PROT_NONE));
	must(mlockall(MCL_CURRENT));
	must(munlock(lock->gate.memory, lock->gate.page_size));
	must(mprotect(lock->gate.memory, lock->gate.page_size, PROT_READ));
	return -1;
}

static void hold_memory_map(const struct lock *lock)
{
	must(madvise(lock->gate.memory, lock->gate.page_size, MADV_POPULATE_READ));
}

static void take_memory_map(const struct lock *lock,
			    unsigned int queue_index __attribute__((unused)))
{
	must(mprotect(lock->gate.memory, lock->gate.page_size, PROT_READ));
}

/* The peer stays open, and takes the few bytes that are sent without reading them. */
static int open_connection(const struct lock *lock __attribute__((unused)))
{
	struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	socklen_t size = sizeof(address);
	int listener, client;

	/* A network namespace of our own works even where the machine's loopback is down. */
	must(unshare(CLONE_NEWNET));
	listener = must(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
	client = must(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
	must(ioctl(client, SIOCSIFFLAGS, &loopback));
	must(bind(listener, (struct sockaddr *)&address, size));
	must(listen(listener, 1));
	must(getsockname(listener, (struct sockaddr *)&address, &size));
	must(connect(client, (struct sockaddr *)&address, size));
	return client;
}

static void hold_socket(const struct lock *lock)
{
	must(send(lock->fd, lock->gate.memory, 1, 0));
}

static void take_socket(const struct lock *lock, unsigned int queue_index __attribute__((unused)))
{
	int on = 1;

	must(setsockopt(lock->fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)));
}

static int open_nothing(const struct lock *lock __attribute__((unused)))
{
	return -1;
}

/* The page stays locked for as long as the holder reads it in. */
static void take_page(const struct lock *lock, unsigned int queue_index __attribute__((unused)))
{
	hold_memory_map(lock);
}

/* One descriptor serves as both ends. */
static int open_pipe(const struct lock *lock __attribute__((unused)))
{
	int ends[2], both;

	must(pipe(ends));
	both = reopen(ends[0]);
	close(ends[0]);
	close(ends[1]);
	return both;
}

static void hold_pipe(const struct lock *lock)
{
	must(write(lock->fd, lock->gate.memory, 1));
}

/* The first waiter does not have the pipe's descriptor among the arguments of its call. */
static void take_pipe(const struct lock *lock, unsigned int queue_index)
{
	int bytes;

	if (!queue_index)
		close(reopen(lock->fd));
	else
		must(ioctl(lock->fd, FIONREAD, &bytes));
}

/* It always has an event to report. */
static int open_epoll(const struct lock *lock __attribute__((unused)))
{
	struct epoll_event event = { .events = EPOLLIN };
	int epoll = must(epoll_create1(EPOLL_CLOEXEC));

	must(epoll_ctl(epoll, EPOLL_CTL_ADD, must(eventfd(1, EFD_CLOEXEC)), &event));
	return epoll;
}

static void hold_epoll(const struct lock *lock)
{
	must(epoll_wait(lock->fd, (void *)lock->gate.memory, 1, 0));
}

/* The waiters after the first reach it through its entry in /proc, not through its descriptor. */
static void take_epoll(const struct lock *lock, unsigned int queue_index)
{
	char text[256];
	int info;

	if (!queue_index) {
		int absent = must(eventfd(0, EFD_CLOEXEC));

		epoll_ctl(lock->fd, EPOLL_CTL_DEL, absent, NULL);
		close(absent);
		return;
	}
	snprintf(text, sizeof(text), "/proc/self/fdinfo/%d", lock->fd);
	info = must(open(text, O_RDONLY | O_CLOEXEC));
	must(read(info, text, sizeof(text)));
	close(info);
}

/* It always has a byte to peek at. */
static int open_unix_socket(const struct lock *lock __attribute__((unused)))
{
	int ends[2];

	must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
	must(write(ends[1], "", 1));
	close(ends[1]);
	return ends[0];
}

static void hold_unix_socket(const struct lock *lock)
{
	must(recv(lock->fd, lock->gate.memory, 1, MSG_PEEK));
}

static void take_unix_socket(const struct lock *lock,
			     unsigned int queue_index __attribute__((unused)))
{
	char byte;

	must(recv(lock->fd, &byte, 1, MSG_PEEK));
}

static const struct lock_kind kinds[] = {
	{ "mutex", one_page, open_file, hold_position, take_position },
	{ "rwsem", one_page, open_file, hold_inode, take_inode },
	{ "directory", one_page, open_directory, hold_directory, write_directory },
	{ "readers", one_page, open_directory, hold_directory, read_behind_writer },
	{ "mmap", gate_fuse, prepare_memory, hold_memory_map, take_memory_map },
	{ "socket", one_page, open_connection, hold_socket, take_socket },
	{ "page", gate_fuse, open_nothing, hold_memory_map, take_page },
	{ "pipe", one_page, open_pipe, hold_pipe, take_pipe },
	{ "epoll", one_page, open_epoll, hold_epoll, take_epoll },
	{ "unix", one_page, open_unix_socket, hold_unix_socket, take_unix_socket },
	{ 0 },
};

const struct lock_kind *lock_kind_find(const char *name)
{
	for (const struct lock_kind *kind = kinds; kind->name; kind++)
		if (!strcmp(kind->name, name))
			return kind;
	errx(2, "unknown lock '%s'; see --help", name);
}
