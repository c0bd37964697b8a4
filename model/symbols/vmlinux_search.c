// SPDX-License-Identifier: MIT
#include "model/symbols/vmlinux_search.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/utsname.h>

#include "model/base/clock.h"

#define ANSWER_TIMEOUT (3 * SECOND)

/* The helper sends each path before it opens the file, then the variables, and then the result. */
struct answer {
	enum {
		ANSWER_PATH,
		ANSWER_OBJECT,
		ANSWER_FOUND,
		ANSWER_NOT_FOUND
	} topic;
	uint64_t address, size;
	char text[1024];
};

static void send_answer(int fd, struct answer *answer, const char *text)
{
	snprintf(answer->text, sizeof(answer->text), "%s", text);
	helper_process_reply(fd, answer, answer->text);
}

static bool try_file(int fd, const struct kernel_start *start, const char *path)
{
	struct answer answer = { .topic = ANSWER_PATH };
	struct symtab objects = { 0 };
	struct error ignored;
	bool found;

	send_answer(fd, &answer, path);
	found = !vmlinux_read(&objects, start, path, &ignored);
	answer.topic = ANSWER_OBJECT;
	for (size_t i = 0; found && i < objects.entries.count; i++) {
		const struct symtab_entry *entry = &objects.entries.items[i];

		answer.address = entry->address;
		answer.size = entry->size;
		send_answer(fd, &answer, objects.text.items + entry->name);
	}
	symtab_free(&objects);
	return found;
}

static void serve(int fd, const void *unused __attribute__((unused)))
{
	/* The kernel's release goes between the two parts. */
	static const char *const patterns[][2] = {
		{ "/usr/lib/debug/boot/vmlinux-", "" },
		{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
		{ "/boot/vmlinux-", "" },
		{ "/lib/modules/", "/build/vmlinux" },
	};
	char path[VMLINUX_PATH_BYTES];
	struct kernel_start start;
	struct utsname system;
	bool found = false;

	if (recv(fd, &start, sizeof(start), 0) != sizeof(start))
		return;
	uname(&system);
	for (size_t i = 0; !found && i < ARRAY_SIZE(patterns); i++) {
		snprintf(path, sizeof(path), "%s%s%s", patterns[i][0], system.release,
			 patterns[i][1]);
		found = try_file(fd, &start, path);
	}
	send_answer(fd, &(struct answer){ .topic = found ? ANSWER_FOUND : ANSWER_NOT_FOUND }, "");
}

int vmlinux_search_start(struct helper_process *helper)
{
	return helper_process_start(helper, serve, NULL);
}

int vmlinux_search(struct helper_process *helper, const struct kernel_start *start,
		   struct symtab *objects, char path[VMLINUX_PATH_BYTES])
{
	struct answer answer;

	snprintf(path, VMLINUX_PATH_BYTES, "the process that looks for a vmlinux");
	helper_process_ask(helper, start, sizeof(*start));
	while (helper_process_receive(helper, &answer, sizeof(answer),
				      clock_now() + ANSWER_TIMEOUT)) {
		if (answer.topic == ANSWER_PATH)
			snprintf(path, VMLINUX_PATH_BYTES, "%.*s", VMLINUX_PATH_BYTES - 1,
				 answer.text);
		else if (answer.topic != ANSWER_OBJECT)
			return answer.topic == ANSWER_FOUND ? 0 : -ENOENT;
		else if (symtab_add(objects, SYMBOL_OBJECT, answer.address, answer.size,
				    answer.text, NULL))
			return -ENOMEM;
	}
	return helper_process_has_died(helper) ? -EPIPE : -ETIMEDOUT;
}
