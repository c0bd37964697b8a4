// SPDX-License-Identifier: MIT
#include "tests/load/stall.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include "tests/load/flags.h"

int stall_main(int argc, char **argv)
{
	const struct flag flags[] = { { 0 } };
	const char *fifo = *flags_parse(argc, argv, flags);
	char *const command[] = { "true", NULL };
	posix_spawn_file_actions_t actions;

	if (!fifo)
		errx(2, "name a FIFO");
	/* As after vfork, the parent sleeps until the child calls exec. */
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, fifo, O_RDONLY, 0);
	errno = posix_spawnp(NULL, command[0], &actions, NULL, command, environ);
	if (errno)
		err(1, "%s", fifo);
	posix_spawn_file_actions_destroy(&actions);
	return 0;
}
