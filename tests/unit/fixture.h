/* SPDX-License-Identifier: MIT */
/*
 * Samples for tests, from a compact description. Ids are derived from the text, so that equal
 * names are the same task, lock, cgroup or stack. A failure fails the running cmocka test.
 *
 *	fixture_store(&store);
 *	FIXTURE_ADD(&store,
 *		    { .comm = "db", .tid = 7, .lock = "inode.i_rwsem", .length = MILLISECOND },
 *		    { .comm = "cp", .tid = 8, .holder = "db", .holder_tid = 7, .open = true });
 */
#ifndef LOCKTOP_TESTS_UNIT_FIXTURE_H
#define LOCKTOP_TESTS_UNIT_FIXTURE_H

#include <locale.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "model/store/store.h"

#define UNUSED __attribute__((unused))

/* A test program's main(), in a known locale and time zone. */
#define RUN_TESTS(...)                                             \
	int main(void)                                             \
	{                                                          \
		const struct CMUnitTest tests[] = { __VA_ARGS__ }; \
                                                                   \
		setenv("TZ", "UTC", true);                         \
		setlocale(LC_CTYPE, "C.UTF-8");                    \
		return cmocka_run_group_tests(tests, NULL, NULL);  \
	}

/* When the first interval starts: on the monotonic clock, and at 2026-01-02T03:04:05Z. */
#define FIXTURE_START (1000 * SECOND)
#define FIXTURE_WALL (1767323045 * SECOND)

/*
 * Whatever is left out is ID_NONE. The texts "(other)", "[irq]", "[softirq]" and "(readers)"
 * stand for the other fixed ids.
 */
struct fixture_wait {
	const char *stack, *user_stack; /* frames from the caller outwards, with '\n' between */
	const char *comm;
	uint32_t tid, pid; /* the latter is the former if left out */
	const char *cgroup;
	const char *lock, *object; /* for a file lock, the byte range and the file */
	uint64_t address;	   /* for a kernel lock, made up from the two texts if left out */
	const char *holder, *holder_cgroup, *holder_stack;
	uint32_t holder_tid, holder_pid;
	const char *command, *holder_command;
	uint32_t ns_pid, holder_ns_pid; /* the inner tid is as far from it as the outer ones are */
	enum wait_type type;
	uint16_t cpu;
	uint8_t flags; /* WAIT_SLEPT is added unless all of the length is spin */

	uint64_t length;    /* of each wait, or its age; what exceeds the interval came before it */
	uint64_t spin;	    /* of each wait; spinlocks and rwlocks spin throughout */
	unsigned int count; /* 1 if left out */
	bool open, holder_gone;

	/* With ticks, a holder sample stands for the waits' time in the interval. */
	unsigned int ticks;
	enum holder_state state;
	const char *running_stack;
	const char *cause; /* a device, or with a quota or a weight a cgroup */
	uint32_t quota_us; /* in each 100 ms */
	uint16_t weight;
};

#define FIXTURE_WAITS(...)                            \
	(const struct fixture_wait[]){ __VA_ARGS__ }, \
		sizeof((const struct fixture_wait[]){ __VA_ARGS__ }) / sizeof(struct fixture_wait)

/* Adds the next second to a store. */
#define FIXTURE_ADD(store, ...) fixture_add(store, FIXTURE_WAITS(__VA_ARGS__))
void fixture_add(struct store *store, const struct fixture_wait *waits, size_t count);

/*
 * "db7", with Linux 6.12.9 and 8 CPUs: 0 to 3 on socket and node 0, and the rest on 1. All classes
 * are traced.
 */
void fixture_machine(struct machine *machine);

/* An empty store of that machine, with the limits of a live run. */
void fixture_store(struct store *store);

/* An empty sample of a second, counted from 0, and one of the second after a store's newest. */
struct sample *fixture_sample(unsigned int second);
struct sample *fixture_next(const struct store *store);

/* Adds waits and their names to a sample. */
void fixture_fill(struct sample *sample, const struct fixture_wait *waits, size_t count);

/* The key that a wait gets, for its ids. */
struct wait_key fixture_key(const struct fixture_wait *wait);

/* A number below @bound from a seeded sequence, which is the same on every machine. */
uint64_t fixture_random(uint64_t *state, uint64_t bound);

#endif
