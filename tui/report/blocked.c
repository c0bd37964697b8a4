// SPDX-License-Identifier: MIT
#include "tui/report/blocked.h"

#include <inttypes.h>

#define BLOCKED_AGE_MIN SECOND

static bool is_blocked(const struct open_wait *wait)
{
	return wait->key.flags & WAIT_LOCK_UNKNOWN ||
	       (wait_key_class(&wait->key) == CLASS_BLOCKED && wait->age >= BLOCKED_AGE_MIN);
}

const struct open_wait *blocked_next(const struct report *report, const struct open_wait *after)
{
	const struct interval *last = report->now.last;

	for (size_t at = after ? (size_t)(after - last->open.items) + 1 : 0; at < last->open.count;
	     at++)
		if (is_blocked(&last->open.items[at]) &&
		    report->now.item_of_open.items[at] != IDMAP_NONE)
			return &last->open.items[at];
	return NULL;
}

static struct blocked_group *find_group(struct blocked_groups *groups, uint64_t stack)
{
	for (size_t i = 0; i < groups->count; i++)
		if (groups->items[i].stack == stack)
			return &groups->items[i];
	return NULL;
}

/* Starts a group for the oldest wait that has none. Returns false if there is no such wait. */
static bool add_group(struct blocked_groups *groups, const struct report *report)
{
	const struct open_wait *oldest = NULL;

	for (const struct open_wait *wait = NULL; (wait = blocked_next(report, wait));)
		if ((!oldest || wait->age > oldest->age) && !find_group(groups, wait->key.stack))
			oldest = wait;
	if (oldest)
		groups->items[groups->count++].stack = oldest->key.stack;
	return oldest;
}

static void add_wait(struct blocked_group *group, const struct open_wait *wait)
{
	for (size_t i = 0; i < group->named; i++) {
		const struct open_wait *displaced = group->oldest[i];

		if (wait->age > displaced->age) {
			group->oldest[i] = wait;
			wait = displaced;
		}
	}
	if (group->named < BLOCKED_NAMED_MAX)
		group->oldest[group->named++] = wait;
	else
		group->unnamed++;
}

void blocked_group_by_stack(struct blocked_groups *groups, const struct report *report)
{
	*groups = (struct blocked_groups){ 0 };
	while (groups->count < BLOCKED_GROUPS_MAX && add_group(groups, report))
		;
	for (const struct open_wait *wait = NULL; (wait = blocked_next(report, wait));) {
		struct blocked_group *group = find_group(groups, wait->key.stack);

		if (group)
			add_wait(group, wait);
		else
			groups->left_out++;
	}
}

const char *blocked_describe(char out[TEXT_MAX], const struct report *report,
			     const struct open_wait *wait)
{
	const struct name *task = report_name(report, NAME_TASK, wait->key.task);
	const char *object = report_name(report, NAME_LOCK, wait->key.lock)->object;
	bool unknown = wait->key.flags & WAIT_LOCK_UNKNOWN;
	char age[FIGURE_MAX];

	snprintf(out, TEXT_MAX, "%s[%" PRIu32 "], for %s%s: %s%s%s", task->text ?: "-", task->tid,
		 unknown || wait->key.flags & WAIT_AT_LEAST ? "at least " : "",
		 text_time(age, wait->age),
		 unknown ? "cause unknown, and outside the totals" :
			   wait_types[wait->key.type].name,
		 object ? "  " : "", object ?: "");
	return out;
}
