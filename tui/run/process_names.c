// SPDX-License-Identifier: MIT
#include "tui/run/process_names.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "model/base/helper_process.h"
#include "model/base/str.h"
#include "tui/format/text.h"

#define COMM_LENGTH_MAX 15

/* Reading a command line takes the process's mmap_lock, which may be the lock that is stuck. */
#define ANSWER_TIMEOUT (250 * MILLISECOND)
/* After this many timeouts, the remaining processes are known by their comm alone. */
#define TIMEOUTS_MAX 8

struct program {
	char path[PATH_MAX], first_argument[PATH_MAX];
};

struct search {
	const filter_names *names;
	filter_numbers *pids;
	bool found[FILTER_ITEMS_MAX];
	struct helper_process helper;
	unsigned int timeouts, unread;
};

static void read_proc_file(uint32_t pid, const char *file, char *text, size_t size)
{
	char path[64];
	ssize_t length;
	int fd;

	snprintf(path, sizeof(path), "/proc/%u/%s", pid, file);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	length = fd < 0 ? 0 : read(fd, text, size - 1);
	text[length > 0 ? length : 0] = '\0';
	if (fd >= 0)
		close(fd);
}

static void serve_programs(int fd, const void *context __attribute__((unused)))
{
	uint32_t pid;

	while (read(fd, &pid, sizeof(pid)) == sizeof(pid)) {
		struct program program = { 0 };
		char link[64];

		snprintf(link, sizeof(link), "/proc/%u/exe", pid);
		if (readlink(link, program.path, sizeof(program.path) - 1) > 0 &&
		    str_has_suffix(program.path, " (deleted)"))
			*strrchr(program.path, ' ') = '\0';
		read_proc_file(pid, "cmdline", program.first_argument,
			       sizeof(program.first_argument));
		helper_process_reply(fd, &program, program.first_argument);
	}
}

static bool read_program(struct search *search, uint32_t pid, struct program *program)
{
	struct helper_process *helper = &search->helper;

	if (search->timeouts == TIMEOUTS_MAX ||
	    (!helper->pid && helper_process_start(helper, serve_programs, NULL)))
		return false;
	if (helper_process_ask(helper, &pid, sizeof(pid)) &&
	    helper_process_receive(helper, program, sizeof(*program), clock_now() + ANSWER_TIMEOUT))
		return true;
	helper_process_stop(helper);
	search->timeouts++;
	return false;
}

static bool path_has_name(const char *path, const char *name)
{
	return !strcmp(path, name) || !strcmp(basename(path), name);
}

/* @program is NULL if it could not be read. */
static bool has_name(const char *comm, const struct program *program, const char *name)
{
	char resolved[PATH_MAX];

	if (!program)
		return !strncmp(comm, basename(name), COMM_LENGTH_MAX);
	/* A login shell has a dash before its name. */
	return !strcmp(comm, name) || path_has_name(program->path, name) ||
	       path_has_name(program->first_argument + (*program->first_argument == '-'), name) ||
	       (strchr(name, '/') && !strcmp(basename(name), basename(program->path)) &&
		realpath(name, resolved) && !strcmp(resolved, program->path));
}

static int visit_process(struct search *search, uint32_t pid, struct error *error)
{
	struct program program;
	bool known = read_program(search, pid, &program), wanted = false;
	char comm[128];

	search->unread += !known;
	read_proc_file(pid, "comm", comm, sizeof(comm));
	if (!str_has_suffix(comm, "\n"))
		return 0;
	*strrchr(comm, '\n') = '\0';
	for (size_t i = 0; i < search->names->count; i++)
		if (has_name(comm, known ? &program : NULL, search->names->items[i].text))
			wanted = search->found[i] = true;
	if (!wanted)
		return 0;
	if (search->pids->count == FILTER_ITEMS_MAX)
		return error_set(error, -EINVAL,
				 "-p matches more than %d processes; give their parent's id, or -G",
				 FILTER_ITEMS_MAX);
	return array_push(search->pids, pid) ? error_system(error, -ENOMEM, "cannot read -p") : 0;
}

static int visit_processes(struct search *search, struct error *error)
{
	DIR *proc = opendir("/proc");
	const struct dirent *entry;
	int err = 0;

	if (!proc)
		return error_system(error, -errno, "cannot list the processes in /proc");
	while (!err && (entry = readdir(proc))) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0 && pid != getpid() && pid != search->helper.pid)
			err = visit_process(search, (uint32_t)pid, error);
	}
	closedir(proc);
	helper_process_stop(&search->helper);
	return err;
}

int process_names_find(const filter_names *names, filter_numbers *pids, struct error *error)
{
	struct search search = { .names = names, .pids = pids };
	int err = names->count ? visit_processes(&search, error) : 0;

	if (search.unread)
		text_complain(
			"-p could not read the command line of %u process%s, and went by the comm",
			search.unread, search.unread == 1 ? "" : "es");
	for (size_t i = 0; !err && i < names->count; i++)
		if (!search.found[i])
			err = error_set(error, -EINVAL, "there is no process named '%.100s'%s",
					names->items[i].text,
					strchr(names->items[i].text, ' ') ?
						"; put commas between names" :
						"");
	return err;
}
