/* SPDX-License-Identifier: MIT */
/*
 * The rules, which insight.c lists by urgency. Each fills in an empty insight and returns true if
 * it has something to report.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_RULES_H
#define LOCKTOP_MODEL_INSIGHTS_RULES_H

#include "model/insights/evidence.h"
#include "model/insights/finding.h"

typedef bool rule_fn(struct evidence *evidence, struct insight *insight);

/* stuck_rules.c: single waits that last long, and the chains behind them. */
rule_fn rule_deadlock, rule_dead_owner, rule_frozen_file_system, rule_stuck_task,
	rule_blocked_tasks, rule_past_stall;

/* share_rules.c: where most of the waiting of a class is. */
rule_fn rule_dominant_lock, rule_dominant_file_lock, rule_dominant_user_lock, rule_dominant_holder,
	rule_cgroup_stall, rule_blocked_on;

/* advice_rules.c: what to do, where the evidence tells. */
rule_fn rule_slow_holder, rule_known_lock, rule_known_user_lock;

/* kernel_rules.c: what follows from the addresses and spinning of kernel locks. */
rule_fn rule_across_sockets, rule_shared_line, rule_untraced_lock_spinning, rule_untraced_spinning,
	rule_no_problem;

#endif
