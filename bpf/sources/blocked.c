// SPDX-License-Identifier: MIT
/* Blocked tasks: the user-space half of bpf/progs/sources/blocked.bpf.c. */
#include <errno.h>
#include <stdio.h>

#include "bpf/core/source.h"
#include "bpf/kernel/sleep_layout.h"
#include "bpf/names/sockets.h"
#include "bpf/sources/blocked_open.h"

static void configure(struct tracer *tracer)
{
	struct programs *programs = tracer->programs;

	programs->rodata->blocked_types = wait_types_of(CLASS_BIT(CLASS_BLOCKED));
	programs->rodata->kernel_lock_types = wait_types_of(CLASS_BIT(CLASS_KERNEL));
	/* Every wait begins as one of these two types, and gets its real one only later. */
	if (programs->rodata->scope_types & programs->rodata->blocked_types)
		programs->rodata->scope_types |= TYPE_BIT(TYPE_IO) | TYPE_BIT(TYPE_SLEEP);
	/* The class user comes first, and its hooks serve this class too. */
	if (!bpf_program__autoload(programs->progs.on_user_switch)) {
		tracer_want(tracer, programs->progs.on_switch);
		tracer_want(tracer, programs->progs.on_waking);
	}
	if (tracer->can_read)
		tracer_want(tracer, programs->progs.read_sleeper);
}

static bool is_tracing(const struct tracer *tracer)
{
	return tracer->programs->links.on_switch || tracer->programs->links.on_user_switch;
}

static int attach(struct tracer *tracer, struct machine *machine,
		  struct error *error __attribute__((unused)))
{
	bool has_objects = sleep_layout_describe(tracer);

	/* The wake-up's hook goes first, so that no wait begins whose end is not seen. */
	if (TRACER_ATTACH(tracer, on_waking))
		TRACER_ATTACH(tracer, on_switch);
	if (!is_tracing(tracer)) {
		machine_feature(
			machine, "sleeps", SUPPORT_MISSING,
			"Blocked tasks are not traced: the kernel refused the hooks on sched_switch and sched_waking.");
		return 0;
	}
	machine->classes |= CLASS_BIT(CLASS_BLOCKED);
	if (has_objects)
		machine_feature(machine, "sleeps", SUPPORT_FULL,
				"Blocked tasks are traced, with their files, devices and sockets.");
	else
		machine_feature(
			machine, "sleeps", SUPPORT_LIMITED,
			"Blocked tasks are traced without their files, devices and sockets. Those take x86-64 or arm64, kernel symbols and no lockdown.");
	return 0;
}

/* A sleep can be told from a wait for a lock only where stacks can be read and have symbols. */
static void *recovery_new(struct tracer *tracer)
{
	return is_tracing(tracer) && tracer->programs->bss->sleep_layout.stack_pointer ? tracer :
											 NULL;
}

/* The sources of lock waits have been asked first. */
static bool recover(void *tracer, const struct task_snapshot *task, struct wait_labels *labels)
{
	if (!task_state_is_blocked(task->state) || task->state & TASK_RTLOCK_WAIT)
		return false;
	labels->key.type = TYPE_SLEEP;
	blocked_find_object(tracer, task, labels);
	return true;
}

/* These waits have an object, but no lock with a name. */
static bool name_object(struct naming *naming)
{
	const struct lock_label *label = naming->lock;

	if (label->enclosing == ENCLOSING_INODE)
		objects_track(&naming->names->objects, naming->labels, naming->object);
	else if (label->enclosing == ENCLOSING_SOCK)
		sockets_name(&label->socket, naming->object, sizeof(naming->object));
	else
		snprintf(naming->object, sizeof(naming->object), "%s", label->device);
	return false;
}

/* A task that is runnable was woken. One that the freezer took over was not, but is not blocked. */
static bool seems_over(struct tracker *tracker, struct tracked_wait *wait)
{
	struct task_snapshot task;
	int err = task_iterator_one(tracker->tracer, wait->slot.labels.task.tid, &task);

	if (err)
		return err == -ESRCH;
	return task.id != wait->slot.labels.key.task || !task_state_is_blocked(task.state);
}

const struct source blocked_source = {
	.needed_for = CLASS_BIT(CLASS_BLOCKED),
	.configure = configure,
	.attach = attach,
	.recovery_new = recovery_new,
	.recover = recover,
	.frames = FRAMES_OF_SLEEPER,
	.recovered_frames = FRAMES_OF_SLEEPER,
	.name_lock = name_object,
	.describe_open = blocked_describe_open,
	.keep_description = blocked_keep_description,
	.seems_over = seems_over,
};
