// SPDX-License-Identifier: MIT
#include "bpf/names/locks.h"

#include <errno.h>

#include <bpf/bpf.h>

#include "bpf/names/proofs.h"
#include "bpf/names/slabs.h"

/* An unused name is kept for this many generations, unless there are more than LOCKS_KEPT. */
#define LOCK_LIFETIME 64
#define LOCKS_KEPT 32768

void lock_names_configure(struct lock_names *names)
{
	struct tracer *tracer = names->tracer;

	if (tracer->can_read) {
		tracer_want(tracer, tracer->programs->progs.on_fork_link);
		tracer_want(tracer, tracer->programs->progs.on_exec_link);
	}
}

static int visit_task(const struct task_snapshot *task, void *context)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = &task->address,
		    .ctx_size_in = sizeof(task->address));
	struct lock_names *names = context;
	int exec_hook = bpf_program__fd(names->tracer->programs->progs.on_exec_link);

	if (task->runqueue && task->cpu < names->tracer->cpus)
		names->runqueues[task->cpu] = task->runqueue;
	/* Give a process older than locktop the backlinks that its exec would have added. */
	if (task->thread == task->process && exec_hook >= 0)
		bpf_prog_test_run_opts(exec_hook, &run);
	return 0;
}

static uint64_t module_changes(const struct lock_names *names)
{
	return shared_load(&names->tracer->programs->bss->module_changes);
}

static void read_modules(struct lock_names *names)
{
	names->module_changes = module_changes(names);
	module_types_forget(&names->modules);
	if (names->tracer->can_read)
		proofs_install(names->tracer, &names->modules);
}

int lock_names_start(struct lock_names *names, struct reader *reader, struct machine *machine)
{
	names->runqueue_offset = kernel_types_percpu(&names->tracer->types, "runqueues");
	names->runqueues = calloc(names->tracer->cpus, sizeof(*names->runqueues));
	if (!names->runqueues)
		return -ENOMEM;
	TRACER_ATTACH(names->tracer, on_fork_link);
	TRACER_ATTACH(names->tracer, on_exec_link);
	task_iterator_all(names->tracer, visit_task, names);
	objects_start(&names->objects, names->tracer, &names->known);
	user_lock_names_start(&names->users, reader, &names->known);
	names->modules.kernel = &names->tracer->types;
	read_modules(names);
	if (!slabs_start(names->tracer))
		machine_feature(
			machine, "lock names", SUPPORT_LIMITED,
			"Locks in slab objects have no names. That takes CONFIG_SLUB, CONFIG_SPARSEMEM_VMEMMAP, CONFIG_VMAP_STACK, /proc/zoneinfo and no lockdown.");
	else if (!names->objects.paths.usable)
		machine_feature(
			machine, "lock names", SUPPORT_LIMITED,
			"Locks of files have no paths: this kernel keeps them in a way that only a newer locktop may know.");
	else
		machine_feature(machine, "lock names", SUPPORT_FULL,
				"Locks in slab objects have names, and those of files have paths.");
	return 0;
}

void lock_names_free(struct lock_names *names)
{
	objects_free(&names->objects);
	user_lock_names_free(&names->users);
	module_types_forget(&names->modules);
	name_table_free(&names->known);
	free(names->runqueues);
}

const struct name *lock_names_use(struct lock_names *names, const struct wait_labels *labels)
{
	struct name name = { .id = labels->key.lock, .kind = NAME_LOCK };
	struct naming naming;

	name_table_touch(&names->known, NAME_LOCK, name.id);
	if (name_table_find(&names->known, NAME_LOCK, name.id)) {
		objects_use(&names->objects, labels);
	} else {
		naming.names = names;
		naming.labels = labels;
		naming.lock = &labels->lock;
		naming.type = labels->key.type;
		naming.address = labels->lock.address;
		naming.object[0] = '\0';
		if (source_of(naming.type)->name_lock(&naming))
			name.text = naming.text;
		name.address = naming.address;
		name.object = naming.object[0] ? naming.object : NULL;
		if (name_table_set(&names->known, &name))
			return NULL;
	}
	return name_table_find(&names->known, NAME_LOCK, name.id);
}

int lock_names_add_changed(struct lock_names *names, struct name_table *into, bool all)
{
	return objects_add_changed(&names->objects, into, all) ?:
		       user_lock_names_add_changed(&names->users, into);
}

static void sweep(struct lock_names *names, uint64_t epoch)
{
	objects_keep(&names->objects);
	user_lock_names_keep(&names->users);
	name_table_sweep(&names->known, epoch);
}

void lock_names_age(struct lock_names *names)
{
	struct name_table *known = &names->known;

	if (known->names.count > LOCKS_KEPT)
		sweep(names, known->epoch);
	if (++known->epoch % LOCK_LIFETIME == 0)
		sweep(names, known->epoch - LOCK_LIFETIME);
	objects_age(&names->objects);
	user_lock_names_ask_again(&names->users);
	if (module_changes(names) != names->module_changes)
		read_modules(names);
}
