/* SPDX-License-Identifier: MIT */
/*
 * The machine that was traced, and what could not be seen on it. It is filled in before the first
 * sample, and only its CPUs and notes change from then on.
 */
#ifndef LOCKTOP_MODEL_DATA_MACHINE_H
#define LOCKTOP_MODEL_DATA_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#include "model/data/note_list.h"

#define MACHINE_CPUS_MAX 8192

struct cpu_place {
	int socket, node; /* -1 where unknown, as for a CPU that is offline */
	bool online;
};

/* By number, for every CPU that could come online. */
typedef ARRAY(struct cpu_place) cpu_places;

enum support {
	SUPPORT_FULL,
	SUPPORT_LIMITED, /* a detail is missing, which only --check mentions */
	SUPPORT_MISSING, /* figures or names suffer, so that every report has a note */
	SUPPORT_FATAL,
};

/* One line of --check. */
struct feature {
	const char *topic;
	enum support support;
	char *text; /* with the remedy for a gap */
};

struct machine {
	char host[65], release[65], arch[65];
	unsigned int online_cpus;
	cpu_places cpus;
	unsigned int frequency; /* of samples of what the CPUs run, or 0 */
	bool spinlocks_silent;	/* the kernel's spinlocks fire no tracepoint here */
	bool filtered;		/* a scope or a filter in the kernel let only some waits through */
	char *scope;	    /* which ones, as in "process 7; type mutex", or NULL if not known */
	uint64_t map_bytes; /* kernel memory that tracing takes */
	note_list notes;
	size_t start_notes; /* how many of the notes were known at the start; those come first */
	ARRAY(struct feature) features;
};

/* Describes the machine that this runs on. */
int machine_read(struct machine *machine);

int machine_read_cpus(cpu_places *cpus);

/* A CPU that has gone offline keeps its place, for the sake of the waits that it had. */
int machine_update_cpus(struct machine *machine, const cpu_places *cpus);

/* Adds a note before the first sample. Later notes arrive in samples. */
int machine_note(struct machine *machine, const char *note);
void machine_feature(struct machine *machine, const char *topic, enum support support,
		     const char *format, ...) __attribute__((format(printf, 4, 5)));
void machine_free(struct machine *machine);

#endif
