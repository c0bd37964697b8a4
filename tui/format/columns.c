// SPDX-License-Identifier: MIT
#include "tui/format/columns.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "model/cgroup/label.h"
#include "model/store/labels.h"
#include "tui/format/change_text.h"
#include "tui/format/sentence.h"

/* A share from here on would be shown as 100%, and so goes without saying. */
#define WHOLE 0.995

static bool set_text(struct value *value, const char *text)
{
	if (text)
		snprintf(value->text, sizeof(value->text), "%s", text);
	return text;
}

/* Defines a get() function of columns[]. It returns false if the row has no such value. */
#define GETTER(name)                                                                               \
	static bool name(const struct table *table __attribute__((unused)), const struct row *row, \
			 struct value *value)

/* The row's name, or else a label such as "(no stack)". */
GETTER(get_name)
{
	if (row->name && row->name->text)
		return set_text(value, row->name->text);
	return row->kind != ROW_NORMAL && set_text(value, row_kind_label(row->kind));
}

/* The inner row of a tree of file locks or blocked waits stands for their type. */
GETTER(get_lock_name)
{
	if (row->value.grouping == GROUPING_LOCK_NAME && !wait_key_names_lock(row->key))
		return set_text(value, wait_types[row->key->type].family);
	/* A file lock that has lost only its range is still named by its file. */
	return !(row->name && row->name->object && !row->name->text) && get_name(table, row, value);
}

GETTER(get_share)
{
	uint64_t total = table->selection->total.tally.time;

	value->share = total ? (double)row->figures.tally.time / (double)total : 0;
	return total && row->kind != ROW_BLOCKED;
}

GETTER(get_change)
{
	value->share = row_change(row);
	return row->change.kind != CHANGE_UNKNOWN;
}

GETTER(get_before)
{
	value->share = row->change.rate_before;
	return row->change.kind != CHANGE_UNKNOWN;
}

GETTER(get_rate)
{
	value->share = row->change.rate;
	return row->change.kind != CHANGE_UNKNOWN;
}

GETTER(get_class)
{
	enum wait_class class = wait_key_class(row->key);

	return row->figures.classes == CLASS_BIT(class) && row->kind != ROW_BLOCKED &&
	       set_text(value, wait_classes[class].name);
}

GETTER(get_polled)
{
	value->number = !!(row->figures.flags & WAIT_POLLED);
	return true;
}

GETTER(get_type)
{
	if (row->kind == ROW_BLOCKED)
		return false;
	if (row->value.grouping == GROUPING_CALLER)
		return set_text(value, wait_types[row->key->type].name);
	return (row->kind == ROW_NORMAL || row_is_partial(row)) &&
	       set_text(value, wait_types[row->key->type].family);
}

GETTER(get_caller)
{
	if (!row->name || !row->name->text)
		return get_name(table, row, value);
	text_next_frame(value->text, sizeof(value->text), row->name->text);
	return true;
}

GETTER(get_tid)
{
	value->number = row->name ? row->name->tid : 0;
	return value->number && !row->children;
}

GETTER(get_pid)
{
	value->number = row->name ? row->name->pid : 0;
	return value->number && row->value.grouping != GROUPING_COMM;
}

/* The task or process that the row stands for, or NULL if it has none or several. */
static const struct name *process_of(const struct row *row)
{
	enum grouping grouping = row->value.grouping;

	return grouping == GROUPING_TASK || grouping == GROUPING_PROCESS ||
			       grouping == GROUPING_HOLDER ?
		       row->name :
		       NULL;
}

GETTER(get_ns_tid)
{
	value->number = process_of(row) ? row->name->ns_tid : 0;
	return value->number && !row->children && !row_has_vanished(row);
}

GETTER(get_ns_pid)
{
	value->number = process_of(row) ? row->name->ns_pid : 0;
	return value->number && !row_has_vanished(row);
}

GETTER(get_command)
{
	return process_of(row) && set_text(value, row->name->command);
}

GETTER(get_address)
{
	if (row->name)
		snprintf(value->text, sizeof(value->text), "%016" PRIx64, row->name->address);
	return row_has_address(row);
}

GETTER(get_object)
{
	return row->name && !row->children && set_text(value, row->name->object);
}

static uint64_t cgroup_of(const struct row *row)
{
	return row->value.grouping == GROUPING_HOLDER ? row->key->holder_cgroup : row->key->cgroup;
}

GETTER(get_cgroup)
{
	uint64_t id = cgroup_of(row);
	const struct name *cgroup = name_table_find(&row->store->names, NAME_CGROUP, id);

	/* A row that merges holders by name has no single cgroup. */
	if (row_is_partial(row) && !row->name->pid)
		return false;
	if (id_is_fixed(id))
		return row->value.grouping == GROUPING_CGROUP && get_name(table, row, value);
	if (!cgroup || !cgroup->text)
		snprintf(value->text, sizeof(value->text), "(cgroup %" PRIu64 ")",
			 id & ~ID_CGROUP_V1);
	else
		snprintf(value->text, sizeof(value->text), "%.*s",
			 row->value.grouping == GROUPING_SUBTREE ? row->path_end : TEXT_MAX,
			 cgroup->text);
	return true;
}

/* A file lock or a blocked wait is known by its object, or for lack of one by its type. */
GETTER(get_lock_label)
{
	if (row->kind != ROW_NORMAL && !row_is_partial(row))
		return get_name(table, row, value);
	if (!wait_key_names_lock(row->key))
		return get_object(table, row, value) ||
		       set_text(value, wait_types[row->key->type].family);
	return row->name && set_text(value, label_of_lock(row->name));
}

GETTER(get_label)
{
	struct value path;

	if (row->value.grouping == GROUPING_LOCK || row->value.grouping == GROUPING_LOCK_NAME)
		return get_lock_label(table, row, value);
	return get_cgroup(table, row, &path) &&
	       cgroup_label(value->text, sizeof(value->text), path.text);
}

GETTER(get_cgroup_id)
{
	const struct name *cgroup =
		name_table_find(&row->store->names, NAME_CGROUP, cgroup_of(row));

	/* A recording of several boots gives cgroups other ids, and keeps the kernel's as
	 * addresses. */
	value->number =
		(cgroup && cgroup->address ? cgroup->address : cgroup_of(row)) & ~ID_CGROUP_V1;
	return !id_is_fixed(cgroup_of(row)) && !row->children && !row_has_vanished(row);
}

/* Sets @text, followed by the share that @time has of the row's waiting. */
static bool set_part(struct value *value, const char *text, const struct row *row, uint64_t time)
{
	double share = (double)time / (double)row->holding->time;
	char percent[FIGURE_MAX];

	snprintf(value->text, sizeof(value->text), "%.200s%s%s", text, share < WHOLE ? " " : "",
		 share < WHOLE ? text_percent(percent, share) : "");
	return true;
}

GETTER(get_holder)
{
	const struct wait_key *key = row->holding ? row->holding->holder : NULL;
	char name[TEXT_MAX];

	return key &&
	       set_part(value,
			key->holder == ID_READERS ? row_kind_label(ROW_READERS) :
						    sentence_name(name, table->selection->store,
								  NAME_TASK, key->holder),
			row, row->holding->holder_time);
}

GETTER(get_holder_state)
{
	const struct holding *holding = row->holding;

	return holding && holding->has_states &&
	       set_part(value, holder_states[holding->main_state].word, row,
			holding->states[holding->main_state]);
}

GETTER(get_split_id)
{
	value->number = row->split_id;
	return row->split_id != ID_OTHER;
}

/* clang-format off */
const struct column columns[COLUMNS] = {
	/* name, alias, heading, title, unit, position, width, help */
	[COLUMN_CONTENDED] = { "contended", "count", "CONTENDED", "contended", UNIT_COUNT, 11, 10,
		"the number of waits, whether ended or still open", .field = FIELD_CONTENDED },
	[COLUMN_WAIT_TOTAL] = { "wait_total", "total", "TOTAL", "total wait", UNIT_TIME, 5, 9,
		"the waiting in the window, summed over all tasks", .field = FIELD_WAIT_TOTAL },
	[COLUMN_WAIT_MAX] = { "wait_max", "max", "MAX", "max wait", UNIT_TIME, 12, 9,
		"the longest wait, at its whole length", .field = FIELD_WAIT_MAX },
	[COLUMN_WAIT_MIN] = { "wait_min", "min", "MIN", "min wait", UNIT_TIME, 12, 9,
		"the shortest wait", .field = FIELD_WAIT_MIN },
	[COLUMN_AVG_WAIT] = { "avg_wait", "avg", "AVG", "avg wait", UNIT_TIME, 12, 9,
		"the average wait", .field = FIELD_AVG_WAIT },
	[COLUMN_SPIN_TOTAL] = { "spin_total", "spin", "SPIN", "spinning", UNIT_TIME, 12, 9,
		"waiting time that burnt a CPU", .field = FIELD_SPIN_TOTAL },
	[COLUMN_SLEEP_TOTAL] = { "sleep_total", "sleep", "SLEEP", "sleeping", UNIT_TIME, 12, 9,
		"the rest of the waiting time", .field = FIELD_SLEEP_TOTAL },
	[COLUMN_WAITING] = { "waiting", NULL, "NOW", "waiting", UNIT_COUNT, 14, 4,
		"tasks that are waiting at this moment", .field = FIELD_WAITING },
	[COLUMN_P50] = { "p50", NULL, "P50", "p50", UNIT_TIME, 13, 9,
		"the median wait, within 10%", .field = FIELD_P50 },
	[COLUMN_P99] = { "p99", NULL, "P99", "p99", UNIT_TIME, 13, 9,
		"the 99th percentile, within 10%", .field = FIELD_P99 },
	[COLUMN_CPU_TOTAL] = { "cpu_total", NULL, "CPU TIME", "cpu time", UNIT_TIME, 15, 9,
		"of a cgroup and its descendants", .field = FIELD_CPU_TOTAL },
	[COLUMN_SPIN_SHARE] = { "spin_share", NULL, "SPIN%", "spin share", UNIT_SHARE, 15, 6,
		"the part of that CPU time spent spinning", .field = FIELD_SPIN_SHARE },
	[COLUMN_CYCLES] = { "cycles", NULL, "CYCLES", "cycles", UNIT_COUNT, 15, 7,
		"of a cgroup named with -G", .field = FIELD_CYCLES },
	[COLUMN_CHANGE] = { "change", NULL, "CHANGE", "change", UNIT_RATE, 6, 15,
		"the waiting a second, less that in the baseline", FIELD_CHANGE, get_change },
	[COLUMN_BEFORE] = { "rate_before", "before", "BEFORE", "before", UNIT_RATE, 7, 10,
		"the waiting a second in the baseline", .get = get_before },
	[COLUMN_RATE] = { "rate", "after", "AFTER", "after", UNIT_RATE, 7, 10,
		"the waiting a second, to compare with the baseline's", .get = get_rate },
	[COLUMN_SHARE] = { "share", NULL, "SHARE", "share", UNIT_SHARE, 8, 6,
		"the row's part of all waiting time", .get = get_share },

	[COLUMN_CLASS] = { "class", NULL, "CLASS", "class", UNIT_TEXT, 16, 7,
		"the class of the waits, unless they are of several", .get = get_class },
	[COLUMN_POLLED] = { "polled", NULL, "POLLED", "polled", UNIT_FLAG, 16, 6,
		"whether a file lock was waited for by refused tries", .get = get_polled },
	[COLUMN_TYPE] = { "type", NULL, "TYPE", "type", UNIT_TEXT, 16, 11,
		"the kind of lock or wait", .get = get_type },
	[COLUMN_CALLER] = { "caller", NULL, "CALLER", "caller", UNIT_TEXT, 0, 0,
		"the code that asked for the lock", .get = get_caller },
	[COLUMN_TID] = { "tid", NULL, "TID", "tid", UNIT_ID, 1, 7,
		"the thread", .get = get_tid },
	[COLUMN_PID] = { "pid", NULL, "PID", "pid", UNIT_ID, 1, 7,
		"the process", .get = get_pid },
	[COLUMN_COMM] = { "comm", NULL, "TASK", "comm", UNIT_TEXT, 0, 0,
		"the thread's name", .get = get_name },
	[COLUMN_NS_TID] = { "ns_tid", NULL, "NS TID", "ns tid", UNIT_ID, 2, 7,
		"the thread's id inside its container", .get = get_ns_tid },
	[COLUMN_NS_PID] = { "ns_pid", NULL, "NS PID", "ns pid", UNIT_ID, 2, 7,
		"the process's id inside its container", .get = get_ns_pid },
	[COLUMN_COMMAND] = { "command", NULL, "COMMAND", "command", UNIT_TEXT, 19, 0,
		"the process's command line", .get = get_command },
	[COLUMN_ADDRESS] = { "address", NULL, "ADDRESS", "address", UNIT_TEXT, 20, 16,
		"where the lock is, in the kernel or in its process", .get = get_address },
	[COLUMN_NAME] = { "name", NULL, "LOCK", "symbol", UNIT_TEXT, 0, 0,
		"the lock's name, or a file lock's byte range", .get = get_lock_name },
	[COLUMN_HOLDER] = { "holder", NULL, "HOLDER", "holder", UNIT_TEXT, 17, 0,
		"the holder with the most blame, and its share unless that is all", .get = get_holder },
	[COLUMN_HOLDER_STATE] = { "holder_state", NULL, "WHICH IS", "which is", UNIT_TEXT, 17, 0,
		"what the holders were mostly doing, and for how much of the waiting",
		.get = get_holder_state },
	[COLUMN_OBJECT] = { "object", NULL, "OBJECT", "object", UNIT_TEXT, 0, 0,
		"what the lock belongs to", .get = get_object },
	[COLUMN_CGROUP] = { "cgroup", NULL, "CGROUP", "cgroup", UNIT_TEXT, 18, 0,
		"the cgroup's path", .get = get_cgroup },
	[COLUMN_CGROUP_ID] = { "cgroup_id", NULL, "ID", "id", UNIT_ID, 0, 0,
		"the cgroup's id", .get = get_cgroup_id },
	[COLUMN_LABEL] = { "label", NULL, "LABEL", "label", UNIT_TEXT, 0, 0,
		"a short name for a cgroup; a lock's name or description", .get = get_label },
	[COLUMN_CPU] = { "cpu", NULL, "CPU", "cpu", UNIT_ID, 3, 7,
		"where the waits began", .get = get_split_id },
	[COLUMN_NODE] = { "node", NULL, "NODE", "node", UNIT_ID, 3, 7,
		"where the waits began", .get = get_split_id },
	[COLUMN_SOCKET] = { "socket", NULL, "SOCKET", "socket", UNIT_ID, 3, 7,
		"where the waits began", .get = get_split_id },
};
/* clang-format on */

enum column_id column_find(const char *name)
{
	for (enum column_id id = COLUMN_END + 1; id < COLUMNS; id++)
		if (!strcasecmp(name, columns[id].name) ||
		    (columns[id].alias && !strcasecmp(name, columns[id].alias)))
			return id;
	return COLUMN_END;
}

enum column_id column_of_split(enum grouping split)
{
	return split == GROUPING_CPU	? COLUMN_CPU :
	       split == GROUPING_NODE	? COLUMN_NODE :
	       split == GROUPING_SOCKET ? COLUMN_SOCKET :
					  COLUMN_END;
}

void column_value(enum column_id id, const struct table *table, const struct row *row,
		  struct value *value)
{
	const struct column *column = &columns[id];

	value->text[0] = '\0';
	value->known = column->get ? column->get(table, row, value) :
				     row_value(row, column->field, &value->number);
	if (!column->get && column->unit == UNIT_SHARE)
		value->share = (double)value->number / SHARE_WHOLE;
}

bool column_is_known(enum column_id id, const struct table *table)
{
	struct value value = { .known = false };

	for (size_t at = 0; !value.known && at < table->order.count; at++)
		column_value(id, table, table_row(table, at), &value);
	return value.known;
}

static const char *accuracy_mark(enum column_id id, const struct row *row)
{
	uint32_t flags = row->figures.flags;

	if (id == COLUMN_COMM && flags & WAIT_UNCERTAIN)
		return "?";
	if (id == COLUMN_HOLDER && row->holding->holder_uncertain)
		return "?";
	if (id == COLUMN_TYPE && row->key->type == TYPE_FUTEX)
		return "?";
	if (columns[id].unit >= UNIT_ID)
		return "";
	if (id != COLUMN_RATE && column_compares(id) && (row->change.shared || row->change.sampled))
		return "~";
	if (id == COLUMN_CPU_TOTAL || id == COLUMN_CYCLES)
		return row->cpu->partial && id == COLUMN_CPU_TOTAL ? ">" : "";
	if (flags & WAIT_ESTIMATED || (id == COLUMN_SPIN_SHARE && row->cpu->partial))
		return "~";
	/* A wait older than locktop makes lengths a lower bound, but not the window's totals. */
	if ((id == COLUMN_WAIT_MAX && flags & FIGURE_MAX_AT_LEAST) ||
	    (id == COLUMN_WAIT_MIN && flags & FIGURE_MIN_AT_LEAST) ||
	    (id == COLUMN_AVG_WAIT && flags & WAIT_AT_LEAST))
		return ">";
	return "";
}

void column_describe(enum column_id id, const struct table *table, const struct row *row,
		     char out[TEXT_MAX])
{
	struct value value;

	column_value(id, table, row, &value);
	if (!value.known) {
		snprintf(out, TEXT_MAX, "%s",
			 columns[id].get == get_split_id && row->key->cpu == CPU_OTHER ?
				 OTHER_LABEL :
				 "-");
		return;
	}
	switch (columns[id].unit) {
	case UNIT_COUNT:
		text_count(value.text, value.number);
		break;
	case UNIT_TIME:
		text_time(value.text, value.number);
		break;
	case UNIT_SHARE:
		text_percent(value.text, value.share);
		break;
	case UNIT_RATE:
		if (id == COLUMN_CHANGE)
			change_text_of_row(value.text, row);
		else
			change_text_rate(value.text, value.share);
		break;
	case UNIT_ID:
		snprintf(value.text, sizeof(value.text), "%" PRIu64, value.number);
		break;
	case UNIT_FLAG:
		set_text(&value, value.number ? "yes" : "no");
		break;
	case UNIT_TEXT:
		break;
	}
	/* "<0.1%" gets no mark, since it is a bound already. */
	snprintf(out, TEXT_MAX, "%s%.*s%s",
		 columns[id].unit == UNIT_SHARE && *value.text == '<' ? "" : accuracy_mark(id, row),
		 TEXT_MAX - (int)sizeof("? " OTHER_LABEL), value.text,
		 (id == COLUMN_COMM || id == COLUMN_NAME || id == COLUMN_LABEL) &&
				 row_is_partial(row) ?
			 " " OTHER_LABEL :
			 "");
}

int column_format(enum column_id id, const struct table *table, const struct row *row,
		  char out[TEXT_MAX])
{
	char text[TEXT_MAX];

	column_describe(id, table, row, text);
	return text_clean(out, TEXT_MAX, text);
}
