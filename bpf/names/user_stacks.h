/* SPDX-License-Identifier: MIT */
/*
 * Has the reader name the frames of user stacks. Until it does, and if it cannot, a stack's text is
 * its addresses. After the start this runs on the poller's thread.
 */
#ifndef LOCKTOP_BPF_NAMES_USER_STACKS_H
#define LOCKTOP_BPF_NAMES_USER_STACKS_H

#include "bpf/kernel/tracer.h"
#include "bpf/names/unwinding.h"
#include "model/data/name.h"
#include "model/programs/frame_names.h"
#include "model/programs/reader.h"

struct user_stack_names {
	struct reader *reader;
	struct name_table *known;  /* of all stacks */
	struct name_table changed; /* texts that earlier samples may lack */
	int err;		   /* of storing a reply */
};

/* Opens a reader that checks instances through @tracer, once that is loaded. */
int user_stack_names_open_reader(struct user_stack_names *names, struct reader **reader,
				 struct tracer *tracer);
void user_stack_names_free(struct user_stack_names *names);

/*
 * Gives the stack @unwound its @frames. A second call with the same frames only marks the stack as
 * used, unless the reader had no room or found the process stuck.
 */
int user_stack_names_add(struct user_stack_names *names, const struct user_stack *unwound,
			 const struct frame_names_request *frames);

/*
 * Moves the changed texts to a sample's names. Unless the sample is @complete they stay here while
 * they are few, since a full sample drops the names that it does not use itself.
 */
int user_stack_names_report(struct user_stack_names *names, struct name_table *into, bool complete);

#endif
