// SPDX-License-Identifier: MIT
/* The first cell of a row on the HTML page: its name, and what tells it from rows of that name. */
#include "tui/report/html_table.h"

#include <inttypes.h>

#include "tui/format/sentence.h"
#include "tui/format/title.h"

bool html_known(const struct html_table *table, enum column_id id, const struct row *row,
		const char *after)
{
	FILE *out = table->page->out;
	struct value value;

	column_value(id, &table->table, row, &value);
	if (!value.known)
		return false;
	column_describe(id, &table->table, row, value.text);
	html_name(out, value.text);
	fputs(after, out);
	return true;
}

static void print_title(const struct html_table *table, const struct row *row)
{
	static const enum column_id titles[VIEWS] = {
		[VIEW_LOCK] = COLUMN_LABEL,    [VIEW_HOLDER] = COLUMN_COMM,
		[VIEW_CALLER] = COLUMN_CALLER, [VIEW_TASK] = COLUMN_COMM,
		[VIEW_CGROUP] = COLUMN_LABEL,
	};
	FILE *out = table->page->out;
	enum view_id view = table->view;
	/* On the page, "gone" means that only the baseline has a row. */
	const char *removed = *title_gone(row) ? " (removed)" : "";

	if (!html_known(table, titles[view], row, removed) &&
	    !(view == VIEW_CGROUP && html_known(table, COLUMN_CGROUP, row, removed)))
		html_name(out, row_kind_label(ROW_UNKNOWN));
}

/* Locks that have no object are told apart by their addresses. */
static void print_lock_subtitle(const struct html_table *table, const struct row *row)
{
	FILE *out = table->page->out;
	bool named = wait_key_names_lock(row->key), has_object = row->name && row->name->object;

	if (named)
		html_known(table, has_object ? COLUMN_OBJECT : COLUMN_ADDRESS, row, " ");
	if (named || has_object)
		html_known(table, COLUMN_TYPE, row, " ");
	if (!named && row->name && row->name->text)
		html_known(table, COLUMN_NAME, row, " ");
	if (!named && !has_object)
		html_known(table, COLUMN_ADDRESS, row, " ");
	if (row->figures.flags & WAIT_POLLED)
		fputs("polled", out);
}

static void print_threads(const struct html_table *table, const struct contributors *set,
			  const struct row *row)
{
	FILE *out = table->page->out;
	const struct contributor *threads;
	size_t count = contributors_of(set, row, &threads);
	bool merged = false, one_process = true, one_cgroup = true;

	if (!row->name || !count)
		return;
	for (const struct contributor *thread = threads; thread < threads + count; thread++) {
		const struct name *name = contributor_row(set, thread).name;

		merged |= thread->merged;
		one_process &= name && name->pid == row->name->pid;
		one_cgroup &= thread->key->holder_cgroup == row->key->holder_cgroup;
	}
	if (merged)
		fputs("several threads ", out);
	else if (count > 1)
		fprintf(out, "%zu threads ", count);
	else if (row->name->tid != row->name->pid)
		fprintf(out, "thread <code>%" PRIu32 "</code> ", row->name->tid);
	if (one_process && row->name->pid)
		fprintf(out, "%sprocess <code>%" PRIu32 "</code> ",
			merged || count > 1 || row->name->tid != row->name->pid ? "of " : "",
			row->name->pid);
	if (one_process && name_has_inner_ids(row->name))
		fprintf(out, "(<code>%" PRIu32 "</code> in its container) ", row->name->ns_pid);
	if (table->view == VIEW_HOLDER && one_cgroup && !id_is_fixed(row->key->holder_cgroup)) {
		char label[TEXT_MAX];

		fputs("in ", out);
		html_name(out,
			  sentence_name(label, row->store, NAME_CGROUP, row->key->holder_cgroup));
	}
}

static void print_cgroup_path(const struct html_table *table, const struct row *row)
{
	FILE *out = table->page->out;
	struct value path, label;

	column_value(COLUMN_CGROUP, &table->table, row, &path);
	column_value(COLUMN_LABEL, &table->table, row, &label);
	if (label.known && strcmp(path.text, label.text) != 0)
		html_name(out, path.text);
}

void html_row_name(const struct html_table *table, const struct row *row)
{
	FILE *out = table->page->out;

	fputs("<td class=name>", out);
	for (size_t i = 0; i < table->page->report->insights.count; i++)
		if (html_table_has_link(table, i, row))
			fprintf(out, "<span id=finding-%zu></span>", i + 1);
	fputs(row_has_vanished(row) ? "<div>" : "<details><summary>", out);
	print_title(table, row);
	if (row->change.kind == CHANGE_NEW || row_has_vanished(row))
		fprintf(out, " <span class=tag>%s</span>", row_has_vanished(row) ? "gone" : "new");
	fputs(row_has_vanished(row) ? "</div><small>" : "</summary></details><small>", out);
	if (table->view == VIEW_LOCK)
		print_lock_subtitle(table, row);
	else if (table->view == VIEW_CALLER)
		html_known(table, COLUMN_TYPE, row, "");
	else if (table->view == VIEW_CGROUP)
		print_cgroup_path(table, row);
	else
		print_threads(table, table->view == VIEW_TASK ? &table->waiters : &table->holders,
			      row);
	fputs("</small>", out);
}
