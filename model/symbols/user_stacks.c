// SPDX-License-Identifier: MIT
#include "model/symbols/user_stacks.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "model/symbols/user_symbols.h"

struct request {
	uint64_t id;
	uint32_t pid, count;
	uint64_t frames[USER_FRAMES_MAX];
};

struct reply {
	uint64_t id;
	char text[32768]; /* sent only up to its NUL */
};

/* If @symbols is NULL, the frames are written as addresses. */
static char *describe(struct user_symbols *symbols, const uint64_t *frames, size_t count)
{
	char *text = NULL, name[256];
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	for (size_t at = 0; at < count; at++) {
		/* Every frame but the first is a return address. */
		if (!symbols || !user_symbols_name(symbols, frames[at], at > 0, name, sizeof(name)))
			snprintf(name, sizeof(name), "%" PRIx64, frames[at]);
		name[strcspn(name, "\n")] = '\0';
		fprintf(out, "%s%s", at ? "\n" : "", name);
	}
	if (!fclose(out))
		return text;
	free(text);
	return NULL;
}

static void serve(int fd, const void *unused __attribute__((unused)))
{
	struct user_symbols symbols = { 0 };
	static struct reply reply;
	struct request request;

	while (recv(fd, &request, sizeof(request), 0) > 0) {
		char *text;

		user_symbols_select_process(&symbols, request.pid);
		text = describe(&symbols, request.frames, request.count);
		reply.id = request.id;
		snprintf(reply.text, sizeof(reply.text), "%s", text ?: "");
		helper_process_reply(fd, &reply, reply.text);
		free(text);
	}
}

int user_stacks_start(struct user_stacks *stacks)
{
	return helper_process_start(&stacks->helper, serve, NULL);
}

void user_stacks_stop(struct user_stacks *stacks)
{
	helper_process_stop(&stacks->helper);
}

char *user_stacks_as_hex(const uint64_t *frames, size_t count)
{
	return describe(NULL, frames, count);
}

void user_stacks_ask(struct user_stacks *stacks, uint64_t id, uint32_t pid, const uint64_t *frames,
		     size_t count)
{
	struct request request = { id, pid, (uint32_t)MIN(count, USER_FRAMES_MAX), { 0 } };
	size_t bytes = request.count * sizeof(*frames);

	memcpy(request.frames, frames, bytes);
	if (pid &&
	    helper_process_ask(&stacks->helper, &request, offsetof(struct request, frames) + bytes))
		stacks->pending++;
}

bool user_stacks_receive(struct user_stacks *stacks, struct name *stack, uint64_t deadline)
{
	static struct reply reply;

	if (!stacks->pending ||
	    !helper_process_receive(&stacks->helper, &reply, sizeof(reply), deadline))
		return false;
	stacks->pending--;
	*stack = (struct name){ .id = reply.id, .kind = NAME_STACK, .text = reply.text };
	return true;
}
