/* SPDX-License-Identifier: MIT */
/*
 * Opens, loads and attaches the BPF programs, and owns them and their maps until tracer_close().
 * Each part of the collector configures its own programs and maps between tracer_open() and
 * tracer_load(), in a NAME_configure() function that runs again for each attempt to load. The main
 * thread starts the tracer, and the poller's thread uses it afterwards.
 */
#ifndef LOCKTOP_BPF_KERNEL_TRACER_H
#define LOCKTOP_BPF_KERNEL_TRACER_H

#ifdef __clang_analyzer__
/* The analyzer assumes that a function which only a system header declares frees nothing. */
#include <bpf/libbpf.h>
/* NOLINTNEXTLINE(readability-redundant-declaration) */
void bpf_object__destroy_skeleton(struct bpf_object_skeleton *s);
#endif

#include "bpf/kernel/types.h"
#include "bpf/progs/locks/memory_map.h"
#include "bpf/progs/shared/file_query.h"
#include "bpf/progs/shared/holder_tick.h"
#include "bpf/progs/shared/hook_state.h"
#include "bpf/progs/shared/owner_table.h"
#include "bpf/progs/shared/sleep_object.h"
#include "bpf/progs/shared/spin_note.h"
#include "bpf/progs/shared/turn_table.h"
#include "bpf/progs/shared/user_stack.h"
#include "bpf/progs/shared/user_task.h"
#include "model/base/error.h"
#include "model/data/machine.h"
#include "model/symbols/symbols.h"

/* The skeleton uses the types above. */
#include <programs.skel.h>

struct mapping {
	void *start;
	size_t bytes;
};

struct tracer {
	struct programs *programs;
	struct kernel_types types;
	struct symbols *symbols; /* NULL until the programs are loaded */
	class_set classes;	 /* those that are to be traced */
	unsigned int cpus;	 /* the number of possible CPUs */
	unsigned int online_end; /* the number after that of the last CPU online at the start */
	bool can_read; /* programs may call bpf_probe_read_kernel(), which lockdown forbids */

	/* Masks by program index: the optional programs, and those that the kernel refused. */
	uint64_t optional, refused;
	struct error refusal; /* the last refusal, with the verifier's reason */
	ARRAY(struct mapping) mappings;

	/* From opening until loading: a file with the types of bpf/kernel/type_subset.h. */
	bool has_subset;
	int subset_fd;

	unsigned int other_descriptors; /* how many the rest of the collector will open */
	int shortage; /* the error of a call that ran out of memory or descriptors, or 0 */
};

/* Adds the privileges and the BTF that all tracing needs to the features of @machine. */
void tracer_probe(struct tracer *tracer, struct machine *machine);

/* Fails with the cause and remedy of the first feature that tracing cannot do without. */
int tracer_check_features(struct tracer *tracer, const struct machine *machine,
			  struct error *error);

bool tracer_has_tracepoint(const struct tracer *tracer, const char *name);

/* Opens the programs without loading them, and discards those of an earlier attempt. */
int tracer_open(struct tracer *tracer, struct error *error);

/* Enables an optional program (in a "?" section), unless it was refused or lacks its tracepoint. */
void tracer_want(struct tracer *tracer, struct bpf_program *program);

/* Returns -EAGAIN if the kernel refused an optional program. Open and load again without it. */
int tracer_load(struct tracer *tracer, struct error *error);
void tracer_close(struct tracer *tracer);

/* Attaches @program through @link. Returns false if that failed or the program is not loaded. */
bool tracer_attach(struct tracer *tracer, struct bpf_program *program, struct bpf_link **link);
#define TRACER_ATTACH(tracer, name) \
	tracer_attach(tracer, (tracer)->programs->progs.name, &(tracer)->programs->links.name)

/* Runs a program once, without attaching it. Returns true on success. */
bool tracer_run(const struct bpf_program *program);

/* How often the kernel has skipped @program because it was already running on that CPU. */
uint64_t tracer_skipped_runs(const struct bpf_program *program);

/* These mmap() an array map, or its first @count values, until tracer_close(). NULL on failure. */
void *tracer_map(struct tracer *tracer, const struct bpf_map *map);
void *tracer_map_first(struct tracer *tracer, const struct bpf_map *map, size_t count);

/*
 * Fails if any call of the tracer ran out of memory or descriptors. Its caller will have taken that
 * for a missing kernel feature, so report this error in preference.
 */
int tracer_check_resources(const struct tracer *tracer, struct error *error);

static inline uint64_t tracer_hotplug_steps(const struct tracer *tracer)
{
	return __atomic_load_n(&tracer->programs->bss->hotplug_steps, __ATOMIC_ACQUIRE);
}

/* Returns the kernel memory that all maps take. */
uint64_t tracer_map_bytes(const struct tracer *tracer);

#endif
