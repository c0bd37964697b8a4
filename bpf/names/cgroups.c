// SPDX-License-Identifier: MIT
#include "bpf/names/cgroups.h"

#include <errno.h>
#include <stdio.h>

#include "bpf/progs/kernel/cgroup_event.h"
#include "model/base/clock.h"

#define MOUNTS_TIMEOUT SECOND
#define WALK_INTERVAL_MIN (5 * SECOND)

/* The number of samples for which the name of a removed cgroup is kept. */
#define REMOVED_LIFETIME 16

_Static_assert(CGROUP_V1_TAG == ID_CGROUP_V1, "BPF and the model must use one tag");

int cgroup_names_open(struct cgroup_names *names, const struct filter *filter, struct error *error)
{
	cgroup_paths scope = { 0 };
	int err = 0;

	array_for_each(wanted, &filter->cgroups)
		err = err ?: array_push(&scope, wanted->text);
	err = err ?: path_helper_start(&names->helper, &scope);
	array_free(&scope);
	return err ? error_system(error, err, "cannot start the process that reads cgroups") : 0;
}

/* A NULL @path keeps the old one. A removed cgroup stays so, even if a slow walk reports it. */
static void update(struct cgroup_names *names, uint64_t id, const char *path, bool gone)
{
	const struct name *existing = name_table_find(&names->known, NAME_CGROUP, id);
	struct name name = existing ? *existing : (struct name){ .id = id, .kind = NAME_CGROUP };

	if (path)
		name.text = (char *)path;
	name.gone |= gone;
	if (name.in_use)
		names->err = names->err ?: array_push(&names->changed, id);
	names->err = names->err ?: name_table_set(&names->known, &name);
}

int cgroup_names_await_mounts(struct cgroup_names *names, const struct filter *filter,
			      struct error *error)
{
	uint64_t deadline = clock_now() + MOUNTS_TIMEOUT * (filter->cgroups.count ? 5 : 1);
	struct cgroup_message message;

	while (helper_process_receive(&names->helper, &message, sizeof(message), deadline)) {
		uint64_t id = message.id & ~ID_CGROUP_V1;

		if (message.topic == CGROUP_SCOPE_DONE)
			return 0;
		if (message.topic == CGROUP_MOUNTS) {
			names->mounts = message.mounts;
			continue;
		}
		if (message.topic == CGROUP_UNKNOWN)
			return error_set(error, -EINVAL, "there is no cgroup %s%s", message.path,
					 filter->cgroups.count > 1 ?
						 "; write a comma within a name as '\\,'" :
						 "");
		if (id)
			update(names, message.id, message.path, false);
		if (cgroup_scope_add(&names->scope, message.path, message.id & ID_CGROUP_V1, id))
			return error_system(error, -ENOMEM, "cannot list the cgroups");
	}
	if (filter->cgroups.count && helper_process_has_died(&names->helper))
		return error_set(error, -EPIPE, "the helper process that reads cgroups has died");
	if (filter->cgroups.count)
		return error_set(
			error, -ETIMEDOUT,
			"cgroupfs does not answer, and may itself be stuck on a lock; try without -G");
	return 0;
}

static int subsystem_of(const struct cgroup_names *names)
{
	const char *controller = names->mounts.v1_controller;
	char name[64];

	if (!*controller)
		return -1;
	snprintf(name, sizeof(name), "%s_cgrp_id", strcmp(controller, "blkio") ? controller : "io");
	return (int)kernel_types_enum(&names->tracer->types, "cgroup_subsys_id", name);
}

void cgroup_names_configure(struct cgroup_names *names)
{
	struct programs *programs = names->tracer->programs;
	int subsystem = subsystem_of(names);

	if (subsystem >= 0) {
		programs->rodata->cgroup_v1_subsys = subsystem;
		programs->rodata->cgroup_v1_hierarchy = names->mounts.v1_hierarchy;
	}
	programs->rodata->cgroup_v1_top = names->mounts.trees[HIERARCHY_V1].top;
	programs->rodata->cgroup_v2_top = cgroup_mounts_root_id(&names->mounts);
	cgroup_scope_configure(&names->scope, names->tracer);
	tracer_want(names->tracer, programs->progs.on_cgroup_mkdir);
	tracer_want(names->tracer, programs->progs.on_cgroup_rmdir);
	tracer_want(names->tracer, programs->progs.on_cgroup_rename);
}

/* The part of an event's path that is below the mount point, or NULL. */
static const char *visible_path(const struct cgroup_event *event)
{
	const char *path = event->path;

	for (int above = event->level - event->depth; path && above > 0; above--)
		path = strchr(path + 1, '/');
	return path;
}

static int handle_event(void *context, void *data, size_t size)
{
	const struct cgroup_event *event = data;
	size_t length = size - offsetof(struct cgroup_event, path);
	struct cgroup_names *names = context;
	bool complete = length && length < CGROUP_PATH_MAX;

	if (event->depth < 0 && event->change != CGROUP_REMOVED)
		return 0;
	update(names, event->id, complete && event->depth > 0 ? visible_path(event) : NULL,
	       event->change == CGROUP_REMOVED);
	names->new_paths += event->change != CGROUP_REMOVED;
	/* A rename changes the paths of all descendants too. */
	names->stale |=
		event->change == CGROUP_RENAMED || (!complete && event->change == CGROUP_CREATED);
	return 0;
}

static void describe(const struct cgroup_names *names, struct machine *machine)
{
	const char *v1 = names->mounts.trees[HIERARCHY_V1].path,
		   *v2 = names->mounts.trees[HIERARCHY_V2].path;

	if (*v1 && *v2)
		machine_feature(
			machine, "cgroups", SUPPORT_FULL,
			"Hybrid: v2 at %s, and for tasks in its root the v1 %s hierarchy at %s.",
			v2, names->mounts.v1_controller, v1);
	else if (*v2)
		machine_feature(machine, "cgroups", SUPPORT_FULL, "v2 at %s.", v2);
	else if (*v1)
		machine_feature(machine, "cgroups", SUPPORT_FULL,
				"v1 only: the %s hierarchy at %s.", names->mounts.v1_controller,
				v1);
	else
		machine_feature(
			machine, "cgroups", SUPPORT_MISSING,
			"Cgroups have ids but no paths: cgroupfs is not mounted, or does not answer.");
}

int cgroup_names_start(struct cgroup_names *names, struct machine *machine, struct error *error)
{
	struct programs *programs = names->tracer->programs;
	int err = cgroup_scope_start(&names->scope, names->tracer);

	if (err)
		return error_system(error, err, "cannot set the cgroups to trace");
	names->events = ring_buffer__new(bpf_map__fd(programs->maps.cgroup_events), handle_event,
					 names, NULL);
	if (!names->events)
		return error_system(error, -errno, "cannot listen for new cgroups");
	describe(names, machine);
	if (TRACER_ATTACH(names->tracer, on_cgroup_rmdir) &&
	    TRACER_ATTACH(names->tracer, on_cgroup_rename) &&
	    TRACER_ATTACH(names->tracer, on_cgroup_mkdir))
		machine_feature(machine, "new cgroups", SUPPORT_FULL,
				"The kernel reports new and removed cgroups.");
	else
		machine_feature(
			machine, "new cgroups", SUPPORT_LIMITED,
			"Cgroups that are made later have no paths until locktop is restarted.");
	names->stale = true;
	return cgroup_names_read(names, 0);
}

void cgroup_names_free(struct cgroup_names *names)
{
	helper_process_stop(&names->helper);
	ring_buffer__free(names->events);
	cgroup_scope_free(&names->scope);
	array_free(&names->changed);
	name_table_free(&names->known);
}

static void walk_if_stale(struct cgroup_names *names, bool now)
{
	uint64_t lost = __atomic_load_n(&names->tracer->programs->bss->cgroup_events_lost,
					__ATOMIC_RELAXED);
	const enum cgroup_topic request = CGROUP_WALK;

	names->stale |= lost != names->events_lost;
	names->events_lost = lost;
	if (!names->stale || names->walking || (!now && clock_now() < names->next_walk))
		return;
	names->walking = helper_process_ask(&names->helper, &request, sizeof(request));
	names->stale = !names->walking;
	names->next_walk = clock_now() + WALK_INTERVAL_MIN;
}

static void handle_found(struct cgroup_names *names, uint64_t id, const char *path)
{
	const char *wanted = names->tracer->can_read ?
				     NULL :
				     cgroup_scope_collision(&names->scope, path, id & ID_CGROUP_V1);

	if (wanted)
		snprintf(
			names->collision_note, sizeof(names->collision_note),
			"Under lockdown the cgroup %.200s cannot be told from %.200s, so its waits count too.",
			path, wanted);
	update(names, id, path, false);
}

int cgroup_names_read(struct cgroup_names *names, uint64_t deadline)
{
	struct cgroup_message message;

	ring_buffer__consume(names->events);
	walk_if_stale(names, deadline);
	while (helper_process_receive(&names->helper, &message, sizeof(message),
				      names->walking ? deadline : 0)) {
		if (message.topic == CGROUP_FOUND)
			handle_found(names, message.id, message.path);
		else if (message.topic == CGROUP_WALK_DONE)
			names->walking = false;
	}
	return names->err;
}

const struct name *cgroup_names_use(struct cgroup_names *names, uint64_t id)
{
	const struct name *existing = name_table_find(&names->known, NAME_CGROUP, id);
	struct name name = existing ? *existing : (struct name){ .id = id, .kind = NAME_CGROUP };

	name.in_use = true;
	return name_table_set(&names->known, &name) ?
		       NULL :
		       name_table_find(&names->known, NAME_CGROUP, id);
}

int cgroup_names_add_changed(struct cgroup_names *names, struct name_table *into)
{
	struct name_table *known = &names->known;
	int err = 0;

	array_for_each(id, &names->changed)
		err = err ?: name_table_set(into, name_table_find(known, NAME_CGROUP, *id));
	names->changed.count = 0;
	if (++known->epoch % REMOVED_LIFETIME == 0)
		name_table_sweep(known, known->epoch - REMOVED_LIFETIME);
	return err;
}
