// SPDX-License-Identifier: MIT
#include "bpf/names/objects.h"

#include <inttypes.h>
#include <stdio.h>

#include "bpf/kernel/memory.h"
#include "model/base/clock.h"

/* The budgets for one generation. Refreshing a file takes about ten reads of kernel memory. */
#define BUSY_REFRESHES 64
#define IDLE_REFRESHES 8

/* The newest objects, up to this many, stay tracked long after their last wait. */
#define IDLE_KEPT 4096

struct tracked_object {
	uint64_t id;
	uint64_t refreshed; /* the generation of the last refresh */
	uint32_t enclosing;
	enum object_kind kind; /* of a proven struct */
	bool gone, changed;
	union {
		struct tracked_file file;
		struct tracked_freeze freeze;
		struct tracked_file_system file_system;
		struct {
			uint64_t leader, instance_id;
			uint64_t time; /* at which it had this label */
			struct task_label label;
		} process;
	};
};

void objects_start(struct objects *objects, struct tracer *tracer, struct name_table *known)
{
	objects->tracer = tracer;
	objects->known = known;
	paths_start(&objects->paths, tracer);
	freezes_start(&objects->freezes, &objects->paths);
	MEMBER_OFFSETS(&tracer->types, AT(objects->start_time, "task_struct", "start_time"),
		       AT(objects->exec_id, "task_struct", "self_exec_id"),
		       AT(objects->comm, "task_struct", "comm"));
}

void objects_free(struct objects *objects)
{
	paths_free(&objects->paths);
	array_free(&objects->tracked);
	idmap_free(&objects->index);
}

static int name_process(const struct task_label *label, char text[PATH_MAX])
{
	return snprintf(text, PATH_MAX, label->pid ? "%.*s[%" PRIu32 "]" : "%.*s", COMM_BYTES,
			label->comm, label->pid);
}

void objects_name_descriptor(const struct lock_label *lock, char text[PATH_MAX])
{
	size_t length = (size_t)name_process(&lock->process, text);

	snprintf(text + length, PATH_MAX - length, " fd %" PRIu64, lock->descriptor);
}

/* An exited task can still be read until its memory is reused, which the instance id detects. */
static bool update_process(const struct objects *objects, struct tracked_object *object,
			   char text[PATH_MAX])
{
	typeof(object->process) *process = &object->process;
	struct tracer *tracer = objects->tracer;
	char comm[COMM_BYTES];
	bool alive =
		!kernel_memory_read(tracer, process->leader + objects->comm, comm, sizeof(comm)) &&
		process_struct_instance_id(
			object->enclosing,
			kernel_memory_word(tracer, process->leader + objects->start_time),
			kernel_memory_word(tracer, process->leader + objects->exec_id)) ==
			process->instance_id;

	if (alive) {
		memcpy(process->label.comm, comm, sizeof(comm));
		process->time = clock_now();
	}
	name_process(&process->label, text);
	return alive;
}

/* Returns like objects_track(). */
static const char *update(struct objects *objects, struct tracked_object *object,
			  char text[PATH_MAX])
{
	object->refreshed = objects->known->epoch;
	if (object->enclosing == ENCLOSING_SB_WRITERS)
		return freezes_update(&objects->freezes, &object->freeze, text);
	if (object->enclosing >= ENCLOSING_MM)
		object->gone = !update_process(objects, object, text);
	else if (object->kind == OBJECT_FILE_SYSTEM)
		paths_update_file_system(&objects->paths, &object->file_system, text);
	else if (object->kind == OBJECT_DENTRY)
		object->gone = !paths_update_dentry(&objects->paths, &object->file, text);
	else
		object->gone = !paths_update(&objects->paths, &object->file, text);
	return NULL;
}

static void refresh(struct objects *objects, struct tracked_object *object)
{
	const struct name *held = name_table_find(objects->known, NAME_LOCK, object->id);
	const char *lock_text;
	char text[PATH_MAX];
	struct name name;

	if (!held || object->gone || object->refreshed == objects->known->epoch)
		return;
	snprintf(text, sizeof(text), "%s", held->object ?: "");
	lock_text = update(objects, object, text);
	if (!strcmp(text, held->object ?: "") && (!lock_text || !strcmp(lock_text, held->text)))
		return;
	name = *held;
	name.text = (char *)lock_text ?: name.text;
	name.object = text[0] ? text : NULL;
	object->changed |= !name_table_set(objects->known, &name);
}

const char *objects_track(struct objects *objects, const struct wait_labels *labels,
			  char text[PATH_MAX])
{
	const struct lock_label *lock = &labels->lock;
	struct tracked_object object = { .id = labels->key.lock, .enclosing = lock->enclosing };
	const char *lock_text;
	uint32_t at;

	if (lock->enclosing == ENCLOSING_PROVEN)
		object.kind = lock->object_kind;
	if (lock->enclosing >= ENCLOSING_MM)
		object.process = (typeof(object.process)){ lock->leader, lock->instance_id,
							   labels->time, lock->process };
	else if (lock->enclosing == ENCLOSING_SB_WRITERS)
		object.freeze = freezes_track(labels);
	else if (object.kind == OBJECT_FILE_SYSTEM)
		object.file_system =
			(struct tracked_file_system){ .super = lock->object,
						      .instance_id = lock->instance_id };
	else
		object.file = paths_track(&objects->paths, lock);
	if (wait_key_class(&labels->key) == CLASS_BLOCKED)
		object.file.with_device = true;
	text[0] = '\0';
	lock_text = update(objects, &object, text);
	at = array_reserve(&objects->tracked, 1) ?
		     IDMAP_NONE :
		     idmap_intern(&objects->index, object.id, objects->tracked.count);
	if (at != IDMAP_NONE) {
		objects->tracked.count += at == objects->tracked.count;
		objects->tracked.items[at] = object;
	}
	return lock_text;
}

void objects_use(struct objects *objects, const struct wait_labels *labels)
{
	uint32_t at =
		labels->lock.enclosing ? idmap_get(&objects->index, labels->key.lock) : IDMAP_NONE;
	struct tracked_object *object;

	if (at == IDMAP_NONE)
		return;
	object = &objects->tracked.items[at];
	if (object->enclosing >= ENCLOSING_MM && labels->time > object->process.time) {
		/* The wait is newer: the process may have exited since, or have a new leader. */
		object->process.label = labels->lock.process;
		object->process.leader = labels->lock.leader;
		object->process.time = labels->time;
		object->gone = false;
		object->refreshed = 0;
		refresh(objects, object);
	} else if (object->refreshed != objects->known->epoch &&
		   objects->refreshes < BUSY_REFRESHES) {
		objects->refreshes++;
		refresh(objects, object);
	}
}

/* Drops objects whose locks are forgotten, and those that are gone and have no change to send. */
static void compact(struct objects *objects)
{
	size_t kept = 0;

	idmap_clear(&objects->index);
	array_for_each(object, &objects->tracked) {
		if (!name_table_find(objects->known, NAME_LOCK, object->id) ||
		    (object->gone && !object->changed &&
		     object->refreshed != objects->known->epoch))
			continue;
		idmap_intern(&objects->index, object->id, kept);
		objects->tracked.items[kept++] = *object;
	}
	objects->tracked.count = kept;
}

void objects_keep(struct objects *objects)
{
	size_t count;

	compact(objects);
	count = objects->tracked.count;
	for (size_t at = count > IDLE_KEPT ? count - IDLE_KEPT : 0; at < count; at++)
		name_table_touch(objects->known, NAME_LOCK, objects->tracked.items[at].id);
}

void objects_age(struct objects *objects)
{
	size_t count = objects->tracked.count;

	mounts_age(&objects->paths.mounts);
	objects->refreshes = 0;
	for (size_t i = 0; i < IDLE_REFRESHES && i < count; i++)
		refresh(objects, &objects->tracked.items[objects->next_idle++ % count]);
}

int objects_add_changed(struct objects *objects, struct name_table *names, bool all)
{
	int err = 0;

	array_for_each(object, &objects->tracked) {
		const struct name *name;

		if (all || name_table_find(names, NAME_LOCK, object->id))
			refresh(objects, object);
		name = object->changed ? name_table_find(objects->known, NAME_LOCK, object->id) :
					 NULL;
		if (name)
			err = err ?: name_table_set(names, name);
		object->changed = false;
	}
	return err;
}
