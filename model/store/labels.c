// SPDX-License-Identifier: MIT
#include "model/store/labels.h"

#include <errno.h>
#include <stdio.h>
#include <sys/param.h>

#include "model/base/clock.h"
#include "model/data/frame.h"
#include "model/symbols/frames.h"

#define FUNCTION_MAX 256

/*
 * A label should not change while someone reads it, so another caller takes it over only by waiting
 * TAKEOVER_FACTOR times as long as the first ever did. The lock's memory may be reused, so a caller
 * that has not led for CALLER_LIFETIME loses that advantage.
 */
#define TAKEOVER_FACTOR 2
#define CALLER_LIFETIME (60 * SECOND)

/* A lock that lacks a name, and the entry with the most waiting among those that have a stack. */
struct unnamed_lock {
	struct name *name;
	const struct wait_key *key;
	uint64_t time;
};

/* Both architectures keep the kernel and its modules above the memory that slabs come from. */
static bool is_static(uint64_t address, const struct machine *machine)
{
	return address >=
	       (strcmp(machine->arch, "aarch64") ? 0xffffffff80000000 : 0xffff800000000000);
}

/* An offset from a symbol identifies a lock. One within an object of unknown type does not. */
static bool lacks_name(const struct name *lock, enum wait_class class,
		       const struct machine *machine)
{
	if (!lock->text)
		return true;
	return class == CLASS_KERNEL && strstr(lock->text, "+0x") &&
	       (strchr(lock->text, '-') || !is_static(lock->address, machine));
}

/* These take a lock that is part of their caller's object, and so do not tell whose it is. */
static bool is_generic(const char *function)
{
	/* clang-format off */
	static const char *const names[] = {
		"wake_up", "wake_up_common*", "wake_up_sync*", "wake_up_locked*", "wake_up_bit",
		"wake_up_var", "wake_up_on_current_cpu", "add_wait_queue*", "remove_wait_queue",
		"prepare_to_wait*", "finish_wait", "do_wait_intr*", "wait_woken",
		"swake_up_*", "prepare_to_swait*", "finish_swait",
		"complete", "complete_all", "complete_on_current_cpu", "complete_with_flags",
		"completion_done", "wait_for_common*", "do_wait_for_common", "wait_for_completion*",
		"try_wait_for_completion",
		"pollwait", "pollwake", "poll_freewait", "ep_ptable_queue_proc",
		"wait_on_bit*", "out_of_line_wait_on_bit*", "bit_wait*", "wake_up_pollfree",
		"try_to_wake_up", "wake_up_process", "wake_up_state", "wake_up_q",
		"default_wake_function", "autoremove_wake_function", "woken_wake_function",

		"ldsem_*", "lock_sock*", "release_sock",

		"lockref_*", "kref_put_*", "percpu_ref_*", "percpu_counter_*",
		"xa_*", "xas_*", "mas_*", "mtree_*", "ida_*", "idr_*", "klist_*", "rhashtable_*", "list_lru_*",
		"lock_list_lru*", "skb_queue_*", "skb_dequeue*", "skb_unlink",
		"mempool_*", "gen_pool_*", "blocking_notifier_*", "atomic_notifier_*",
		NULL,
	};
	/* clang-format on */

	return frames_is_lock_work(function) || frames_is_one_of(function, names);
}

/* Copies a frame's function without suffixes such as ".isra.0". Returns false if it has no name. */
static bool read_function(char function[FUNCTION_MAX], const char *frame)
{
	size_t length = strcspn(frame, ".+\n");

	snprintf(function, FUNCTION_MAX, "%.*s", (int)length, frame);
	return *frame != '(' && length > strspn(frame, "0123456789abcdef");
}

/* Finds the first function that is not generic. Returns false if a frame before it is unknown. */
static bool find_kernel_caller(char caller[FUNCTION_MAX], const char *frames)
{
	while (read_function(caller, frames)) {
		if (!is_generic(caller))
			return true;
		frames = strchrnul(frames, '\n');
		frames += *frames != '\0';
	}
	return false;
}

/* Programs wrap their library's locks, in functions such as port::Mutex::Lock and lock_guard. */
static bool is_wrapper(const char *function)
{
	static const char *const words[] = { "mutex",	    "rwlock",	   "lock_guard",
					     "unique_lock", "scoped_lock", "shared_lock" };
	char name[FUNCTION_MAX];
	size_t length = 0;
	int depth = 0;

	/* Template arguments and parameters say nothing of what the function does. */
	for (; *function; function++) {
		depth += *function == '<' || *function == '(';
		if (depth <= 0)
			name[length++] = *function;
		depth -= *function == '>' || *function == ')';
	}
	name[length] = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strcasestr(name, words[i]))
			return true;
	return false;
}

/* The C library's frames are left out of a stack, unless it has no others. */
static bool is_in_libc(const char *frame)
{
	const char *found = strstr(frame, "libc.so") ?: strstr(frame, "ld-musl");

	return found && found < strchrnul(frame, '\n');
}

/* Finds the first frame that is no wrapper, or else the last known one. */
static bool find_user_caller(char caller[FUNCTION_MAX], const char *frames)
{
	bool found = false;

	while (!frame_split(frames).bare && !is_in_libc(frames) &&
	       !str_has_prefix(frames, CUT_STACK_MARK) && !str_has_prefix(frames, OTHER_LABEL)) {
		snprintf(caller, FUNCTION_MAX, "%.*s", (int)frame_site_length(frames), frames);
		found = true;
		if (!is_wrapper(caller))
			break;
		frames = strchrnul(frames, '\n');
		frames += *frames != '\0';
	}
	return found;
}

static bool find_caller(char caller[FUNCTION_MAX], const struct wait_key *key, const char *frames)
{
	return wait_key_class(key) == CLASS_USER ? find_user_caller(caller, frames) :
						   find_kernel_caller(caller, frames);
}

static int set_description(struct name *lock, const char *text)
{
	char *copy = strdup(text);

	if (!copy)
		return -ENOMEM;
	free(lock->description);
	lock->description = copy;
	return 0;
}

static int describe(const struct unnamed_lock *lock, const struct name_table *names, uint64_t now)
{
	const struct name *stack = name_table_find(names, NAME_STACK, lock->key->stack);
	char caller[FUNCTION_MAX], text[FUNCTION_MAX + 32];
	struct name *name = lock->name;

	if (!stack || !stack->text || !find_caller(caller, lock->key, stack->text)) {
		snprintf(text, sizeof(text), "unnamed %s", wait_types[lock->key->type].family);
		return name->description ? 0 : set_description(name, text);
	}
	snprintf(text, sizeof(text), LABEL_TAKEN_IN "%s", caller);
	if (name->description && !strcmp(name->description, text)) {
		name->caller_time = MAX(name->caller_time, lock->time);
		name->caller_seen = now;
		return 0;
	}
	if (name->description && lock->time / TAKEOVER_FACTOR < name->caller_time &&
	    now - name->caller_seen < CALLER_LIFETIME)
		return 0;
	name->caller_time = lock->time;
	name->caller_seen = now;
	return set_description(name, text);
}

int labels_update(struct name_table *names, const struct wait_key *keys,
		  const struct interval *interval, const struct machine *machine)
{
	ARRAY(struct unnamed_lock) locks = { 0 };
	struct idmap index = { 0 };
	int err = 0;

	array_for_each(entry, &interval->entries) {
		const struct wait_key *key = &keys[entry->key];
		const struct unnamed_lock lock = { name_table_edit(names, NAME_LOCK, key->lock),
						   key,
						   id_is_fixed(key->stack) ? 0 :
									     entry->tally.time };
		uint32_t at;

		if (!wait_key_names_lock(key) || !lock.name ||
		    !lacks_name(lock.name, wait_key_class(key), machine))
			continue;
		at = idmap_intern(&index, key->lock, locks.count);
		if (at >= locks.count)
			err = at == IDMAP_NONE ? -ENOMEM : array_push(&locks, lock);
		else if (lock.time > locks.items[at].time)
			locks.items[at] = lock;
		if (err)
			break;
	}
	array_for_each(lock, &locks)
		err = err ?: describe(lock, names, interval->end);
	array_free(&locks);
	idmap_free(&index);
	return err;
}

int labels_catch_up(struct name_table *names, const struct wait_key *keys, size_t count)
{
	int err = 0;

	for (const struct wait_key *key = keys; !err && key < keys + count; key++) {
		struct name *lock = wait_key_class(key) == CLASS_USER ?
					    name_table_edit(names, NAME_LOCK, key->lock) :
					    NULL;

		if (lock && !lock->text && !label_site(lock, key))
			err = describe(&(struct unnamed_lock){ lock, key, 0 }, names, 0);
	}
	return err;
}
