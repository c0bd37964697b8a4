// SPDX-License-Identifier: MIT
#include "model/programs/reader_helper.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "model/base/clock.h"
#include "model/programs/command_line.h"

/* A space's files are closed after this long without a request, so that they can be unmounted. */
#define RELEASE_DELAY (300 * MILLISECOND)

/* No file can make a helper allocate more than this. */
#define HELPER_MEMORY_MAX ((rlim_t)1 << 30)

struct kept_space {
	struct address_space *space;
	uint64_t number;
	uint64_t release_at; /* 0 once it is released */
	size_t bytes, descriptors;
};

struct helper {
	int fd;
	struct kept_space spaces[HELPER_SPACES_MAX + 1]; /* the most recently used comes first */
	size_t count;
	struct helper_message message;
};

union descriptor_message {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

static void tell(struct helper *helper, enum helper_news news, int err, size_t size)
{
	helper->message.news = news;
	helper->message.err = err;
	send(helper->fd, &helper->message, offsetof(struct helper_message, payload) + size,
	     MSG_NOSIGNAL);
}

/* Moves the space of @request to the front, and opens it if it is new. */
static int select_space(struct helper *helper, const struct helper_request *request)
{
	struct kept_space kept = { .number = request->space };
	size_t at = 0;

	while (at < helper->count && helper->spaces[at].number != request->space)
		at++;
	if (at < helper->count) {
		kept = helper->spaces[at];
	} else {
		int err = address_space_open(&kept.space, request->pid);

		if (err)
			return err;
		helper->count++;
		tell(helper, HELPER_OPENED, 0, 0);
	}
	memmove(helper->spaces + 1, helper->spaces, at * sizeof(kept));
	helper->spaces[0] = kept;
	return 0;
}

static void trim_spaces(struct helper *helper)
{
	size_t kept = 0, bytes = 0, descriptors = 0;

	for (; kept < helper->count && kept < HELPER_SPACES_MAX; kept++) {
		bytes += helper->spaces[kept].bytes;
		descriptors += helper->spaces[kept].descriptors;
		if (kept &&
		    (bytes > HELPER_SPACE_BYTES_MAX || descriptors > HELPER_DESCRIPTORS_MAX))
			break;
	}
	while (helper->count > kept)
		address_space_close(helper->spaces[--helper->count].space);
}

/* A pid is not tied to one program, so the instance is checked after the read and not before. */
static void answer_command(struct helper *helper, const struct helper_request *request)
{
	int length = command_line_read(request->pid, helper->message.payload);

	tell(helper, HELPER_OPENED, 0, 0);
	tell(helper, HELPER_REPLIED, MIN(length, 0), (size_t)MAX(length, 0));
}

static void answer(struct helper *helper, const struct helper_request *request, size_t size)
{
	struct kept_space *kept = &helper->spaces[0];
	int err = select_space(helper, request);
	size_t mappings = 0;

	if (!err) {
		address_space_refresh(kept->space, request->time);
		address_space_mappings(kept->space, &mappings);
	}
	if (!mappings) {
		tell(helper, HELPER_REPLIED, err ?: -ESRCH, 0);
		trim_spaces(helper);
		return;
	}
	size = reader_handlers[request->kind](kept->space, request->payload, size,
					      helper->message.payload);
	tell(helper, HELPER_REPLIED, 0, size);
	kept->release_at = clock_now() + RELEASE_DELAY;
	kept->bytes = address_space_bytes(kept->space);
	kept->descriptors = address_space_descriptors(kept->space);
	trim_spaces(helper);
	address_space_trim_binaries();
}

/* Returns the timeout for poll() after which to call this again. */
static int release_spaces(struct helper *helper)
{
	uint64_t now = clock_now(), next = 0;

	for (struct kept_space *kept = helper->spaces; kept < helper->spaces + helper->count;
	     kept++) {
		if (kept->release_at > now) {
			next = kept->release_at;
		} else if (kept->release_at) {
			address_space_release(kept->space);
			kept->descriptors = address_space_descriptors(kept->space);
			kept->release_at = 0;
		}
	}
	return next ? clock_timeout(next) : -1;
}

/* Only the runtime of a sanitizer defines this. */
void __sanitizer_print_stack_trace(void) __attribute__((weak));

static void limit_self(void)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* A core dump would hold the memory of other programs. */
	prctl(PR_SET_DUMPABLE, 0);
	array_map_large();
	/* The shadow memory of a sanitizer would count. */
	if (!__sanitizer_print_stack_trace)
		setrlimit(RLIMIT_DATA, &(struct rlimit){ HELPER_MEMORY_MAX, HELPER_MEMORY_MAX });
}

static void serve(int fd)
{
	const size_t room = sizeof(struct helper_request) + READER_PAYLOAD_MAX;
	struct helper_request *request = malloc(room);
	static struct helper helper;

	limit_self();
	helper.fd = fd;
	helper.message.pid = getpid();
	tell(&helper, HELPER_STARTED, 0, 0);
	while (request) {
		ssize_t size;

		if (poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, release_spaces(&helper)) <= 0)
			continue;
		size = recv(fd, request, room, 0);
		if (size < (ssize_t)sizeof(*request))
			break;
		if (request->kind == READ_COMMAND)
			answer_command(&helper, request);
		else
			answer(&helper, request, (size_t)size - sizeof(*request));
	}
	free(request);
}

/* Each message to the launcher is a byte, and the socket for a new helper. */
static void launch_helpers(int fd, const void *unused __attribute__((unused)))
{
	for (;;) {
		union descriptor_message control;
		struct msghdr message = { .msg_iov = &(struct iovec){ &(char){ 0 }, 1 },
					  .msg_iovlen = 1,
					  .msg_control = &control,
					  .msg_controllen = sizeof(control) };
		int socket;

		if (recvmsg(fd, &message, 0) <= 0)
			return;
		if (!CMSG_FIRSTHDR(&message))
			continue;
		memcpy(&socket, CMSG_DATA(&control.header), sizeof(socket));
		if (!syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0)) {
			dup2(socket, fd);
			close(socket);
			serve(fd);
			return;
		}
		close(socket);
	}
}

int reader_helper_start_launcher(struct helper_process *launcher)
{
	return helper_process_start(launcher, launch_helpers, NULL);
}

int reader_helper_launch(const struct helper_process *launcher)
{
	union descriptor_message control = { .bytes = "" };
	struct msghdr message = { .msg_iov = &(struct iovec){ &(char){ 0 }, 1 },
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };
	int ends[2], err;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return -errno;
	control.header.cmsg_len = CMSG_LEN(sizeof(int));
	control.header.cmsg_level = SOL_SOCKET;
	control.header.cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(&control.header), &ends[1], sizeof(int));
	err = sendmsg(launcher->fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 ? -errno : 0;
	close(ends[1]);
	if (err)
		close(ends[0]);
	return err ?: ends[0];
}
