/* SPDX-License-Identifier: MIT */
/* The kinds of user-space lock that lockload's scenes can use, behind one set of calls. */
#ifndef TESTS_LOAD_USER_LOCKS_H
#define TESTS_LOAD_USER_LOCKS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#define USER_LOCK_KINDS "mutex, recursive, errorcheck, adaptive, timed, robust, pi, rwlock or futex"

union user_lock {
	pthread_mutex_t mutex;
	pthread_rwlock_t rwlock;
	_Atomic unsigned int word;
};

enum user_lock_family {
	USER_MUTEX,
	USER_TIMED_MUTEX,
	USER_RWLOCK,
	USER_FUTEX
};

struct user_lock_kind {
	const char *name;
	enum user_lock_family family;
	int type, protocol, robustness; /* the attributes of a mutex */
};

/* An unknown name ends the program. */
const struct user_lock_kind *user_lock_kind(const char *name);

/* A lock is @shared if several processes take it. Only an rwlock tells readers from writers. */
void user_lock_init(const struct user_lock_kind *kind, union user_lock *lock, bool shared);
void user_lock_take(const struct user_lock_kind *kind, union user_lock *lock, bool reads);
void user_lock_release(const struct user_lock_kind *kind, union user_lock *lock);

/* Zeroed memory that children share: the file at @path, or anonymous memory if that is NULL. */
void *user_shared_memory(const char *path, size_t size);

#endif
