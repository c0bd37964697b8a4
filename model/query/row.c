// SPDX-License-Identifier: MIT
#include "model/query/row.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "model/cgroup/label.h"

static const struct {
	const char *name, *label;
} kinds[] = {
	[ROW_NORMAL] = { "normal", "" },
	[ROW_OTHER] = { "other", OTHER_LABEL },
	[ROW_NO_STACK] = { "no_stack", "(no stack)" },
	[ROW_IRQ] = { "irq", "[irq]" },
	[ROW_SOFTIRQ] = { "softirq", "[softirq]" },
	[ROW_READERS] = { "readers", "(readers)" },
	[ROW_UNKNOWN] = { "unknown", "(unknown)" },
	[ROW_BLOCKED] = { "blocked", "blocked, cause unknown" },
};

const char *row_kind_name(enum row_kind kind)
{
	return kinds[kind].name;
}

const char *row_kind_label(enum row_kind kind)
{
	return kinds[kind].label;
}

enum row_kind row_kind_of(const struct store *store, const struct wait_key *key,
			  enum grouping grouping)
{
	if (key->flags & WAIT_LOCK_UNKNOWN)
		return ROW_BLOCKED;
	if (grouping_is_lost(store, key, grouping))
		return ROW_OTHER;
	switch (grouping_subject(key, grouping)) {
	case ID_IRQ:
		return ROW_IRQ;
	case ID_SOFTIRQ:
		return ROW_SOFTIRQ;
	case ID_READERS:
		return ROW_READERS;
	case ID_NONE:
		if (grouping == GROUPING_NONE || grouping >= GROUPING_CPU)
			return ROW_NORMAL;
		/* A blocked wait need not have an object, and its type then names it. */
		if (grouping == GROUPING_LOCK && !wait_key_names_lock(key))
			return ROW_NORMAL;
		return grouping_needs_stack(grouping) || grouping == GROUPING_HOLDER_STACK ?
			       ROW_NO_STACK :
			       ROW_UNKNOWN;
	default:
		return ROW_NORMAL;
	}
}

static bool cpu_value(const struct row_cpu *cpu, enum field field, uint64_t *value)
{
	const struct usage *usage = &cpu->usage;

	if (field == FIELD_CYCLES) {
		*value = usage->cycles;
		return usage->known & USAGE_CYCLES;
	}
	if (field == FIELD_CPU_TOTAL) {
		*value = usage->time;
		return usage->known & USAGE_TIME;
	}
	/* The kernel accounts for CPU time a tick at a time, and so can lag behind the spins. */
	*value = cpu->spin < usage->time ?
			 (uint64_t)((double)cpu->spin / (double)usage->time * SHARE_WHOLE) :
			 SHARE_WHOLE;
	return usage->time;
}

bool row_value(const struct row *row, enum field field, uint64_t *value)
{
	const struct tally *tally = &row->figures.tally;

	*value = 0;
	switch (field) {
	case FIELD_CONTENDED:
		*value = tally->count;
		return true;
	case FIELD_WAITING:
		*value = row->figures.waiting;
		return true;
	case FIELD_WAIT_TOTAL:
		*value = tally->time;
		return row->kind != ROW_BLOCKED;
	case FIELD_SPIN_TOTAL:
		*value = tally->spin;
		return row->kind != ROW_BLOCKED;
	case FIELD_SLEEP_TOTAL:
		*value = tally_sleep(tally);
		return row->kind != ROW_BLOCKED;
	case FIELD_WAIT_MAX:
		*value = tally->max;
		return tally->count;
	case FIELD_WAIT_MIN:
		*value = tally->min;
		return tally->count;
	case FIELD_AVG_WAIT:
		if (tally->count)
			*value = tally_clamp(tally, tally->sum / tally->count);
		return tally->count;
	case FIELD_P50:
	case FIELD_P99:
		if (row->lengths.count)
			*value = tally_clamp(
				tally,
				histogram_percentile(&row->lengths, field == FIELD_P50 ? 50 : 99));
		return row->lengths.count;
	case FIELD_CPU_TOTAL:
	case FIELD_SPIN_SHARE:
	case FIELD_CYCLES:
		return row->cpu && cpu_value(row->cpu, field, value);
	case FIELD_CHANGE:
		*value = (uint64_t)(fabs(row_change(row)) * SECOND);
		return row->change.kind != CHANGE_UNKNOWN;
	}
	return false;
}

static bool contains(const char *text, const char *needle)
{
	return text && strcasestr(text, needle);
}

static bool numbers_contain(const struct name *name, const char *needle)
{
	char numbers[48];

	/* Skip the slow formatting unless the search text could be a number. */
	if (needle[strspn(needle, "0123456789abcdefABCDEFx")])
		return false;
	if (name->partial)
		snprintf(numbers, sizeof(numbers), "%.0" PRIu32, name->pid);
	else if (name->kind == NAME_LOCK)
		snprintf(numbers, sizeof(numbers), "0x%016" PRIx64, name->address);
	else
		snprintf(numbers, sizeof(numbers),
			 "%.0" PRIu32 " %.0" PRIu32 " %.0" PRIu32 " %.0" PRIu32, name->tid,
			 name->pid, name->ns_tid, name->ns_pid);
	return contains(numbers, needle);
}

static bool caller_contains(const char *frames, const char *needle)
{
	const char *found = frames ? strcasestr(frames, needle) : NULL;

	return found && found < strchrnul(frames, '\n');
}

static bool cgroup_contains(const struct name *cgroup, const char *needle)
{
	char label[PATH_MAX];

	return cgroup && cgroup->text &&
	       (contains(cgroup->text, needle) ||
		(cgroup_label(label, sizeof(label), cgroup->text) && contains(label, needle)));
}

bool row_contains(const struct row *row, const char *needle)
{
	const struct name *name = row->name;

	if (contains(row_kind_label(row->kind), needle))
		return true;
	if (row->value.grouping == GROUPING_LOCK && (name || row->kind == ROW_NORMAL) &&
	    contains(wait_types[row->key->type].family, needle))
		return true;
	if (!name)
		return false;
	switch (row->value.grouping) {
	case GROUPING_CALLER:
		return caller_contains(name->text, needle) ||
		       contains(wait_types[row->key->type].name, needle);
	case GROUPING_LOCK:
		return contains(name->text, needle) || contains(name->object, needle) ||
		       contains(name->description, needle) ||
		       (row_has_address(row) && numbers_contain(name, needle));
	case GROUPING_HOLDER:
		if (cgroup_contains(name_table_find(&row->store->names, NAME_CGROUP,
						    row->key->holder_cgroup),
				    needle))
			return true;
		/* fall through */
	case GROUPING_TASK:
		return contains(name->text, needle) || contains(name->command, needle) ||
		       numbers_contain(name, needle);
	case GROUPING_CGROUP:
	case GROUPING_SUBTREE:
		return cgroup_contains(name, needle);
	default:
		return contains(name->text, needle);
	}
}
