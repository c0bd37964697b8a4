// SPDX-License-Identifier: MIT
#include "model/insights/rules.h"
#include "model/insights/thaw_command.h"

static uint64_t count_waiting(const struct selection *selection, uint64_t lock)
{
	uint64_t count = 0;

	array_for_each(item, &selection->items)
		count += item->key->lock == lock ? item->figures.waiting : 0;
	return count;
}

bool rule_frozen_file_system(struct evidence *evidence, struct insight *insight)
{
	const struct open_wait *wait = evidence->frozen.oldest;
	struct statement *statement = &insight->statement;
	char command[THAW_COMMAND_MAX];
	const char *mount;
	uint64_t tasks;

	if (!wait)
		return false;
	mount = grouping_name(evidence->selection->store, &wait->key, GROUPING_LOCK)->object;
	tasks = count_waiting(evidence->selection, wait->key.lock);
	insight->subject = evidence_lock_row(evidence, &wait->key);
	insight->classes = CLASS_BIT(CLASS_KERNEL);

	if (mount)
		SAY(statement, "{} is frozen: ", TEXT("mount", mount));
	else
		SAY(statement, "A file system is frozen: ");
	SAY(statement, tasks == 1 ? "{} task has waited " : "{} tasks wait, the first for ",
	    FACT(FACT_COUNT, "tasks", tasks));
	SAY(statement, wait->key.flags & WAIT_AT_LEAST ? "at least {}." : "{}.",
	    FACT(FACT_TIME, "age", wait->age));
	if (evidence->frozen.count > tasks)
		SAY(statement, " Other frozen file systems have stopped {} more.",
		    FACT(FACT_COUNT, "other_tasks", evidence->frozen.count - tasks));
	/* Nothing follows the command, so that it can be copied. */
	if (thaw_command(command, mount))
		SAY(statement, " To thaw it: {}",
		    ((struct fact){ .kind = FACT_THAW_COMMAND, .text = mount, .name = "command" }));
	return true;
}
