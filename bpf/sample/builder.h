/* SPDX-License-Identifier: MIT */
/*
 * Builds the next sample from waits and their labels, with all the names that it needs. Once
 * tracing is on, only the poller's thread uses it.
 */
#ifndef LOCKTOP_BPF_SAMPLE_BUILDER_H
#define LOCKTOP_BPF_SAMPLE_BUILDER_H

#include "bpf/names/cgroups.h"
#include "bpf/names/commands.h"
#include "bpf/names/locks.h"
#include "bpf/names/stacks.h"
#include "bpf/names/tasks.h"
#include "bpf/sample/releases.h"
#include "model/data/estimate.h"

struct sample_builder {
	struct sample *sample;
	struct estimator estimator;
	struct stack_names stacks;
	struct task_names tasks;
	struct command_names commands;
	struct lock_names locks;
	struct cgroup_names cgroups;
	struct reader *reader; /* NULL unless other programs are to be read */
	struct releases releases;
	uint64_t waiting[WAIT_TYPES]; /* the time of all waits that were ever added */
	pid_t pid;		      /* of locktop */
	const struct helper_process *usage_helper;
	type_set types; /* those that were asked for, or 0 for all */
	int err;	/* the first failure of the calls that return nothing */
};

/* Takes in names from the helper processes, and waits for outstanding ones until @deadline. */
void builder_receive_names(struct sample_builder *builder, uint64_t deadline);

/* Keeps the names of an open wait from being forgotten, and looks them up while they exist. */
void builder_keep(struct sample_builder *builder, const struct wait_labels *labels);

/* These add one name to the sample. A task had @label at @time. */
void builder_name_task(struct sample_builder *builder, uint64_t id, const struct task_label *label,
		       uint64_t time);
void builder_name_stack(struct sample_builder *builder, uint64_t id);
void builder_name_cgroup(struct sample_builder *builder, uint64_t id);

/*
 * Takes the holder out of @labels if it is one of locktop's threads or helper processes. They take
 * the kernel's locks to look things up, and would pass for the cause of what they observe.
 */
void builder_hide_own_holder(const struct sample_builder *builder, struct wait_labels *labels);
bool builder_is_own_holder(const struct sample_builder *builder, enum wait_type type,
			   const struct task_label *holder);

/* @labels is NULL for waits that found no row. @weight is the sum of their slots' weights. */
void builder_add(struct sample_builder *builder, const struct wait_labels *labels,
		 const struct sample_entry *waits, uint64_t weight);
void builder_add_open(struct sample_builder *builder, const struct wait_labels *labels,
		      const struct open_wait *wait);

/*
 * Tells the user, in a whole sentence, what has gone wrong during the run. A note replaces an
 * earlier one that differs only in its numbers, so it may be repeated with a running total.
 */
void builder_note(struct sample_builder *builder, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Completes the sample and starts the next. Returns NULL after a failure. */
struct sample *builder_take(struct sample_builder *builder);

void builder_free(struct sample_builder *builder);

#endif
