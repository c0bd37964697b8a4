// SPDX-License-Identifier: MIT
#include "bpf/names/objects.h"

#include <inttypes.h>
#include <stdio.h>

#include "bpf/kernel/memory.h"
#include "model/base/clock.h"

/* In each generation. A look at a file takes some ten reads of kernel memory. */
#define BUSY_LOOKS 64
#define IDLE_LOOKS 8

/* This many objects are followed long after their last wait. The newest count. */
#define IDLE_KEPT 4096

struct followed {
	uint64_t id;
	uint64_t looked; /* a generation */
	uint32_t enclosing;
	bool gone, changed;
	union {
		struct file_trail file;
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
	MEMBER_OFFSETS(&tracer->types, AT(objects->start_time, "task_struct", "start_time"),
		       AT(objects->exec_id, "task_struct", "self_exec_id"),
		       AT(objects->comm, "task_struct", "comm"));
}

void objects_free(struct objects *objects)
{
	paths_free(&objects->paths);
	array_free(&objects->followed);
	idmap_free(&objects->index);
}

/* A task that has exited is still there to be read, until its memory is used again. */
static bool update_process(const struct objects *objects, struct followed *object,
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
	snprintf(text, PATH_MAX, process->label.pid ? "%.*s[%" PRIu32 "]" : "%.*s", COMM_BYTES,
		 process->label.comm, process->label.pid);
	return alive;
}

static void update(struct objects *objects, struct followed *object, char text[PATH_MAX])
{
	object->looked = objects->known->epoch;
	object->gone = object->enclosing >= ENCLOSING_MM ?
			       !update_process(objects, object, text) :
			       !paths_update(&objects->paths, &object->file, text);
}

static void look(struct objects *objects, struct followed *object)
{
	const struct name *held = name_table_find(objects->known, NAME_LOCK, object->id);
	char text[PATH_MAX];
	struct name name;

	if (!held || object->gone || object->looked == objects->known->epoch)
		return;
	snprintf(text, sizeof(text), "%s", held->object ?: "");
	update(objects, object, text);
	if (!strcmp(text, held->object ?: ""))
		return;
	name = *held;
	name.object = text;
	object->changed |= !name_table_set(objects->known, &name);
}

void objects_follow(struct objects *objects, const struct wait_labels *labels, char text[PATH_MAX])
{
	const struct lock_label *lock = &labels->lock;
	struct followed object = { .id = labels->key.lock, .enclosing = lock->enclosing };
	uint32_t at;

	if (lock->enclosing >= ENCLOSING_MM)
		object.process = (typeof(object.process)){ lock->leader, lock->instance_id,
							   labels->time, lock->process };
	else
		object.file = paths_trail(&objects->paths, lock);
	text[0] = '\0';
	update(objects, &object, text);
	if (array_reserve(&objects->followed, 1))
		return;
	at = idmap_intern(&objects->index, object.id, objects->followed.count);
	if (at == IDMAP_NONE)
		return;
	objects->followed.count += at == objects->followed.count;
	objects->followed.items[at] = object;
}

void objects_use(struct objects *objects, const struct wait_labels *labels)
{
	uint32_t at =
		labels->lock.enclosing ? idmap_get(&objects->index, labels->key.lock) : IDMAP_NONE;
	struct followed *object;

	if (at == IDMAP_NONE)
		return;
	object = &objects->followed.items[at];
	if (object->enclosing >= ENCLOSING_MM && labels->time > object->process.time) {
		/* The wait may be all that is left of a process, or know of a new leader. */
		object->process.label = labels->lock.process;
		object->process.leader = labels->lock.leader;
		object->process.time = labels->time;
		object->gone = false;
		object->looked = 0;
		look(objects, object);
	} else if (object->looked != objects->known->epoch && objects->looks < BUSY_LOOKS) {
		objects->looks++;
		look(objects, object);
	}
}

/* Drops the objects that are gone or whose locks are forgotten, once their changes are told. */
static void compact(struct objects *objects)
{
	size_t kept = 0;

	idmap_clear(&objects->index);
	array_for_each(object, &objects->followed) {
		if (!name_table_find(objects->known, NAME_LOCK, object->id) ||
		    (object->gone && !object->changed && object->looked != objects->known->epoch))
			continue;
		idmap_intern(&objects->index, object->id, kept);
		objects->followed.items[kept++] = *object;
	}
	objects->followed.count = kept;
}

void objects_keep(struct objects *objects)
{
	size_t count;

	compact(objects);
	count = objects->followed.count;
	for (size_t at = count > IDLE_KEPT ? count - IDLE_KEPT : 0; at < count; at++)
		name_table_touch(objects->known, NAME_LOCK, objects->followed.items[at].id);
}

void objects_age(struct objects *objects)
{
	size_t count = objects->followed.count;

	mounts_age(&objects->paths.mounts);
	objects->looks = 0;
	for (size_t i = 0; i < IDLE_LOOKS && i < count; i++)
		look(objects, &objects->followed.items[objects->turn++ % count]);
}

int objects_tell(struct objects *objects, struct name_table *names, bool all)
{
	int err = 0;

	array_for_each(object, &objects->followed) {
		const struct name *name;

		if (all || name_table_find(names, NAME_LOCK, object->id))
			look(objects, object);
		name = object->changed ? name_table_find(objects->known, NAME_LOCK, object->id) :
					 NULL;
		if (name)
			err = err ?: name_table_set(names, name);
		object->changed = false;
	}
	return err;
}
