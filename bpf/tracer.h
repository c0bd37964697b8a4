/* SPDX-License-Identifier: MIT */
/*
 * The kernel programs, from opening to attaching. Each part of the collector sets up its own
 * programs and maps between tracer_open() and tracer_load().
 */
#ifndef LOCKTOP_BPF_TRACER_H
#define LOCKTOP_BPF_TRACER_H

#include <stdbool.h>

#include <programs.skel.h>

#include "model/error.h"

struct tracer {
	struct programs *programs;
	struct btf *btf;   /* the running kernel's */
	unsigned int cpus; /* that could ever be online */
	bool can_read;	   /* programs may call bpf_probe_read_kernel(), which lockdown forbids */
};

/* Fails with the cause and its remedy where this machine cannot be traced. */
int tracer_open(struct tracer *tracer, struct error *error);

/*
 * Loads the programs that are set to load. One in a "?" section is optional: it loads only if
 * asked to, and if the kernel then refuses it, this returns -EAGAIN with its name in @refused.
 */
int tracer_load(struct tracer *tracer, char refused[BPF_OBJ_NAME_LEN * 4], struct error *error);
void tracer_close(struct tracer *tracer);

bool tracer_has_tracepoint(const struct tracer *tracer, const char *name);

/* Whether @program was loaded, and is now attached through @link. */
bool tracer_attach(struct bpf_program *program, struct bpf_link **link);

#endif
