// SPDX-License-Identifier: MIT
#include "tests/load/clocks.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/load/task.h"

struct clocks clocks_open(const char *limited)
{
	struct clocks clocks = { .cpu_stat = -1 };

	pthread_getcpuclockid(pthread_self(), &clocks.cpu);
	clocks.schedstat = must(open("/proc/thread-self/schedstat", O_RDONLY));
	if (limited) {
		int directory = must(open(limited, O_PATH));

		clocks.cpu_stat = must(openat(directory, "cpu.stat", O_RDONLY));
		close(directory);
	}
	return clocks;
}

/* The number that follows @word in a file, or 0 if the word is not there. */
static int64_t number_after(int file, const char *word)
{
	char text[1024];
	const char *found;

	text[must(pread(file, text, sizeof(text) - 1, 0))] = '\0';
	found = strstr(text, word);
	return found ? strtoll(found + strlen(word), NULL, 10) : 0;
}

struct times clocks_read(const struct clocks *clocks)
{
	struct times times = { .wall = (int64_t)task_clock() };
	struct timespec cpu;

	must(clock_gettime(clocks->cpu, &cpu));
	times.cpu = cpu.tv_sec * (int64_t)NS_PER_SECOND + cpu.tv_nsec;
	times.queued = number_after(clocks->schedstat, " ");
	/* The first is cgroup v1's, and the second v2's. */
	if (clocks->cpu_stat >= 0)
		times.throttled = number_after(clocks->cpu_stat, "throttled_time") +
				  number_after(clocks->cpu_stat, "throttled_usec") * 1000;
	return times;
}

struct times clocks_since(const struct clocks *clocks, struct times start)
{
	struct times now = clocks_read(clocks);

	return (struct times){ now.wall - start.wall, now.cpu - start.cpu,
			       now.queued - start.queued, now.throttled - start.throttled };
}
