// SPDX-License-Identifier: MIT
#include "bpf/names/locks.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include <bpf/bpf.h>

#include "bpf/core/source.h"
#include "bpf/names/btf_member.h"
#include "bpf/names/namers.h"
#include "bpf/names/slabs.h"

/* In generations. */
#define LOCK_LIFE 64
#define LOCKS_KEPT 32768

void lock_names_configure(struct lock_names *names)
{
	struct tracer *tracer = names->tracer;

	if (tracer->can_read) {
		tracer_want(tracer, tracer->programs->progs.on_fork_link);
		tracer_want(tracer, tracer->programs->progs.on_exec_link);
	}
}

/* Gives an older process the backlinks that it would have got at its exec. */
static void link_process(const struct tracer *tracer, uint64_t task)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = &task, .ctx_size_in = sizeof(task));
	int program = bpf_program__fd(tracer->programs->progs.on_exec_link);

	if (program >= 0)
		bpf_prog_test_run_opts(program, &run);
}

static int note_task(const struct task_snapshot *task, void *context)
{
	struct lock_names *names = context;

	if (task->runqueue && task->cpu < names->tracer->cpus)
		names->runqueues[task->cpu] = task->runqueue;
	if (task->thread == task->process)
		link_process(names->tracer, task->address);
	return 0;
}

int lock_names_start(struct lock_names *names, struct machine *machine)
{
	names->runqueue_offset = kernel_types_percpu(&names->tracer->types, "runqueues");
	names->runqueues = calloc(names->tracer->cpus, sizeof(*names->runqueues));
	if (!names->runqueues)
		return -ENOMEM;
	TRACER_ATTACH(names->tracer, on_fork_link);
	TRACER_ATTACH(names->tracer, on_exec_link);
	task_iterator_all(names->tracer, note_task, names);
	objects_start(&names->objects, names->tracer, &names->known);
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
	name_table_free(&names->known);
	free(names->runqueues);
}

bool naming_try(struct naming *naming, const char *prefix, __u32 type, uint64_t offset)
{
	snprintf(naming->text, sizeof(naming->text), "%s", prefix);
	return btf_member_find_lock(&naming->names->tracer->types, type, offset, naming->type,
				    naming->text, sizeof(naming->text));
}

static bool name_by_offset(struct naming *naming, const char *prefix, uint64_t offset)
{
	snprintf(naming->text, sizeof(naming->text), "%.200s+0x%" PRIx64, prefix, offset);
	return true;
}

static bool name_by_enclosing_struct(struct naming *naming)
{
	static const char *const structs[ENCLOSING_STRUCTS] = {
		[ENCLOSING_INODE] = "inode",	      [ENCLOSING_FILE] = "file",
		[ENCLOSING_MM] = "mm_struct",	      [ENCLOSING_TASK] = "task_struct",
		[ENCLOSING_FILES] = "files_struct",   [ENCLOSING_SIGHAND] = "sighand_struct",
		[ENCLOSING_SIGNAL] = "signal_struct",
	};
	const struct lock_label *lock = naming->lock;
	const char *type = lock->enclosing < ENCLOSING_STRUCTS ? structs[lock->enclosing] : NULL;

	if (!type ||
	    !naming_try(naming, type, kernel_types_struct(&naming->names->tracer->types, type),
			lock->offset))
		return false;
	objects_follow(&naming->names->objects, naming->labels, naming->object);
	return true;
}

/* BTF has no types for such variables, but many are named after their struct. */
static bool name_static(struct naming *naming)
{
	const struct tracer *tracer = naming->names->tracer;
	struct symbol symbol;
	long size;

	if (!symbols_data(tracer->symbols, naming->lock->address, &symbol))
		return false;
	size = kernel_types_size(&tracer->types, symbol.name);
	if (size > 0 && symbol.size - (uint64_t)size < (uint64_t)size &&
	    naming_try(naming, symbol.name, kernel_types_struct(&tracer->types, symbol.name),
		       symbol.offset))
		return true;
	if (symbol.offset)
		return name_by_offset(naming, symbol.name, symbol.offset);
	snprintf(naming->text, sizeof(naming->text), "%s", symbol.name);
	return true;
}

static bool name_slab(struct naming *naming)
{
	struct tracer *tracer = naming->names->tracer;
	const struct lock_label *lock = naming->lock;
	struct slab_cache cache;

	/* With a home, the offset is not the one within the object. */
	if (lock->enclosing || !slabs_read_cache(tracer, lock->cache, &cache))
		return false;
	if (cache.type &&
	    naming_try(naming,
		       kernel_types_name(&tracer->types,
					 btf__type_by_id(tracer->types.btf, cache.type)),
		       cache.type, lock->offset))
		return true;
	if (!cache.type && name_futex(naming))
		return true;
	return name_by_offset(naming, cache.name, lock->offset);
}

bool lock_names_name_kernel_lock(struct naming *naming)
{
	static bool (*const namers[])(struct naming *) = {
		name_by_enclosing_struct,
		name_per_cpu,
		name_page_table,
		name_zone,
		name_lru,
		name_slab,
		name_static,
		name_futex,
	};

	for (size_t i = 0; i < ARRAY_SIZE(namers); i++)
		if (namers[i](naming))
			return true;
	return false;
}

const struct name *lock_names_use(struct lock_names *names, const struct wait_labels *labels)
{
	struct name name = { .id = labels->key.lock,
			     .kind = NAME_LOCK,
			     .address = labels->lock.address };
	struct naming naming;

	name_table_touch(&names->known, NAME_LOCK, name.id);
	if (name_table_find(&names->known, NAME_LOCK, name.id)) {
		objects_use(&names->objects, labels);
	} else {
		naming.names = names;
		naming.labels = labels;
		naming.lock = &labels->lock;
		naming.type = labels->key.type;
		naming.object[0] = '\0';
		if (source_of(naming.type)->name_lock(&naming))
			name.text = naming.text;
		name.object = naming.object[0] ? naming.object : NULL;
		if (name_table_set(&names->known, &name))
			return NULL;
	}
	return name_table_find(&names->known, NAME_LOCK, name.id);
}

int lock_names_tell(struct lock_names *names, struct name_table *sample, bool last)
{
	return objects_tell(&names->objects, sample, last);
}

static void sweep(struct lock_names *names, uint64_t epoch)
{
	objects_keep(&names->objects);
	name_table_sweep(&names->known, epoch);
}

void lock_names_age(struct lock_names *names)
{
	struct name_table *known = &names->known;

	if (known->names.count > LOCKS_KEPT)
		sweep(names, known->epoch);
	if (++known->epoch % LOCK_LIFE == 0)
		sweep(names, known->epoch - LOCK_LIFE);
	objects_age(&names->objects);
}
