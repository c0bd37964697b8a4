// SPDX-License-Identifier: MIT
#include "bpf/kernel/load_log.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <bpf/libbpf.h>

#include "model/base/error.h"

static struct load_failure failure;
static FILE *_Atomic debug_stream;

/* The verifier gives its reason on the last line of its log, before the statistics. */
static void keep_reason(char *log)
{
	char *end = strstr(log, "\nprocessed ") ?: strstr(log, "\n-- END"), *line;

	if (!end)
		return;
	*end = '\0';
	line = strrchr(log, '\n');
	snprintf(failure.reason, sizeof(failure.reason), "%s", line ? line + 1 : log);
}

static int on_message(enum libbpf_print_level level, const char *format, va_list args)
{
	FILE *stream = debug_stream;
	char *text;

	if (error_is_shortage(-errno))
		failure.shortage = -errno;
	if ((level != LIBBPF_WARN && !stream) || vasprintf(&text, format, args) < 0)
		return 0;
	if (stream)
		fputs(text, stream);
	if (level == LIBBPF_WARN) {
		sscanf(text, "libbpf: prog '%63[^']", failure.program);
		if (strstr(text, "PROG LOAD LOG"))
			keep_reason(text);
	}
	free(text);
	return 0;
}

const struct load_failure *load_log_begin(void)
{
	libbpf_set_print(on_message);
	failure = (struct load_failure){ 0 };
	errno = 0;
	return &failure;
}

void load_log_set_debug(FILE *stream)
{
	debug_stream = stream;
}

bool load_log_is_debug(void)
{
	return debug_stream;
}

void load_log_debug(const char *format, ...)
{
	FILE *stream = debug_stream;
	va_list args;

	va_start(args, format);
	if (stream)
		vfprintf(stream, format, args);
	va_end(args);
}
