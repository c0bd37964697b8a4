/* SPDX-License-Identifier: MIT */
/*
 * The kernel programs, from opening to attaching. Each part of the collector sets up its own
 * programs and maps between tracer_open() and tracer_load().
 */
#ifndef LOCKTOP_BPF_KERNEL_TRACER_H
#define LOCKTOP_BPF_KERNEL_TRACER_H

#include <stdbool.h>

#ifdef __clang_analyzer__
/* The analyzer takes it that nothing which only a system header declares frees its argument. */
#include <bpf/libbpf.h>
/* NOLINTNEXTLINE(readability-redundant-declaration) */
void bpf_object__destroy_skeleton(struct bpf_object_skeleton *s);
#endif

#include "bpf/kernel/types.h"
#include "bpf/progs/locks/memory_map.h"
#include "bpf/progs/shared/hook_state.h"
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
	struct symbols *symbols; /* once the programs are loaded */
	unsigned int cpus;	 /* that could ever be online */
	bool can_read; /* programs may call bpf_probe_read_kernel(), which lockdown forbids */

	/* A bit for each program: those that are optional, and those that the kernel would not
	 * load. */
	uint64_t optional, refused;
	struct error refusal; /* the last of those, with the kernel's reason */
	ARRAY(struct mapping) mappings;

	unsigned int other_descriptors; /* that will be opened beside those of the programs */
	int shortage; /* the error of a call that ran out of memory or descriptors, or 0 */
};

/* Adds the privileges and the BTF that all tracing needs to the features of @machine. */
void tracer_probe(struct tracer *tracer, struct machine *machine);

/* Fails with the cause and remedy of the first feature that tracing cannot do without. */
int tracer_check_features(struct tracer *tracer, const struct machine *machine,
			  struct error *error);

bool tracer_has_tracepoint(const struct tracer *tracer, const char *name);

/* Starts afresh with programs that are not loaded. */
int tracer_open(struct tracer *tracer, struct error *error);

/* Asks for a program in a "?" section, which is optional, if the kernel has its tracepoint. */
void tracer_want(struct tracer *tracer, struct bpf_program *program);

/* Returns -EAGAIN if the kernel refused an optional program, which the next try goes without. */
int tracer_load(struct tracer *tracer, struct error *error);
void tracer_close(struct tracer *tracer);

/* Whether @program was loaded, and is now attached through @link. */
bool tracer_attach(struct tracer *tracer, struct bpf_program *program, struct bpf_link **link);
#define TRACER_ATTACH(tracer, name) \
	tracer_attach(tracer, (tracer)->programs->progs.name, &(tracer)->programs->links.name)

/* Runs a program that is never attached, and tells whether that worked. */
bool tracer_run(const struct bpf_program *program);

/* The values of an array, until the tracer is closed, or NULL. */
void *tracer_map(struct tracer *tracer, const struct bpf_map *map);
void *tracer_map_first(struct tracer *tracer, const struct bpf_map *map, size_t count);

/*
 * Fails if any call here ran out of memory or descriptors. The part that made the call cannot tell
 * that from a gap in the kernel, so this reason comes before its own.
 */
int tracer_check_resources(const struct tracer *tracer, struct error *error);

/* The kernel memory that all maps take. */
uint64_t tracer_map_bytes(const struct tracer *tracer);

#endif
