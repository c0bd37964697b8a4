// SPDX-License-Identifier: MIT
#include "tests/bench/tracers.h"

#include <bpf/bpf.h>
#include <dirent.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/base/array.h"
#include "tests/bench/synthetic.h"

/* Waits get this many microseconds to end, after the hook that begins them is detached. */
#define LAST_WAITS 2000

static void start(struct switched_tracer *tracer)
{
	int input[2], output[2], sockets[2];
	char byte = '\n', *line;

	bench_check(pipe2(input, O_CLOEXEC) || pipe2(output, O_CLOEXEC) ||
		    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) ||
		    asprintf(&line, "LD_PRELOAD=$BUILD/tests/bench/release_links.so exec %s",
			     tracer->command) < 0);
	tracer->pid = fork();
	bench_check(tracer->pid < 0);
	if (!tracer->pid) {
		/* A stopped tracer would never notice that its input has ended. */
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		dup2(input[0], STDIN_FILENO);
		dup2(output[1], STDOUT_FILENO);
		dup2(sockets[1], RELEASE_SOCKET);
		execlp("bash", "bash", "-c", line, NULL);
		_exit(127);
	}
	free(line);
	close(input[0]);
	close(output[1]);
	close(sockets[1]);
	tracer->input = input[1];
	tracer->output = output[0];
	tracer->socket = sockets[0];
	bench_check(write(tracer->input, &byte, 1) != 1 || read(tracer->output, &byte, 1) != 1);
}

static void end(struct switched_tracer *tracer)
{
	int status;

	close(tracer->input);
	kill(tracer->pid, SIGCONT);
	bench_check(waitpid(tracer->pid, &status, 0) < 0 || status);
	close(tracer->output);
	close(tracer->socket);
	tracer->pid = 0;
}

/* Calls @visit with a copy of each of the tracer's descriptors whose name has @kind in it. */
static void for_descriptors(struct switched_tracer *tracer, const char *kind,
			    void (*visit)(struct switched_tracer *tracer, int copy, int number))
{
	int process = pidfd_open(tracer->pid, 0);
	char path[32];
	DIR *folder;

	snprintf(path, sizeof(path), "/proc/%d/fd", tracer->pid);
	folder = opendir(path);
	bench_check(!folder || process < 0);
	for (const struct dirent *entry; (entry = readdir(folder));) {
		int number = (int)strtol(entry->d_name, NULL, 10), copy;
		char name[64] = "";

		if (readlinkat(dirfd(folder), entry->d_name, name, sizeof(name) - 1) < 0 ||
		    strncmp(name, "anon_inode:", strlen("anon_inode:")) != 0 || !strstr(name, kind))
			continue;
		copy = pidfd_getfd(process, number, 0);
		bench_check(copy < 0);
		visit(tracer, copy, number);
	}
	closedir(folder);
	close(process);
}

/* Our copy becomes the link's only descriptor. */
static void take_link(struct switched_tracer *tracer, int copy, int number)
{
	struct switched_hook *hook = &tracer->hooks[tracer->hook_count];
	struct bpf_link_info info = { 0 };
	uint32_t size = sizeof(info);

	bench_check(bpf_obj_get_info_by_fd(copy, &info, &size));
	if (info.type != BPF_LINK_TYPE_RAW_TRACEPOINT) {
		close(copy);
		return;
	}
	bench_check(++tracer->hook_count == TRACER_HOOKS_MAX);
	info.raw_tracepoint.tp_name = (uintptr_t)hook->tracepoint;
	info.raw_tracepoint.tp_name_len = sizeof(hook->tracepoint);
	bench_check(bpf_obj_get_info_by_fd(copy, &info, &size));
	hook->program = bpf_prog_get_fd_by_id(info.prog_id);
	hook->link = copy;
	bench_check(hook->program < 0 ||
		    write(tracer->socket, &number, sizeof(number)) != sizeof(number) ||
		    read(tracer->socket, &number, sizeof(number)) != sizeof(number));
}

static void enable_event(struct switched_tracer *tracer __attribute__((unused)), int copy,
			 int number __attribute__((unused)))
{
	bench_check(ioctl(copy, PERF_EVENT_IOC_ENABLE, 0) || close(copy));
}

static void disable_event(struct switched_tracer *tracer __attribute__((unused)), int copy,
			  int number __attribute__((unused)))
{
	bench_check(ioctl(copy, PERF_EVENT_IOC_DISABLE, 0) || close(copy));
}

void switched_open(struct switched_tracer *tracer, const char *command)
{
	tracer->command = command;
	start(tracer);
	for_descriptors(tracer, "link", take_link);
	switched_off(tracer);
}

void switched_open_empty(struct switched_tracer *tracer, const struct switched_tracer *model)
{
	static const struct bpf_insn nothing[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K },
						   { .code = BPF_JMP | BPF_EXIT } };

	tracer->hook_count = model->hook_count;
	for (size_t i = 0; i < model->hook_count; i++) {
		struct switched_hook *hook = &tracer->hooks[i];

		*hook = model->hooks[i];
		hook->program = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "empty", "Dual MIT/GPL",
					      nothing, ARRAY_SIZE(nothing), NULL);
		bench_check(hook->program < 0);
	}
}

/* This hook is on only while the others are, since perf ignores a task whose end it has missed. */
static bool begins_waits(const struct switched_hook *hook)
{
	return !strcmp(hook->tracepoint, "contention_begin");
}

/* A program that is typed by BTF names its tracepoint itself. */
static void attach(struct switched_tracer *tracer, bool beginnings)
{
	for (size_t i = 0; i < tracer->hook_count; i++) {
		struct switched_hook *hook = &tracer->hooks[i];
		struct bpf_prog_info info = { 0 };
		uint32_t size = sizeof(info);

		if (begins_waits(hook) != beginnings)
			continue;
		bench_check(bpf_obj_get_info_by_fd(hook->program, &info, &size));
		hook->link = bpf_raw_tracepoint_open(
			info.type == BPF_PROG_TYPE_TRACING ? NULL : hook->tracepoint,
			hook->program);
		bench_check(hook->link < 0);
	}
}

static void detach(struct switched_tracer *tracer, bool beginnings)
{
	for (size_t i = 0; i < tracer->hook_count; i++)
		if (begins_waits(&tracer->hooks[i]) == beginnings)
			close(tracer->hooks[i].link);
}

void switched_on(struct switched_tracer *tracer)
{
	attach(tracer, false);
	attach(tracer, true);
	if (tracer->pid) {
		for_descriptors(tracer, "perf_event", enable_event);
		kill(tracer->pid, SIGCONT);
	} else if (tracer->command) {
		start(tracer);
	}
}

void switched_off(struct switched_tracer *tracer)
{
	int status;

	detach(tracer, true);
	usleep(LAST_WAITS);
	detach(tracer, false);
	if (tracer->pid && !tracer->hook_count) {
		end(tracer);
	} else if (tracer->pid) {
		bench_check(kill(tracer->pid, SIGSTOP) ||
			    waitpid(tracer->pid, &status, WUNTRACED) < 0 || !WIFSTOPPED(status));
		for_descriptors(tracer, "perf_event", disable_event);
	}
}

void switched_close(struct switched_tracer *tracer)
{
	if (tracer->pid)
		end(tracer);
}
