// SPDX-License-Identifier: MIT
#include "model/programs/glibc_locks.h"

#include <linux/futex.h>

/* The word of a mutex that is held and has waiters. */
#define CONTENDED 2

/* Offsets in a pthread_mutex_t, and the bits of its kind. Static initializers fix them for good. */
#define MUTEX_OWNER 8
#define MUTEX_KIND 16
#define KIND_ROBUST 0x10
#define KIND_CEILING 0x40
#define KIND_BITS 0x3f3
#define BELOW_CEILING 0x7ffff /* of the word */

/* Offsets in a pthread_rwlock_t since glibc 2.25, and the values that its futexes are awaited at.
 */
#define RWLOCK_PHASE 8
#define RWLOCK_WRITERS 12
#define RWLOCK_OWNER 24
#define READ_PHASE 2
#define WRITE_PHASE 3

/* glibc's function that waits until a time takes the expected value as its second argument. */
#define WAIT_VALUE_ARGUMENT 1

/* An arena other than the first lies in a heap that is aligned, and starts with its address. */
#define HEAP_ALIGNMENT (UINT64_C(64) << 20)

/* The offset of an arena's pointer to the next. glibc 2.43 dropped the fast bins before it. */
#define ARENA_NEXT_2_27 2160
#define ARENA_NEXT_2_43 2072

static bool has_kind(const struct futex_site *site, uint32_t flag)
{
	uint32_t kind = (uint32_t)read_word(site->space, site->address + MUTEX_KIND);

	return kind & flag && !(kind & ~(uint32_t)KIND_BITS);
}

static bool starts_heap(struct address_space *space, uint64_t arena)
{
	return arena && read_word(space, arena & -HEAP_ALIGNMENT) == arena;
}

/* The arenas form a ring, which leads from the first one to a later one or to itself. */
static bool is_in_ring(struct address_space *space, uint64_t address, unsigned int next_offset)
{
	uint64_t next = read_word(space, address + next_offset);

	return next == address || starts_heap(space, next);
}

static bool is_arena(struct address_space *space, uint64_t address)
{
	return starts_heap(space, address) || is_in_ring(space, address, ARENA_NEXT_2_27) ||
	       is_in_ring(space, address, ARENA_NEXT_2_43);
}

/* The C library's own locks are bare words, and its first function with a name tells whose. */
static enum user_lock_kind internal_kind(const struct futex_site *site)
{
	const struct site_frame *frame = &site->frames[1];

	/* Without its caller, the site is that of all these locks. */
	if (!frame->binary)
		return USER_LOCK_MUTEX;
	if (is_arena(site->space, site->address))
		return USER_LOCK_MALLOC;
	while (!*frame->function && frame < &site->frames[SITE_FRAMES - 1])
		frame++;
	if (frame->origin != site->frames[0].origin)
		return USER_LOCK_MUTEX;
	if (FRAME_IS(frame, "malloc", "calloc", "realloc", "free", "cfree", "__libc_*alloc",
		     "__libc_free", "_int_free*", "arena_get*"))
		return USER_LOCK_MALLOC;
	if (FRAME_IS(frame, "_IO_*", "*printf*", "*scanf*", "fput*", "put[cs]*", "fget*", "getc",
		     "getchar", "getdelim", "fread", "fwrite", "fflush", "flockfile", "fseek*"))
		return USER_LOCK_STDIO;
	return USER_LOCK_MUTEX;
}

/* The function in which all untimed mutexes sleep. */
static bool waits_for_mutex(const struct site_frame *frame)
{
	return machine_code_passes(&frame->code, FUTEX_VALUE_ARGUMENT, CONTENDED) &&
	       (frame->origin == ORIGIN_GLIBC || machine_code_swaps(&frame->code));
}

/* It has a copy for the library's own locks, which are never shared and so spell out the flag. */
static struct lock_verdict judge_mutex(const struct futex_site *site)
{
	if (machine_code_passes(&site->frames[0].code, FUTEX_OPERATION_ARGUMENT,
				FUTEX_WAIT_PRIVATE))
		return verdict_at(internal_kind(site), 0);
	/* Before glibc 2.25 these had a bare lock inside them too. */
	if (FRAME_IS(&site->frames[1], "pthread_cond_*", "pthread_rwlock_*", "pthread_barrier_*"))
		return verdict_at(USER_LOCK_MUTEX, 0);
	return verdict_with_owner(verdict_at(USER_LOCK_MUTEX, 0), MUTEX_OWNER);
}

/*
 * A rwlock is aligned to 8 bytes, which tells its futexes apart. Writers queue on one, and the
 * first of them waits on the other for the readers to leave. Readers wait there for the writer, or
 * on the lock's first word if they have to let waiting writers pass. Before glibc 2.25, readers
 * and writers had a counter each in the same places, and waited with FUTEX_WAIT.
 */
static struct lock_verdict judge_rwlock(const struct futex_site *site)
{
	struct lock_verdict verdict = verdict_at(USER_LOCK_READ, 0);

	if (site->address % 8)
		verdict = verdict_at(USER_LOCK_WRITE, RWLOCK_WRITERS);
	else if (site->command == FUTEX_WAIT || site->expected == WRITE_PHASE)
		verdict = verdict_at(USER_LOCK_READ, RWLOCK_PHASE);
	else if (site->expected == READ_PHASE)
		verdict = verdict_at(USER_LOCK_WRITE, RWLOCK_PHASE);
	return verdict_with_owner(verdict, RWLOCK_OWNER);
}

/* A rwlock's writer waits on the same value. A compiler may put a mutex's swap after its wait. */
static bool is_timed_mutex(const struct site_frame *caller)
{
	if (*caller->function)
		return FRAME_IS(caller, "*mutex*", "*lll_*");
	return machine_code_swaps(&caller->code) || !machine_code_compares_and_swaps(&caller->code);
}

/* Conditions, semaphores and joins sleep in the same function, but never on a constant above 0. */
static struct lock_verdict judge_timed_wait(const struct futex_site *site)
{
	const struct site_frame *caller = &site->frames[1];

	if (site->expected == CONTENDED &&
	    FRAME_IS(caller, "pthread_mutex_timedlock", "pthread_mutex_clocklock"))
		return verdict_with_owner(verdict_at(USER_LOCK_MUTEX, 0), MUTEX_OWNER);
	if (site->expected < READ_PHASE || site->expected > WRITE_PHASE ||
	    caller->origin != site->frames[0].origin ||
	    !machine_code_passes(&caller->code, WAIT_VALUE_ARGUMENT, (uint16_t)site->expected))
		return VERDICT_IDLE;
	if (site->expected == CONTENDED && is_timed_mutex(caller))
		return verdict_with_owner(verdict_at(USER_LOCK_MUTEX, 0), MUTEX_OWNER);
	return *caller->function ? VERDICT_IDLE : judge_rwlock(site);
}

static bool is_rwlock(const struct site_frame *frame)
{
	return FRAME_IS(frame, "*pthread_rwlock_*lock*");
}

struct lock_verdict glibc_locks_judge(const struct futex_site *site)
{
	const struct site_frame *frames = site->frames;
	struct lock_verdict mutex = verdict_at(USER_LOCK_MUTEX, 0);

	if (is_rwlock(frames) || (site->command == FUTEX_WAIT_BITSET && is_rwlock(frames + 1) &&
				  frames[1].origin == frames[0].origin))
		return judge_rwlock(site);
	if (site->command == FUTEX_WAIT && site->expected == CONTENDED && waits_for_mutex(frames))
		return judge_mutex(site);
	if (site->expected & FUTEX_WAITERS && !site->is_private && has_kind(site, KIND_ROBUST))
		return verdict_with_owner(mutex, 0);
	if (site->expected > BELOW_CEILING && (site->expected & BELOW_CEILING) == CONTENDED &&
	    has_kind(site, KIND_CEILING))
		return verdict_with_owner(mutex, MUTEX_OWNER);
	return site->command == FUTEX_WAIT_BITSET ? judge_timed_wait(site) : VERDICT_IDLE;
}

size_t glibc_locks_own_frames(const struct site_frame frames[2])
{
	const struct machine_code *first = &frames[0].code, *second = &frames[1].code;

	if (machine_code_is_syscall_function(first))
		return 1;
	/* A lock sleeps one call below the function that the program called. */
	if (waits_for_mutex(frames) ||
	    machine_code_passes(second, WAIT_VALUE_ARGUMENT, CONTENDED) ||
	    machine_code_passes(second, WAIT_VALUE_ARGUMENT, WRITE_PHASE))
		return 2;
	return 1;
}
