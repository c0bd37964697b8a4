// SPDX-License-Identifier: MIT
#include "bpf/names/user_locks.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "model/programs/lock_places.h"
#include "model/programs/lock_verdict.h"

/* A lock that comes while this many are waiting to be asked about gets no symbol. */
#define UNASKED_MAX 4096

/* These locks are known by their kind. Only an LWLock has a better name to find. */
static const char *const kind_names[USER_LOCK_KINDS] = {
	[USER_LOCK_MALLOC] = "malloc arena",
	[USER_LOCK_STDIO] = "stdio",
	[USER_LOCK_GIL] = "GIL",
	[USER_LOCK_MONITOR] = "Java monitor",
	[USER_LOCK_LWLOCK] = "LWLock",
};

/* The helper's reply is untrusted, so its texts are cut to their fields. */
static void receive(void *context, const struct reader_message *reply)
{
	struct user_lock_names *names = context;
	const struct name *held = name_table_find(names->known, NAME_LOCK, reply->id);
	struct lock_place place = { 0 };
	struct name name;

	if (!held || reply->err)
		return;
	memcpy(&place, reply->payload, MIN(reply->size, sizeof(place) - 1));
	place.name[sizeof(place.name) - 1] = '\0';
	if (!*place.name && !*place.object)
		return;
	name = *held;
	name.text = *place.name ? place.name : name.text;
	name.object = *place.object ? place.object : name.object;
	if (name_table_set(names->known, &name) || array_push(&names->changed, name.id))
		return;
	names->kept[names->kept_count++ % USER_LOCKS_KEPT] = name.id;
}

void user_lock_names_start(struct user_lock_names *names, struct reader *reader,
			   struct name_table *known)
{
	names->reader = reader;
	names->known = known;
	if (reader)
		reader_listen(reader, READ_LOCK_PLACE, receive, names);
}

void user_lock_names_free(struct user_lock_names *names)
{
	array_free(&names->unasked);
	array_free(&names->changed);
}

static bool ask(struct user_lock_names *names, const struct wait_labels *labels)
{
	const struct lock_label *lock = &labels->lock;
	struct lock_place_request request = { .address = lock->address,
					      .kind = lock->futex.kind,
					      .is_shared = lock->futex.inode != 0 };

	memcpy(request.comm, lock->futex.comm, sizeof(request.comm));
	return reader_ask(names->reader, &(struct reader_message){ .kind = READ_LOCK_PLACE,
								   .pid = labels->task.pid,
								   .instance = lock->instance_id,
								   .id = labels->key.lock,
								   .payload = &request,
								   .size = sizeof(request) });
}

void user_lock_names_add(struct user_lock_names *names, const struct wait_labels *labels,
			 char text[USER_LOCK_NAME_BYTES], char object[PATH_MAX])
{
	const struct futex_label *futex = &labels->lock.futex;
	const char *kind = futex->kind < USER_LOCK_KINDS ? kind_names[futex->kind] : NULL;

	snprintf(text, USER_LOCK_NAME_BYTES, "%s", kind ?: "");
	/* A shared lock belongs to no one process. Its object comes with the reply. */
	*object = '\0';
	if (!futex->inode)
		snprintf(object, PATH_MAX, labels->task.pid ? "%.*s[%" PRIu32 "]" : "%.*s",
			 COMM_BYTES, futex->comm, labels->task.pid);
	if ((!kind || futex->kind == USER_LOCK_LWLOCK) && !ask(names, labels) &&
	    names->unasked.count < UNASKED_MAX)
		array_push(&names->unasked, *labels);
}

void user_lock_names_ask_again(struct user_lock_names *names)
{
	size_t asked = 0;

	while (asked < names->unasked.count && ask(names, &names->unasked.items[asked]))
		asked++;
	if (asked)
		array_remove(&names->unasked, 0, asked);
}

void user_lock_names_keep(struct user_lock_names *names)
{
	for (size_t at = 0; at < MIN(names->kept_count, USER_LOCKS_KEPT); at++)
		name_table_touch(names->known, NAME_LOCK, names->kept[at]);
}

int user_lock_names_add_changed(struct user_lock_names *names, struct name_table *into)
{
	int err = 0;

	array_for_each(id, &names->changed) {
		const struct name *name = name_table_find(names->known, NAME_LOCK, *id);

		if (name)
			err = err ?: name_table_set(into, name);
	}
	names->changed.count = 0;
	return err;
}
