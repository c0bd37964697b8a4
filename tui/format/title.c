// SPDX-License-Identifier: MIT
#include "tui/format/title.h"

#include <inttypes.h>
#include <stdio.h>

#include "tui/format/columns.h"

/* A row's title is its name, or the fallback if the name is unknown, followed by the detail. */
static const struct {
	const char *noun;
	enum column_id name, fallback, detail;
} titles[GROUPINGS] = {
	[GROUPING_CALLER] = { "caller", COLUMN_CALLER, COLUMN_END, COLUMN_END },
	[GROUPING_TASK] = { "task", COLUMN_COMM, COLUMN_END, COLUMN_TID },
	[GROUPING_PROCESS] = { "process", COLUMN_COMM, COLUMN_END, COLUMN_PID },
	[GROUPING_COMM] = { "tasks", COLUMN_COMM, COLUMN_END, COLUMN_END },
	[GROUPING_LOCK] = { "lock", COLUMN_NAME, COLUMN_ADDRESS, COLUMN_OBJECT },
	[GROUPING_LOCK_NAME] = { "locks", COLUMN_NAME, COLUMN_END, COLUMN_END },
	[GROUPING_CGROUP] = { "cgroup", COLUMN_LABEL, COLUMN_CGROUP, COLUMN_END },
	[GROUPING_SUBTREE] = { "cgroups", COLUMN_LABEL, COLUMN_CGROUP, COLUMN_END },
	[GROUPING_HOLDER] = { "holder", COLUMN_COMM, COLUMN_END, COLUMN_TID },
	[GROUPING_HOLDER_COMM] = { "holders", COLUMN_COMM, COLUMN_END, COLUMN_END },
	[GROUPING_CPU] = { "CPU", COLUMN_END, COLUMN_END, COLUMN_END },
	[GROUPING_NODE] = { "node", COLUMN_END, COLUMN_END, COLUMN_END },
	[GROUPING_SOCKET] = { "socket", COLUMN_END, COLUMN_END, COLUMN_END },
};

const char *title_noun(enum grouping grouping)
{
	return titles[grouping].noun ?: "waits";
}

static bool read_column(enum column_id id, const struct table *table, const struct row *row,
			struct value *value)
{
	if (id)
		column_value(id, table, row, value);
	return id && value->known;
}

/* A file lock or a blocked wait has no name, so its type leads: "posix-lock  /srv/a.db  0-99". */
static void title_by_type(char out[TEXT_MAX], const struct row *row)
{
	const struct name *lock = row->children ? NULL : row->name;
	int length = sprintf(out, "%s", wait_types[row->key->type].family);

	if (lock && lock->object)
		length += sprintf(out + length, "  %.3800s", lock->object);
	else if (row_has_address(row))
		length += sprintf(out + length, "  %016" PRIx64, row->name->address);
	if (lock && lock->text)
		length += sprintf(out + length, "  %.300s", lock->text);
	if (row->figures.flags & WAIT_POLLED)
		sprintf(out + length, " (polled)");
}

bool title_leads_with_type(const struct row *row)
{
	enum grouping grouping = row->value.grouping;

	return (grouping == GROUPING_LOCK || grouping == GROUPING_LOCK_NAME) &&
	       !wait_key_names_lock(row->key) && row->value.id != ID_OTHER;
}

static const char *write_title(char out[TEXT_MAX], const struct table *table, const struct row *row,
			       enum column_id name_id)
{
	enum grouping grouping = row->value.grouping;
	struct value name, detail;

	if (grouping >= GROUPING_CPU && row->value.id != ID_OTHER)
		snprintf(out, TEXT_MAX, "%s %" PRIu64, title_noun(grouping), row->value.id);
	else if (title_leads_with_type(row))
		title_by_type(out, row);
	else if (!read_column(name_id, table, row, &name) &&
		 !read_column(titles[grouping].fallback, table, row, &name))
		snprintf(out, TEXT_MAX, "%s",
			 row_kind_label(row->kind == ROW_OTHER ? ROW_OTHER : ROW_UNKNOWN));
	else if (!read_column(titles[grouping].detail, table, row, &detail))
		snprintf(out, TEXT_MAX, "%s", name.text);
	else if (columns[titles[grouping].detail].unit == UNIT_ID)
		snprintf(out, TEXT_MAX, "%.100s[%" PRIu64 "]", name.text, detail.number);
	else
		snprintf(out, TEXT_MAX, "%.300s  %.3800s", name.text, detail.text);
	if (row_is_partial(row))
		snprintf(out + strlen(out), TEXT_MAX - strlen(out), " " OTHER_LABEL);
	return out;
}

const char *title_of(char out[TEXT_MAX], const struct table *table, const struct row *row)
{
	return write_title(out, table, row,
			   column_for_people(titles[row->value.grouping].name, row));
}

const char *title_for_programs(char out[TEXT_MAX], const struct table *table, const struct row *row)
{
	return write_title(out, table, row, titles[row->value.grouping].name);
}
