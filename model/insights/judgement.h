/* SPDX-License-Identifier: MIT */
/*
 * Weighs the evidence for the verdict: which signs of trouble there are, and how grave they are.
 * All of the verdict's thresholds are in judgement.c, and all of its words in verdict.c.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_JUDGEMENT_H
#define LOCKTOP_MODEL_INSIGHTS_JUDGEMENT_H

#include "model/insights/evidence.h"
#include "model/insights/finding.h"

/* Waiting for locks and being blocked are weighed apart, since some I/O is normal. */
enum topic {
	TOPIC_LOCKS,
	TOPIC_BLOCKED,
	TOPICS
};

/* The conclusions that depend on a threshold. Those that take several numbers say for what. */
enum sign {
	SIGN_STUCK, /* a wait has lasted for seconds, and may have ended */
	SIGN_LOST,
	SIGN_UNTRACED_SPIN,
	SIGN_UNTRACED_LOCK_SPIN,
	SIGN_UNTRACED_SLEEP,
	SIGN_QUEUE,	     /* a task or more waits for locks, on average */
	SIGN_ALARMING_SHARE, /* locks have a share of the active time that would not sound calm */
	SIGN_MORE_BLOCKED,   /* being blocked takes longer than waiting for locks */
	SIGN_NOTABLE,	     /* plus the topic */
	SIGN_SEVERE = SIGN_NOTABLE + TOPICS,	  /* plus the topic */
	SIGN_VICTIM = SIGN_SEVERE + TOPICS,	  /* plus the topic */
	SIGN_NOTED = SIGN_VICTIM + TOPICS,	  /* plus the class */
	SIGN_MATTERS = SIGN_NOTED + WAIT_CLASSES, /* plus the class */
	SIGNS = SIGN_MATTERS + WAIT_CLASSES
};

#define SIGN_BIT(sign) (UINT32_C(1) << (sign))

_Static_assert(SIGNS <= 32, "verdict.signs has too few bits");

/* A task, cgroup or lock with much waiting, although all waiting is a small share. */
struct victim {
	enum key_part part;
	struct wait_group group; /* its key is NULL if there is no victim */
	double figure; /* a share of a task's time or a cgroup's active time, or a lock's waiters */
};

struct topic_weight {
	class_set classes; /* those of the topic that are judged */
	enum verdict_level level;
	uint64_t time;
	double tasks; /* that wait, on average */
	double share; /* of the active time, if that is known */
	struct victim victim;
};

/* Consecutive intervals with severe waiting for locks, which the window's average hides. */
struct burst {
	uint64_t wall;		 /* at its start */
	uint64_t duration, time; /* its length, and the waiting in it; 0 if there is none */
};

struct judgement {
	enum verdict_level level;
	struct topic_weight topics[TOPICS];
	struct burst burst;
	class_set noted, matter;
	uint32_t signs, earlier_signs;
};

void judgement_make(struct judgement *judgement, struct evidence *evidence, uint32_t earlier_signs);

static inline bool judgement_has(const struct judgement *judgement, unsigned int sign)
{
	return judgement->signs & SIGN_BIT(sign);
}

/* The most waits that may be missed beside @seen others without casting doubt on a verdict. */
uint64_t judgement_few_lost(uint64_t seen);

#endif
