// SPDX-License-Identifier: MIT
#include "model/symbols/frames.h"

#include <inttypes.h>
#include <stdio.h>

/* The tracepoint's frame is among this many. The BPF frames above it may have no symbols. */
#define TRACING_FRAMES_MAX 6

bool frames_is_one_of(const char *function, const char *const *names)
{
	function += strspn(function, "_");
	for (; *names; names++) {
		size_t length = strcspn(*names, "*");

		if (!strncmp(function, *names, length) &&
		    ((*names)[length] || strchr(".", function[length])))
			return true;
	}
	return false;
}

static bool is_tracing_code(const char *function)
{
	static const char *const names[] = { "bpf_trace_*",	   "traceiter_*",
					     "trace_contention_*", "trace_contended_*",
					     "trace_call__*",	   NULL };

	return frames_is_one_of(function, names);
}

/*
 * Locking code is recognized by name. The scheduler's text section also holds code that only uses
 * locks, and the symbols that mark sections can be missing.
 */
static bool is_lock_code(const char *function)
{
	/* clang-format off */
	static const char *const names[] = {
		"raw_spin_*", "raw_res_spin_*", "raw_callee_save_*", "do_raw_*",
		"raw_read_lock*", "raw_read_trylock", "raw_read_unlock*",
		"raw_write_lock*", "raw_write_trylock", "raw_write_unlock*",
		"queued_spin_*", "queued_read_*", "queued_write_*", "native_queued_spin_*",
		"pv_queued_spin_*", "pv_hybrid_queued_*",
		"resilient_queued_spin_*", "resilient_tas_*",
		"mutex_*", "ww_mutex_*", "osq_*",
		"rwsem_*", "down_read*", "down_write*", "downgrade_write", "up_read*", "up_write*",
		"down", "down_common", "down_interruptible", "down_killable", "down_timeout",
		"down_trylock", "up",
		"percpu_down_*", "percpu_up_*", "percpu_rwsem_*",
		"rt_mutex_*", "rt_spin_*", "rt_read_*", "rt_write_*", "rtlock_*", "rwbase_*",

		/* These wrappers do no more than take or release their caller's lock. */
		"spin_lock*", "spin_trylock*", "spin_unlock*",
		"read_seqlock_excl*", "read_sequnlock_excl*", "write_seqlock*", "write_sequnlock*",
		"lockref_*", "atomic_dec_and_*", "refcount_dec_and_*",
		"cond_resched_lock", "cond_resched_rwlock_*",
		"mmap_read_*", "mmap_write_*", "inode_lock*", "inode_unlock*",
		NULL,
	};
	/* clang-format on */

	return frames_is_one_of(function, names);
}

static bool is_file_lock_code(const char *function)
{
	static const char *const names[] = { "flock_lock_*",
					     "posix_lock_*",
					     "locks_lock_*",
					     "vfs_lock_file",
					     "do_lock_file_wait",
					     "break_lease",
					     NULL };

	return frames_is_one_of(function, names);
}

/* These only wait, for something that the wait's type already names. */
static bool is_sleep_code(const char *function)
{
	/* clang-format off */
	static const char *const names[] = {
		"schedule", "schedule_timeout*", "io_schedule*", "msleep", "usleep_range*",
		"folio_wait_*", "folio_lock*", "folio_put_wait_locked", "wait_on_page_*",
		"wait_on_buffer", "lock_buffer", "lock_sock*", "vma_start_*", "vma_enter_locked",
		"wait_rcu_gp", "synchronize_rcu*", "synchronize_srcu*", "flush_work",
		"flush_workqueue", "blk_io_schedule", "submit_bio_wait", "submit_dio_bio_wait",
		"bio_await", "rq_qos_wait",
		NULL,
	};
	/* clang-format on */

	return frames_is_one_of(function, names);
}

static bool is_skipped(const char *function, enum frames_source source)
{
	return source == FRAMES_OF_FILE_LOCK ? is_file_lock_code(function) :
	       source == FRAMES_OF_SLEEPER   ? is_sleep_code(function) :
					       is_lock_code(function);
}

/*
 * A timer interrupt that is due while interrupts are off arrives in the unlock that enables them.
 * Time found there was really spent on the work done under the lock.
 */
bool frames_is_lock_work(const char *function)
{
	return is_lock_code(function) && !strstr(function, "unlock_irq");
}

/* A return address can lie just past the end of its function. */
static bool function_at(const struct symbols *symbols, uint64_t address, struct symbol *found)
{
	if (!symbols_function(symbols, address - 1, found))
		return false;
	found->offset++;
	return true;
}

void frames_drop_offsets(const struct symbols *symbols, uint64_t *addresses, size_t count)
{
	struct symbol function;

	for (size_t at = 0; at < count; at++) {
		/* The first is no return address, but frames_describe() takes it for one. */
		addresses[at] += !at;
		if (function_at(symbols, addresses[at], &function))
			addresses[at] -= function.offset - 1;
	}
}

/* Returns the number of frames above the caller, or -1 if the symbols needed are missing. */
static long find_caller(const struct symbols *symbols, const uint64_t *addresses, size_t count,
			enum frames_source source)
{
	struct symbol symbol;
	size_t at = 0;

	if (source == FRAMES_OF_TASK || source == FRAMES_OF_SAMPLE)
		return 0;
	/* The function that fires a tracepoint is locking code, whatever its name. */
	for (size_t i = 0; source != FRAMES_OF_WAITER && i < count && i < TRACING_FRAMES_MAX; i++)
		if (function_at(symbols, addresses[i], &symbol) && is_tracing_code(symbol.name))
			at = i + 2;
	if (source == FRAMES_OF_HOOK || at) {
		if (!at || at > count)
			return -1;
		/* If that function has no symbol, other locking code may lack symbols too. */
		if (!function_at(symbols, addresses[at - 1], &symbol))
			return -1;
	}
	while (at + 1 < count && function_at(symbols, addresses[at], &symbol) &&
	       is_skipped(symbol.name, source))
		at++;
	return (long)(at < count || !at ? at : at - 1);
}

char *frames_describe(const struct symbols *symbols, const uint64_t *addresses, size_t count,
		      enum frames_source source, size_t depth)
{
	long caller = find_caller(symbols, addresses, count, source);
	const char *separator = "";
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	if (caller < 0) {
		fputs(FRAMES_NO_SYMBOLS, out);
		separator = "\n";
	}
	for (size_t at = caller < 0 ? 0 : (size_t)caller; at < count && depth; at++, depth--) {
		struct symbol symbol;

		if (!function_at(symbols, addresses[at], &symbol))
			fprintf(out, "%s%016" PRIx64, separator, addresses[at]);
		else if (source == FRAMES_OF_SAMPLE)
			fprintf(out, "%s%s", separator, symbol.name);
		else
			fprintf(out, "%s%s+%#" PRIx64, separator, symbol.name, symbol.offset);
		separator = "\n";
	}
	if (!fclose(out))
		return text;
	free(text);
	return NULL;
}
