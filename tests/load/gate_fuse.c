// SPDX-License-Identifier: MIT
/*
 * The file system is one file, mounted nowhere. Its server is a process of its own: a thread
 * would share the descriptor of /dev/fuse with the stopped reader, and then nothing could end
 * the read once the server was killed.
 */
#include "tests/load/gate.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fuse.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "tests/load/task.h"

#define MAX_PAGE_SIZE 65536

static void reply(int device, const struct fuse_in_header *request, int error, const void *body,
		  size_t size)
{
	struct fuse_out_header header = { .len = (uint32_t)(sizeof(header) + size),
					  .error = -error,
					  .unique = request->unique };
	struct iovec parts[] = { { &header, sizeof(header) }, { (void *)body, size } };

	must(writev(device, parts, 2));
}

/* A page fault drops mmap_lock for its first try at reading, and keeps it for its second. */
static void answer_read(int device, int control, const struct fuse_in_header *request)
{
	static const char zeros[MAX_PAGE_SIZE];
	static unsigned int tries;
	char token = 0;

	if (++tries % 2) {
		reply(device, request, EIO, NULL, 0);
		return;
	}
	must(write(control, &token, 1));
	if (must(read(control, &token, 1)))
		reply(device, request, 0, zeros, (size_t)getpagesize());
}

static void answer(int device, int control, const struct fuse_in_header *request)
{
	static const struct fuse_init_out version = { .major = FUSE_KERNEL_VERSION,
						      .minor = FUSE_KERNEL_MINOR_VERSION };
	static const struct fuse_open_out opened = { .open_flags = FOPEN_NOFLUSH };
	struct fuse_attr_out file = {
		.attr_valid = INT32_MAX,
		.attr = { .ino = 1, .nlink = 1, .mode = S_IFREG | 0400, .size = MAX_PAGE_SIZE },
	};

	switch (request->opcode) {
	case FUSE_INIT:
		reply(device, request, 0, &version, sizeof(version));
		break;
	case FUSE_GETATTR:
		reply(device, request, 0, &file, sizeof(file));
		break;
	case FUSE_OPEN:
		reply(device, request, 0, &opened, sizeof(opened));
		break;
	case FUSE_READ:
		answer_read(device, control, request);
		break;
	case FUSE_INTERRUPT:
	case FUSE_FORGET:
		break;
	default:
		reply(device, request, ENOSYS, NULL, 0);
	}
}

static void serve(int device, int control)
{
	static union {
		struct fuse_in_header header;
		char bytes[2 * MAX_PAGE_SIZE];
	} request;

	task_name("fuse-server");
	while (read(device, &request, sizeof(request)) > 0)
		answer(device, control, &request.header);
	_exit(0);
}

static int mount_file(int device)
{
	int context = must(fsopen("fuse", FSOPEN_CLOEXEC));
	char number[16];
	int root;

	snprintf(number, sizeof(number), "%d", device);
	must(fsconfig(context, FSCONFIG_SET_STRING, "fd", number, 0));
	must(fsconfig(context, FSCONFIG_SET_STRING, "rootmode", "100000", 0));
	must(fsconfig(context, FSCONFIG_SET_STRING, "user_id", "0", 0));
	must(fsconfig(context, FSCONFIG_SET_STRING, "group_id", "0", 0));
	must(fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0));
	root = must(fsmount(context, FSMOUNT_CLOEXEC, 0));
	close(context);
	return root;
}

static int mapped_file;

static void evict_page(const struct gate *gate, char *page)
{
	must(madvise(page, gate->page_size, MADV_DONTNEED));
	posix_fadvise(mapped_file, 0, 0, POSIX_FADV_DONTNEED);
}

static char *await_read(const struct gate *gate)
{
	char token;

	must(read(gate->fd, &token, 1));
	return gate->memory;
}

static void allow_read(const struct gate *gate, char *page __attribute__((unused)))
{
	must(write(gate->fd, "", 1));
}

struct gate gate_fuse(void)
{
	struct gate gate = { .shut = evict_page, .await = await_read, .open = allow_read };
	int device = must(open("/dev/fuse", O_RDWR | O_CLOEXEC));
	int root = mount_file(device);
	struct stat status;
	int control[2];
	char path[32];

	must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, control));
	if (!task_fork())
		serve(device, control[1]);
	close(device);
	close(control[1]);
	gate.fd = control[0];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", root);
	mapped_file = must(open(path, O_RDONLY | O_CLOEXEC));
	/* The kernel takes the file for empty until it has asked for its size. */
	must(fstat(mapped_file, &status));
	gate.page_size = (size_t)getpagesize();
	must(gate.memory = mmap(NULL, gate.page_size, PROT_READ, MAP_PRIVATE, mapped_file, 0));
	must(madvise(gate.memory, gate.page_size, MADV_RANDOM));
	return gate;
}
