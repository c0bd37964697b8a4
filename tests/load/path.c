// SPDX-License-Identifier: MIT
#include "tests/load/path.h"

#include <alloca.h>
#include <ctype.h>
#include <elf.h>
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/load/flags.h"
#include "tests/load/task.h"

#define CODE_BYTES 65536
#define DEEP_FRAMES 200

/* Each of these functions keeps its name and its frame, as none is inlined or ends with a call. */
#ifdef __aarch64__
#define FRAME static __attribute__((noinline, used, target("branch-protection=pac-ret")))
#else
#define FRAME static __attribute__((noinline, used))
#endif
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

typedef void caller(void (*callee)(void));

static int holder_fd, waiter_fd;
static sem_t coming;
static pid_t waiter;
static void *code;

static void *release_when_awaited(void *unused)
{
	while (!sem_wait(&coming)) {
		task_await_state(waiter, 'S');
		task_sleep(2);
		must(flock(holder_fd, LOCK_UN));
	}
	return unused;
}

FRAME void path_wait(void)
{
	must(flock(holder_fd, LOCK_EX));
	waiter = gettid();
	sem_post(&coming);
	must(flock(waiter_fd, LOCK_EX));
	must(flock(waiter_fd, LOCK_UN));
	KEEP(0);
}

/* A frame of varying size is found from the frame pointer, which its callees may use otherwise. */
FRAME void path_varying(size_t bytes)
{
	char *room = alloca(bytes);

	path_wait();
	KEEP(room);
}

FRAME void path_plain(void)
{
	static size_t calls;

	path_varying(16 * (++calls % 7 + 1));
	KEEP(0);
}

/* Its untouched pages cannot be read from a hook. */
FRAME void path_gap(void)
{
	char room[20000];

	madvise((void *)(((uintptr_t)room + 4095) & ~(uintptr_t)4095), 8192, MADV_DONTNEED);
	path_wait();
	KEEP(room);
}

/* No copy of the stack reaches across this frame. */
FRAME void path_large(void)
{
	char room[100000];

	path_wait();
	KEEP(room);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
FRAME void path_recurse(int depth)
{
	if (depth)
		path_recurse(depth - 1);
	else
		path_wait();
	KEEP(0);
}

FRAME void path_deep(void)
{
	path_recurse(DEEP_FRAMES);
	KEEP(0);
}

FRAME void path_handler(int number)
{
	path_wait();
	KEEP(number);
}

FRAME void path_signal(void)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = path_handler }, NULL);
	raise(SIGUSR1);
	KEEP(0);
}

FRAME void *path_thread_start(void *unused)
{
	path_wait();
	KEEP(0);
	return unused;
}

FRAME void path_thread(void)
{
	pthread_join(task_spawn(path_thread_start, NULL), NULL);
}

/* All code is mapped at one address, as a library is that is loaded after another was unloaded. */
static void map_code(int protection, int flags, int fd)
{
	code = mmap(code, CODE_BYTES, protection, MAP_PRIVATE | flags | (code ? MAP_FIXED : 0), fd,
		    0);
	must(code == MAP_FAILED ? -1 : 0);
}

FRAME void path_generated(const void *instructions, size_t size)
{
	map_code(PROT_READ | PROT_WRITE | PROT_EXEC, MAP_ANONYMOUS, -1);
	memcpy(code, instructions, size);
	__builtin___clear_cache(code, (char *)code + size);
	((caller *)code)(path_wait);
	KEEP(0);
}

/* Both call their argument. The second points the frame pointer at stack words that are no frame.
 */
#ifdef __aarch64__
static const uint32_t with_frame[] = { 0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0 };
static const uint32_t without_frame[] = { 0xa9bf7bfd, 0xd28eeee9, 0xa9bf27e9, 0x910003fd,
					  0xd63f0000, 0x910043ff, 0xa8c17bfd, 0xd65f03c0 };
#else
static const char with_frame[] = "\x55\x48\x89\xe5\xff\xd7\x5d\xc3";
static const char without_frame[] = "\x55\x6a\x77\x6a\x77\x48\x89\xe5\xff\xd7\x58\x58\x5d\xc3";
#endif

FRAME void path_jit(void)
{
	path_generated(with_frame, sizeof(with_frame));
	KEEP(0);
}

FRAME void path_frameless_jit(void)
{
	path_generated(without_frame, sizeof(without_frame));
	KEEP(0);
}

FRAME void path_library(void)
{
	((caller *)((char *)code + ((Elf64_Ehdr *)code)->e_entry))(path_wait);
	KEEP(0);
}

static const struct path {
	const char *name;
	void (*run)(void);
} paths[] = {
	{ "plain", path_plain },   { "gap", path_gap },
	{ "large", path_large },   { "deep", path_deep },
	{ "signal", path_signal }, { "thread", path_thread },
	{ "jit", path_jit },	   { "frameless-jit", path_frameless_jit },
	{ NULL, path_library },
};

/* Any other name is that of a library without relocations, whose entry point is a caller. */
static const struct path *prepare_path(const char *name)
{
	const struct path *path = paths;
	int fd;

	while (path->name && strcmp(path->name, name) != 0)
		path++;
	if (!path->name) {
		fd = must(open(name, O_RDONLY));
		map_code(PROT_READ | PROT_EXEC, 0, fd);
		close(fd);
	}
	return path;
}

/* The arguments are paths. A number before one says how often to wait on it and on those after it.
 */
int path_main(int argc, char **argv)
{
	const char *file = "path.lock";
	unsigned int count = 1;
	const struct flag flags[] = {
		{ "file", "the file to lock (path.lock)", .text = &file },
		{ 0 },
	};
	char **names = flags_parse(argc, argv, flags);
	sigset_t go_on;
	int number;

	sigemptyset(&go_on);
	sigaddset(&go_on, SIGUSR2);
	pthread_sigmask(SIG_BLOCK, &go_on, NULL);
	holder_fd = must(open(file, O_RDONLY | O_CREAT, 0600));
	waiter_fd = must(open(file, O_RDONLY));
	sem_init(&coming, 0, 0);
	task_spawn(release_when_awaited, NULL);
	for (; *names; names++) {
		const struct path *path;

		if (isdigit(**names))
			count = (unsigned int)strtoul(*names++, NULL, 10);
		path = prepare_path(*names ?: "");
		for (unsigned int i = 0; i < count; i++) {
			path->run();
			/* The compiler must not give the first round a call of its own. */
			__asm__ volatile("" : "+r"(i));
		}
		puts("{\"event\":\"done\"}");
		sigwait(&go_on, &number);
	}
	return 0;
}
