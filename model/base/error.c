// SPDX-License-Identifier: MIT
#include "model/base/error.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "model/base/array.h"

#define CAUSE_MAX 256

int error_set(struct error *error, int code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(error->text, sizeof(error->text), format, args);
	va_end(args);
	return code;
}

int error_system(struct error *error, int code, const char *format, ...)
{
	char action[sizeof(error->text) - CAUSE_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(action, sizeof(action), format, args);
	va_end(args);
	return error_set(error, code, "%s: %s", action, error_cause(code));
}

/* A thread also fails to start with EAGAIN when its stack finds no room. */
static bool has_room_for_stack(void)
{
	pthread_attr_t defaults;
	size_t size;
	void *stack;

	pthread_attr_init(&defaults);
	pthread_attr_getstacksize(&defaults, &size);
	pthread_attr_destroy(&defaults);
	stack = mmap(NULL, size + (size_t)getpagesize(), PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	return stack != MAP_FAILED && !munmap(stack, size + (size_t)getpagesize());
}

/* Appends the limits of this process that are set and can cause @code. */
static void list_limits(char *out, size_t size, int code)
{
	static const struct {
		int code;
		unsigned int resource;
		const char *what, *unit;
		unsigned int shift;
		char option;
	} limits[] = {
		{ -EMFILE, RLIMIT_NOFILE, "descriptors", "", 0, 'n' },
		{ -ENOMEM, RLIMIT_AS, "address space", " KiB", 10, 'v' },
		{ -ENOMEM, RLIMIT_DATA, "data", " KiB", 10, 'd' },
		{ -EFBIG, RLIMIT_FSIZE, "a file's size", " bytes", 0, 'f' },
		{ -EAGAIN, RLIMIT_NPROC, "the user's tasks", "", 0, 'u' },
	};

	for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
		size_t used = strlen(out);
		struct rlimit limit;

		/* Root is exempt from the limit on tasks. */
		if (limits[i].code != code || (code == -EAGAIN && !getuid()) ||
		    getrlimit(limits[i].resource, &limit) || limit.rlim_cur == RLIM_INFINITY)
			continue;
		snprintf(out + used, size - used, "; the limit on %s is %ju%s (ulimit -%c)",
			 limits[i].what, (uintmax_t)limit.rlim_cur >> limits[i].shift,
			 limits[i].unit, limits[i].option);
	}
}

const char *error_cause(int code)
{
	static _Thread_local char cause[CAUSE_MAX];
	char description[64], limits[176] = "";
	/* Mention the cgroup's limits without reading them, since cgroupfs can hang. */
	const char *others = "";

	if (code == -EAGAIN && !has_room_for_stack())
		code = -ENOMEM;
	list_limits(limits, sizeof(limits), code);
	if (code == -EAGAIN) {
		/* The room for a stack may be new, since another thread can have freed it. */
		list_limits(limits, sizeof(limits), -ENOMEM);
		others =
			*limits ?
				", or the cgroup's pids.max has been reached" :
				"; the limit on tasks has been reached, in the cgroup (pids.max) or the machine";
	} else if (code == -ENOMEM && !*limits) {
		others = "; the cgroup (memory.max) or the machine is short of memory";
	} else if (code == -ENFILE) {
		others = "; the limit is fs.file-max";
	}
	snprintf(cause, sizeof(cause), "%s%s%s",
		 strerror_r(-code, description, sizeof(description)), limits, others);
	return cause;
}

bool error_is_shortage(int code)
{
	return code == -EMFILE || code == -ENFILE || code == -ENOMEM;
}
