/* SPDX-License-Identifier: MIT */
/*
 * Gets a verdict for each site that the hooks ask about, from a helper process, and holds back the
 * waits at that site until then. It runs on the poller's thread. A zeroed one does nothing.
 */
#ifndef LOCKTOP_BPF_WAITS_FUTEX_SITES_H
#define LOCKTOP_BPF_WAITS_FUTEX_SITES_H

#include "bpf/progs/shared/futex_wait.h"
#include "bpf/sample/builder.h"

struct asked_site {
	struct futex_question question;
	struct lock_verdict verdict;
	uint64_t generation; /* of the question, and then of the answer */
	uint64_t lasting;    /* the site that a provisional one turned out to be, or 0 */
	int err;	     /* why there is no verdict */
	bool is_answered;
	bool is_awaited;       /* a wait has been held back for it */
	bool is_due, is_asked; /* a helper process has yet to be asked; has been asked */
};

struct held_waits {
	struct wait_labels labels;
	struct sample_entry waits;
	uint64_t weight;
};

struct futex_sites {
	struct sample_builder *builder;
	struct tracer *tracer;
	struct ring_buffer *questions;
	ARRAY(struct asked_site) asked;
	struct idmap index;
	ARRAY(struct held_waits) held;
	uint64_t generation;
	uint64_t left_out; /* the time of sleeps that looked like waits, but got no verdict */
	bool noted, is_over;
};

enum judgement_of_wait {
	WAIT_IS_UNJUDGED,
	WAIT_IS_IDLE, /* or is not wanted, or will never get a verdict */
	WAIT_IS_FOR_LOCK,
};

/* Leaves out the maps of the class user, unless it is traced. */
void futex_sites_configure(struct tracer *tracer);

/* Call it before the hooks are attached. */
int futex_sites_start(struct futex_sites *sites, struct sample_builder *builder);
void futex_sites_free(struct futex_sites *sites);

/* Passes on the hooks' questions whose stacks are known. */
void futex_sites_ask(struct futex_sites *sites);

/* Waits a while for the missing answers. Waits that then lack a verdict are left out. */
void futex_sites_await(struct futex_sites *sites);

static inline bool futex_wait_is_held(const struct wait_key *key)
{
	return wait_key_class(key) == CLASS_USER && key->flags & WAIT_LOCK_UNKNOWN;
}

/* Gives the held wait of @labels its type and its lock, if it is for one. It has lasted @time. */
enum judgement_of_wait futex_sites_judge(struct futex_sites *sites, struct wait_labels *labels,
					 uint64_t time);

/* Like builder_add(), for held waits that have ended. */
void futex_sites_hold(struct futex_sites *sites, const struct wait_labels *labels,
		      const struct sample_entry *waits, uint64_t weight);

/* Adds the held waits that have turned out to be for locks. Call it once in each generation. */
void futex_sites_release(struct futex_sites *sites);

#endif
