// SPDX-License-Identifier: MIT
#include "model/symbols/user_stacks.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>

#include "model/symbols/user_symbols.h"

struct question {
	uint64_t id;
	uint32_t pid, count;
	uint64_t frames[USER_FRAMES_MAX];
};

struct answer {
	uint64_t id;
	char text[32768]; /* sent only up to its end */
};

/* @programs may be NULL for no names. */
static char *describe(struct user_symbols *programs, const uint64_t *frames, size_t count)
{
	char *text = NULL, name[256];
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	for (size_t at = 0; at < count; at++) {
		/* All but the first are return addresses, which can lie just past their function.
		 */
		if (!programs ||
		    !user_symbols_name(programs, frames[at], at > 0, name, sizeof(name)))
			snprintf(name, sizeof(name), "%" PRIx64, frames[at]);
		name[strcspn(name, "\n")] = '\0';
		fprintf(out, "%s%s", at ? "\n" : "", name);
	}
	if (!fclose(out))
		return text;
	free(text);
	return NULL;
}

static void serve(int fd, const void *context)
{
	struct user_symbols programs = { 0 };
	static struct answer answer;
	struct question question;

	(void)context;
	while (recv(fd, &question, sizeof(question), 0) > 0) {
		char *text;

		user_symbols_enter(&programs, question.pid);
		text = describe(&programs, question.frames, question.count);
		answer.id = question.id;
		snprintf(answer.text, sizeof(answer.text), "%s", text ?: "");
		send(fd, &answer, offsetof(struct answer, text) + strlen(answer.text) + 1,
		     MSG_NOSIGNAL);
		free(text);
	}
}

int user_stacks_start(struct user_stacks *users)
{
	return helper_process_start(&users->helper, serve, NULL);
}

void user_stacks_stop(struct user_stacks *users)
{
	helper_process_stop(&users->helper);
}

char *user_stacks_bare(const uint64_t *frames, size_t count)
{
	return describe(NULL, frames, count);
}

void user_stacks_ask(struct user_stacks *users, uint64_t id, uint32_t pid, const uint64_t *frames,
		     size_t count)
{
	struct question question = { .id = id,
				     .pid = pid,
				     .count = count < USER_FRAMES_MAX ? (uint32_t)count :
									USER_FRAMES_MAX };

	memcpy(question.frames, frames, question.count * sizeof(*frames));
	if (pid && helper_process_ask(&users->helper, &question,
				      offsetof(struct question, frames) +
					      question.count * sizeof(*frames)))
		users->pending++;
}

bool user_stacks_receive(struct user_stacks *users, struct name *stack, uint64_t deadline)
{
	static struct answer answer;

	if (!users->pending ||
	    !helper_process_receive(&users->helper, &answer, sizeof(answer), deadline))
		return false;
	users->pending--;
	*stack = (struct name){ .id = answer.id, .kind = NAME_STACK, .text = answer.text };
	return true;
}
