// SPDX-License-Identifier: MIT
#include "model/insights/verdict.h"

/* Tasks that wait, on average. */
#define NOTABLE_TASKS 0.05
#define SEVERE_TASKS 1.0

#define STUCK_AGE (2 * SECOND)

void verdict_find(struct verdict *verdict, const struct selection *selection)
{
	double on_locks = 0, blocked = 0;

	*verdict = (struct verdict){ 0 };
	if (!selection->duration) {
		SAY(&verdict->headline, "Nothing has been measured yet.");
		return;
	}
	for (enum wait_class class = 0; class < WAIT_CLASSES; class ++) {
		const struct tally *total = &selection->totals[class].tally;
		double tasks = (double)total->time / (double)selection->duration;

		*(class == CLASS_BLOCKED ? &blocked : &on_locks) += tasks;
		if (tasks >= NOTABLE_TASKS || total->max >= STUCK_AGE)
			verdict->noted |= CLASS_BIT(class);
	}
	if (verdict->noted)
		verdict->level =
			on_locks + blocked >= SEVERE_TASKS ? VERDICT_SEVERE : VERDICT_NOTABLE;
	SAY(&verdict->headline, "On average, {} tasks wait for locks.", AVERAGE("tasks", on_locks));
	if (verdict_notes_class(verdict, CLASS_BLOCKED))
		SAY(&verdict->detail, "Another {} are blocked.", AVERAGE("blocked", blocked));
}

const char *verdict_level_name(enum verdict_level level)
{
	static const char *const names[] = {
		[VERDICT_CALM] = "calm", [VERDICT_NOTABLE] = "notable", [VERDICT_SEVERE] = "severe"
	};

	return names[level];
}
