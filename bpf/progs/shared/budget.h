/* SPDX-License-Identifier: MIT */
/*
 * Draws a sample of events where they are too many, for one CPU and one generation at a time. A
 * generation lasts about a tenth of a second. User space includes this too.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_BUDGET_H
#define LOCKTOP_BPF_PROGS_SHARED_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

#define BUDGET_PERIOD_MAX UINT16_MAX

struct budget {
	uint64_t generation, random;
	uint32_t events, drawn; /* in that generation */
	uint32_t period;	/* one event in this many is drawn */
};

/* After a generation with more than @quota events, the period is set to draw five eighths of it. */
static inline void budget_renew(struct budget *budget, uint64_t generation, uint32_t quota,
				uint32_t seed)
{
	bool busy = budget->generation + 1 == generation && budget->events > quota;

	budget->period = busy ? (budget->events - 1) / (quota * 5 / 8) + 1 : 1;
	budget->generation = generation;
	budget->random += seed;
	budget->events = budget->drawn = 0;
}

/*
 * Returns the number of events that this one stands for, or 0 if it is not drawn. If events are
 * more frequent than expected, the period doubles at the @quota and at each further quarter of it.
 */
static inline uint32_t budget_draw(struct budget *budget, uint32_t quota)
{
	uint32_t period = budget->period < BUDGET_PERIOD_MAX ? budget->period : BUDGET_PERIOD_MAX;

	budget->events++;
	/* Draw at random, since a fixed stride can fall into step with a program's loop. */
	budget->random = budget->random * 6364136223846793005 + 1442695040888963407;
	if ((budget->random >> 32) * period >> 32)
		return 0;
	if (++budget->drawn >= quota && (budget->drawn - quota) % (quota / 4) == 0)
		budget->period = period * 2;
	return period;
}

#endif
