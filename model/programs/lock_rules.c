// SPDX-License-Identifier: MIT
#include "model/programs/lock_rules.h"

#include <linux/futex.h>

#include "model/programs/binary.h"
#include "model/programs/glibc_locks.h"
#include "model/programs/runtimes.h"

/* syscall() takes the number of the system call before that call's own arguments. */
#define RAW_OPERATION_ARGUMENT (FUTEX_OPERATION_ARGUMENT + 1)
#define RAW_VALUE_ARGUMENT (FUTEX_VALUE_ARGUMENT + 1)

#define RUST_OPERATION FUTEX_WAIT_BITSET_PRIVATE
#define RUST_CONTENDED 2
#define RUST_WRITERS 4 /* the offset of the futex on which a RwLock's writers wait */

/* A plain mutex of musl holds EBUSY in place of an owner. Its word follows its type. */
#define MUSL_PLAIN_MUTEX 0x80000010
#define MUSL_WORD 4

static bool is_musl(const struct site_frame *frame)
{
	struct binary_symbol symbol;

	return frame->origin == ORIGIN_MUSL ||
	       (frame->origin == ORIGIN_STATIC &&
		binary_symbol_named(frame->binary, "__syscall_cp", &symbol));
}

/*
 * musl has next to no unwinding rules, so only the value can decide. Its locks flag their waiters
 * in the top bits. So do semaphores, and a rwlock that a writer holds looks just like one of those.
 */
static struct lock_verdict judge_musl(const struct futex_site *site)
{
	if (site->expected == MUSL_PLAIN_MUTEX)
		return verdict_at(USER_LOCK_MUTEX, MUSL_WORD);
	if (site->expected >> 30 == 1)
		return verdict_with_owner(verdict_at(USER_LOCK_STDIO, 0), 0);
	if (site->expected >> 30 == 2 && site->expected != FUTEX_WAITERS)
		return verdict_at(USER_LOCK_MUTEX, 0);
	return VERDICT_IDLE;
}

/* Returns how many of the @callers of syscall() make up the wait of a Rust Mutex, or 0. */
static size_t rust_mutex_frames(const struct site_frame callers[2])
{
	if (!machine_code_passes(&callers[0].code, RAW_OPERATION_ARGUMENT, RUST_OPERATION))
		return 0;
	if (machine_code_passes(&callers[0].code, RAW_VALUE_ARGUMENT, RUST_CONTENDED))
		return 1;
	/* Older versions have a function for the wait, whose second argument is the value. */
	return machine_code_passes(&callers[1].code, 1, RUST_CONTENDED) ? 2 : 0;
}

/* All of Rust's primitives wait alike, so a site that is no lock of theirs is no raw site either.
 */
static struct lock_verdict judge_rust(const struct futex_site *site)
{
	const struct site_frame *callers = &site->frames[1];
	const struct site_frame *caller = callers + FRAME_IS(callers, "*::futex_wait");
	size_t frames;

	if (FRAME_IS(caller, "*::RwLock*::read_contended"))
		return verdict_at(USER_LOCK_READ, 0);
	if (FRAME_IS(caller, "*::RwLock*::write_contended"))
		return verdict_at(USER_LOCK_WRITE, RUST_WRITERS);
	if (site->expected != RUST_CONTENDED)
		return VERDICT_IDLE;
	frames = rust_mutex_frames(callers);
	if (FRAME_IS(caller, "*::Mutex*::lock_contended") || (frames && !*caller->function))
		return verdict_at(USER_LOCK_MUTEX, 0);
	return frames ? verdict_at(USER_LOCK_RAW, 0) : VERDICT_IDLE;
}

/*
 * libstdc++ inlines atomic::wait, and with it latches, barriers and semaphores, into the program.
 * What gives them away is that they never ask for a private futex.
 */
static bool may_be_atomic_wait(const struct futex_site *site)
{
	const struct site_frame *caller = &site->frames[1];
	struct binary_symbol symbol;

	return !site->is_private &&
	       (futex_site_maps_file(site->space, "libstdc++*") ||
		binary_symbol_named(caller->binary, "_ZSt20__throw_system_errori", &symbol) ||
		(caller->origin == ORIGIN_STATIC && !*caller->function));
}

/* No lock is held while its word is 0. The hooks have the last word on the other sites. */
static struct lock_verdict judge_raw(const struct futex_site *site)
{
	const struct site_frame *caller = &site->frames[1];

	if (!site->expected || !caller->binary || caller->origin == ORIGIN_CXX_LIBRARY ||
	    may_be_atomic_wait(site))
		return VERDICT_IDLE;
	caller += FRAME_IS(caller, "*futex*");
	if (FRAME_IS(caller, "*cond*", "*barrier*", "*semaphore*", "*sem_*", "*park*",
		     "*event*wait*", "*once*", "std::*"))
		return VERDICT_IDLE;
	return verdict_at(USER_LOCK_RAW, 0);
}

static struct lock_verdict judge_wait(const struct futex_site *site)
{
	const struct site_frame *frame = &site->frames[0];
	struct lock_verdict verdict;

	if (machine_code_is_syscall_function(&frame->code) || FRAME_IS(frame, "syscall"))
		return site->command == FUTEX_WAIT ? judge_raw(site) : judge_rust(site);
	/* The value of musl's plain mutex is odd enough to be known in a stripped program too. */
	if (is_musl(frame) || (frame->origin == ORIGIN_STATIC && site->is_private &&
			       site->command == FUTEX_WAIT && site->expected == MUSL_PLAIN_MUTEX))
		return judge_musl(site);
	if (frame->origin != ORIGIN_GLIBC && frame->origin != ORIGIN_STATIC)
		return VERDICT_IDLE;
	verdict = glibc_locks_judge(site);
	return verdict.kind ? verdict : runtimes_judge(site);
}

struct lock_verdict lock_rules_judge(struct address_space *space, const struct futex_call *call)
{
	struct futex_site site;
	uint8_t word;

	futex_site_read(&site, space, call);
	switch (site.command) {
	case FUTEX_LOCK_PI:
	case FUTEX_LOCK_PI2:
		word = is_musl(&site.frames[0]) ? MUSL_WORD : 0;
		return verdict_with_owner(verdict_at(USER_LOCK_MUTEX, word), word);
	case FUTEX_WAIT:
	case FUTEX_WAIT_BITSET:
		return judge_wait(&site);
	default:
		return VERDICT_IDLE;
	}
}

bool lock_rules_has_runtime(struct address_space *space)
{
	return runtimes_have_locks(space);
}

static bool is_locking_code(const struct site_frame *frame)
{
	/* clang-format off */
	static const char *const patterns[] = {
		/* The C library, in a static program. */
		"syscall", "__syscall_cp*", "__cp_*", "sccp", "*syscall_cancel*", "__lll_*", "*futex_*",
		"pthread_*", "__pthread_*", "___pthread_*", "__timedwait*", "__wait", "__lock",
		"__lockfile", "f*lockfile", "malloc", "calloc", "realloc", "free", "_int_free*", "arena_get*", "_IO_*",
		/* C++ */
		"__gthread_*", "std::*mutex*::*lock*", "std::*_lock::*", "std::*_lock<*>::*",
		"std::*lock_guard*::*", "std::*condition_variable*::*wait*", "std::__condvar::*",
		"std::__glibcxx_rwlock_*",
		/* Rust */
		"std::sys::*::futex*", "<std::sys::*::futex*", "std::sync::*mutex*", "<std::sync::*mutex*",
		"std::sync::*rwlock*", "<std::sync::*rwlock*", "core::ptr::drop_in_place*<std::sync::*Guard*",
		/* The wrappers that programs write for themselves. */
		"*mutex::lock", "*mutex::unlock", "*_mutex_lock", "*_mutex_unlock",
		NULL,
	};
	/* clang-format on */

	if (frame->origin != ORIGIN_OTHER && frame->origin != ORIGIN_STATIC)
		return true;
	return futex_site_frame_matches(frame, patterns) || runtimes_is_locking_code(frame);
}

/* Without names, only the code tells how far the library reaches. */
static size_t unnamed_library_frames(const struct site_frame first[3])
{
	size_t rust = machine_code_is_syscall_function(&first->code) && !*first[1].function ?
			      rust_mutex_frames(first + 1) :
			      0;

	if (rust)
		return 1 + rust;
	return first->origin == ORIGIN_STATIC && !*first->function ? glibc_locks_own_frames(first) :
								     0;
}

size_t lock_rules_library_frames(struct address_space *space, const uint64_t *frames, size_t count)
{
	struct site_frame first[3] = { 0 }, frame;
	size_t at;

	for (at = 0; at < count && at < 3; at++)
		futex_site_read_frame(&first[at], space, frames[at]);
	for (at = unnamed_library_frames(first); at < count; at++) {
		futex_site_read_frame(&frame, space, frames[at]);
		if (!is_locking_code(&frame))
			return at;
	}
	return 0;
}
