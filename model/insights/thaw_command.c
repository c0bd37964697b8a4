// SPDX-License-Identifier: MIT
#include "model/insights/thaw_command.h"

#include <stdio.h>
#include <string.h>

#define COMM_LENGTH_MAX 15
#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+,:@%="

/*
 * Turns "comm[tid]:/path", a mount in that task's namespace, into a path through /proc. A comm can
 * itself look like that, so exactly one reading has to fit.
 */
static bool path_through_task(char path[THAW_COMMAND_MAX], const char *mount)
{
	int readings = 0;
	bool usable = false;

	for (const char *at = mount; *at && at <= mount + COMM_LENGTH_MAX; at++) {
		int digits = *at == '[' ? (int)strspn(at + 1, "0123456789") : 0;

		if (!digits || strncmp(at + 1 + digits, "]:/", 3) != 0)
			continue;
		readings++;
		/* A task outside our PID namespace has the id 0. */
		usable = at[1] != '0';
		snprintf(path, THAW_COMMAND_MAX, "/proc/%.*s/root%s", digits, at + 1,
			 at + digits + 3);
	}
	return readings == 1 && usable;
}

/* Plain quotes suit every shell. Where they will not do, this uses $'...' with octal escapes. */
static void quote(char *out, const char *path)
{
	bool plain = !path[strspn(path, PLAIN)], escaped = false;
	char body[4 * THAW_COMMAND_MAX], *end = body;

	for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
		/* A line may be wrapped at a space, which would hide a run of them. */
		bool escapes = *at < ' ' || *at > '~' || *at == '\'' || *at == '\\' ||
			       (*at == ' ' && at[1] == ' ');

		end += sprintf(end, escapes ? "\\%03o" : "%c", *at);
		escaped |= escapes;
	}
	sprintf(out, plain ? "%s" : escaped ? "$'%s'" : "'%s'", body);
}

bool thaw_command(char command[THAW_COMMAND_MAX], const char *mount)
{
	char path[THAW_COMMAND_MAX], word[4 * THAW_COMMAND_MAX + 3];

	if (mount && *mount == '/')
		snprintf(path, sizeof(path), "%s", mount);
	else if (!mount || !path_through_task(path, mount))
		return false;
	quote(word, path);
	return snprintf(command, THAW_COMMAND_MAX, "fsfreeze --unfreeze %s", word) <
	       THAW_COMMAND_MAX;
}
