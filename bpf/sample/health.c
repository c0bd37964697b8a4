// SPDX-License-Identifier: MIT
#include "bpf/sample/health.h"

#include <inttypes.h>

#include "model/base/clock.h"

#define ANSWER_TIMEOUT (3 * SECOND)

static void check_helper(struct harvest *harvest, const struct scout *scout, bool owes_answer,
			 const char *job, const char *loss)
{
	uint64_t silence = owes_answer ? scout_silence(scout) : 0;

	if (scout_has_died(scout))
		harvest_note(
			harvest,
			"The helper process that reads %s has died, so %s. Start locktop again.",
			job, loss);
	else if (silence > ANSWER_TIMEOUT)
		harvest_note(harvest,
			     "The helper process that reads %s gave no answer for %" PRIu64
			     " s, so %s. It may have been stuck on a lock.",
			     job, (uint64_t)(silence / SECOND), loss);
}

void health_check(struct harvest *harvest, const struct meter *meter)
{
	const struct cgroup_names *cgroups = &harvest->cgroups;

	check_helper(harvest, &cgroups->scout, cgroups->walking, "cgroups",
		     "some cgroups may lack their paths");
	check_helper(harvest, &meter->scout, meter->asked, "CPU usage",
		     "the CPU time of cgroups is incomplete");
	check_helper(harvest, &harvest->users.scout, harvest->users.pending, "user stacks",
		     "some frames have only addresses");
	if (cgroups->events_lost)
		harvest_note(
			harvest,
			"Cgroups came and went too fast: %" PRIu64
			" changes were missed, so removed cgroups may lack their path or their mark.",
			cgroups->events_lost);
	if (*cgroups->confusion)
		harvest_note(harvest, "%s", cgroups->confusion);
}
