// SPDX-License-Identifier: MIT
#include "bpf/sample/health.h"

#include <inttypes.h>

#include "model/base/clock.h"

#define ANSWER_TIMEOUT (3 * SECOND)

static void check_helper(struct sample_builder *builder, const struct helper_process *helper,
			 bool owes_answer, const char *subject, const char *consequence)
{
	uint64_t silence = owes_answer ? helper_process_silence(helper) : 0;

	if (helper_process_has_died(helper))
		builder_note(
			builder,
			"The helper process that reads %s has died, so %s. Start locktop again.",
			subject, consequence);
	else if (silence > ANSWER_TIMEOUT)
		builder_note(builder,
			     "The helper process that reads %s gave no answer for %" PRIu64
			     " s, so %s. It may have been stuck on a lock.",
			     subject, (uint64_t)(silence / SECOND), consequence);
}

void health_check(struct sample_builder *builder, const struct usage_client *usage_client)
{
	const struct cgroup_names *cgroups = &builder->cgroups;

	check_helper(builder, &cgroups->helper, cgroups->walking, "cgroups",
		     "some cgroups may lack their paths");
	check_helper(builder, &usage_client->helper, usage_client->asked, "CPU usage",
		     "the CPU time of cgroups is incomplete");
	check_helper(builder, &builder->users.helper, builder->users.pending, "user stacks",
		     "some frames have only addresses");
	if (cgroups->events_lost)
		builder_note(
			builder,
			"Cgroups came and went too fast: %" PRIu64
			" changes were missed, so removed cgroups may lack their path or their mark.",
			cgroups->events_lost);
	if (*cgroups->collision_note)
		builder_note(builder, "%s", cgroups->collision_note);
}
