/* SPDX-License-Identifier: MIT */
/*
 * Keeps the verdicts on the sites at which programs sleep on futexes, and asks the poller about new
 * sites. bpf/waits/futex_sites.h is the poller's side.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_FUTEX_SITES_H
#define LOCKTOP_BPF_PROGS_LOCKS_FUTEX_SITES_H

#include "bpf/progs/core/maps.h"
#include "bpf/progs/kernel/futex.h"

extern struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, FUTEX_SITES);
	__type(key, uint64_t);
	__type(value, struct known_site);
} futex_sites SEC(".maps");

/* The current task's sleep. */
struct futex_sleep {
	struct futex_arguments arguments;
	uint64_t site;
	uint64_t stack;	    /* ID_NONE unless it was taken for a question */
	uint32_t questions; /* about its site so far */
	uint16_t switches;  /* the low bits of the task's count */
	bool is_provisional, is_cut;
};

/* Sets the site of @sleep from its arguments and the stack. */
int futex_site_identify(struct futex_sleep *sleep);

/* Asks about a site, and adds it to the map if it is new. Returns false if no answer will come. */
int futex_site_ask(struct hook_state *hook, struct futex_sleep *sleep);

/* Notes that a sleep without a verdict had to be left out. */
int futex_site_skip(const struct futex_sleep *sleep);

#endif
