/* SPDX-License-Identifier: MIT */
/*
 * What lockload's threads and processes need of the system: a clock, names, cgroups and a
 * look at each other's state. Any thread may call these, and a failure ends the program.
 */
#ifndef TESTS_LOAD_TASK_H
#define TESTS_LOAD_TASK_H

#include <pthread.h>
#include <stdint.h>
#include <sys/types.h>

#define NS_PER_MS 1e6
#define NS_PER_SECOND 1e9

/* Gives the result of a system call, or ends the program with the call's text and errno. */
#define must(call) task_must((long)(call), #call)
int task_must(long result, const char *call);

uint64_t task_clock(void);
void task_sleep(double ms);
void task_name(const char *name);

/* Keeps the calling thread on one of the CPUs that it may use, counting round if need be. */
void task_pin(unsigned int nth);

/* Threads get a small stack, so that thousands fit. */
pthread_t task_spawn(void *(*run)(void *), void *argument);

/* Forks a child that is killed when the calling thread ends. */
pid_t task_fork(void);

/* Moves the calling process, or the calling thread alone, to the cgroup in a directory. */
void task_move_process(const char *cgroup);
void task_move_thread(const char *cgroup);

/* Returns once a thread of this process is in a state, given as in /proc/PID/stat. */
void task_await_state(pid_t tid, char state);

static inline void task_await_blocked(pid_t tid)
{
	task_await_state(tid, 'D');
}

#endif
