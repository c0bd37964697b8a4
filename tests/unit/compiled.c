// SPDX-License-Identifier: MIT
#include "tests/unit/compiled.h"

#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/fixture.h"

static char folder[64];

int compiled_enter(void **state UNUSED)
{
	snprintf(folder, sizeof(folder), "/tmp/locktop-test.XXXXXX");
	return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_file(const char *path, const struct stat *status UNUSED, int type UNUSED,
		       struct FTW *place UNUSED)
{
	return remove(path);
}

int compiled_leave(void **state UNUSED)
{
	return chdir("/") ?: nftw(folder, remove_file, 8, FTW_DEPTH | FTW_PHYS);
}

void compiled_write(const char *path, const char *text)
{
	FILE *file = fopen(path, "we");

	assert_non_null(file);
	fputs(text, file);
	assert_int_equal(fclose(file), 0);
}

void compiled_run(const char *commands)
{
	char *arguments[] = { "sh", "-ec", (char *)commands, NULL };
	int status = -1;
	pid_t shell;

	assert_int_equal(posix_spawnp(&shell, "sh", NULL, NULL, arguments, environ), 0);
	waitpid(shell, &status, 0);
	assert_int_equal(status, 0);
}

struct binary *compiled_open(const char *path)
{
	struct binary *binary = binary_open(&(struct binary_location){ path + 1, ".", path });

	assert_non_null(binary);
	return binary;
}

uint64_t compiled_address(const struct binary *binary, const char *symbol)
{
	struct binary_symbol found = { 0 };

	assert_true(binary_symbol_named(binary, symbol, &found));
	return found.start;
}
