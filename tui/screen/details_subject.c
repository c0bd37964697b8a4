// SPDX-License-Identifier: MIT
/*
 * The top of the details page: which lock, task or other subject it describes, and its figures.
 */
#include "tui/screen/details.h"

#include <errno.h>
#include <stdio.h>

#include "model/base/str.h"
#include "model/store/labels.h"
#include "tui/format/title.h"
#include "tui/screen/cells.h"
#include "tui/screen/classes.h"
#include "tui/screen/view_cache.h"

#define INDENT 10

/* The columns that are shown below the title, for each kind of subject. */
static const enum column_id subject_columns[GROUPINGS][VIEW_COLUMNS_MAX] = {
	[GROUPING_CALLER] = { COLUMN_TYPE },
	[GROUPING_TASK] = { COLUMN_PID, COLUMN_CGROUP },
	[GROUPING_LOCK] = { COLUMN_TYPE, COLUMN_ADDRESS },
	[GROUPING_CGROUP] = { COLUMN_CGROUP, COLUMN_CGROUP_ID },
	[GROUPING_SUBTREE] = { COLUMN_CGROUP },
	[GROUPING_HOLDER] = { COLUMN_PID, COLUMN_CGROUP },
};

static void add_field(struct page *page, enum column_id id, const struct table *table,
		      const struct row *row)
{
	bool own =
		row->value.grouping == GROUPING_CGROUP || row->value.grouping == GROUPING_SUBTREE;
	const char *title = id == COLUMN_CGROUP && own ? "path" : columns[id].title;
	char text[TEXT_MAX];

	if (cells_format(id, table, row, column_compares(id) ? COLUMN_CHANGE : COLUMN_WAIT_TOTAL,
			 text) > page->width - INDENT)
		page_wrap(page, title, INDENT, STYLE_PLAIN, text);
	else
		page_add_field(page, title, cells_style(id, table, row), text);
}

static bool adds_to_title(enum column_id id, const struct row *row, const char *title)
{
	if (title_leads_with_type(row))
		return false;
	return id != COLUMN_CGROUP || !row->name || !row->name->text ||
	       strcmp(row->name->text, title) != 0;
}

/* The page puts a noun before the title, and a label such as "lock taken in f" has its own. */
static const char *without_noun(const char *title, const struct row *row)
{
	static const char noun[] = "lock ";
	bool is_label = row->name && row->name->kind == NAME_LOCK && !label_is_name(row->name);

	return is_label && str_has_prefix(title, noun) ? title + strlen(noun) : title;
}

static void write_kernel_lock(struct page *page, const struct name *lock,
			      const struct machine *machine)
{
	if (lock->text && !label_is_name(lock))
		page_wrap(page, "slab", INDENT, STYLE_PLAIN, lock->text);
	if (label_needs_vmlinux(lock, machine))
		page_wrap(
			page, "name", INDENT, STYLE_PLAIN,
			"This lock is static. Give the kernel's ELF file with --vmlinux to name it.");
}

static void write_file_lock(struct page *page, const struct row *row)
{
	if (row->kind == ROW_NORMAL && row->name && !row->name->text)
		page_add_field(page, "range", STYLE_PLAIN, "the whole file");
	if (row->figures.flags & WAIT_POLLED)
		page_wrap(page, "polled", INDENT, STYLE_PLAIN,
			  "Tasks try again and again, instead of sleeping on the lock. "
			  "Such a wait runs from the first refusal.");
}

static void write_process(struct page *page, const struct name *task)
{
	char ids[TEXT_MAX];

	if (!task)
		return;
	snprintf(ids, sizeof(ids),
		 task->ns_tid && task->ns_tid != task->ns_pid ? "pid %u, tid %u" : "pid %u",
		 task->ns_pid, task->ns_tid);
	if (name_has_inner_ids(task))
		page_add_field(page, "in its container", STYLE_PLAIN, ids);
	if (task->command)
		page_wrap(page, "command", INDENT, STYLE_PLAIN, task->command);
}

static void write_main_holder(struct page *page, const struct table *table, const struct row *row)
{
	if (!row->holding || !row->holding->holder)
		return;
	page_add(page);
	add_field(page, COLUMN_HOLDER, table, row);
	write_process(page,
		      name_table_find(&row->store->names, NAME_TASK, row->holding->holder->holder));
}

static void write_probable_lock(struct page *page)
{
	page_wrap(page, "futex", INDENT, STYLE_PLAIN,
		  "This is probably a lock of the program's own making: "
		  "the threads that wake its waiters have waited for it too.");
}

static void write_cpu_usage(struct page *page, const struct table *table, const struct row *row)
{
	const struct usage *usage = &row->cpu->usage;
	char text[TEXT_MAX], figures[2][FIGURE_MAX];

	page_add(page);
	add_field(page, COLUMN_CPU_TOTAL, table, row);
	add_field(page, COLUMN_SPIN_SHARE, table, row);
	if (usage->known & USAGE_CYCLES)
		add_field(page, COLUMN_CYCLES, table, row);
	if (!(usage->known & USAGE_LIMIT))
		return;
	snprintf(text, sizeof(text), "%s CPUs",
		 text_amount(figures[0], (double)usage->limit / SECOND));
	page_add_field(page, "limit", STYLE_PLAIN, usage->limit ? text : "none");
	snprintf(text, sizeof(text), "%s in %s periods", text_time(figures[0], usage->throttled),
		 text_count(figures[1], usage->throttles));
	page_add_field(page, "throttled", usage->throttles ? STYLE_WARNING : STYLE_PLAIN,
		       usage->throttles ? text : "never");
}

/*
 * Finds the subject's row. A cgroup's CPU figures include its descendants' waits, which the page's
 * selection may lack, so a cgroup is looked up in the tree of the level before.
 */
static int find_subject(struct details *details, const struct row **row)
{
	struct browser *browser = details->browser;
	const struct level *level = browser_level(browser);
	struct grouping_value split = level->steps > level->first_step + 1 ?
					      browser->steps[level->steps - 1] :
					      (struct grouping_value){ GROUPING_NONE, ID_NONE };
	struct table_spec spec = { .grouping = details->subject.grouping,
				   .sort = FIELD_WAIT_TOTAL };
	const struct selection *selection = details->selection;
	struct table *table = details->scratch;
	uint32_t at;

	if (spec.grouping == GROUPING_CGROUP || spec.grouping == GROUPING_SUBTREE) {
		spec = (struct table_spec){ .grouping = GROUPING_CGROUP,
					    .tree = GROUPING_SUBTREE,
					    .split = split.grouping };
		selection = view_cache_select(browser, &browser->table_waits, level->first_step);
	}
	if (!selection || table_build(table, selection, &spec))
		return -ENOMEM;
	at = idmap_get(&table->index,
		       row_identity(&(struct row){ .value = details->subject,
						   .split_id = spec.split ? split.id : ID_NONE }));
	*row = at != IDMAP_NONE ? &table->rows.items[at] : spec.tree ? NULL : table_row(table, 0);
	return 0;
}

/* The title also becomes the level's step in the breadcrumb. */
static void write_title(struct details *details, const struct row *row, const char *title)
{
	struct level *level = browser_level(details->browser);
	const char *noun = title_leads_with_type(row) && wait_key_class(row->key) == CLASS_BLOCKED ?
				   "blocked:" :
				   title_noun(details->subject.grouping);
	size_t used = (size_t)sprintf(level->title, "%s ", noun);

	text_clean(level->title + used, sizeof(level->title) - used, without_noun(title, row));
	page_wrap(details->page, noun, text_width(noun) + 2, STYLE_STRONG,
		  without_noun(title, row));
}

int details_identity(struct details *details)
{
	struct level *level = browser_level(details->browser);
	const struct grouping_value *last = &details->browser->steps[level->steps - 1];
	const struct table *table = details->scratch;
	struct page *page = details->page;
	const struct row *row;
	char text[TEXT_MAX];
	size_t used;
	int err = find_subject(details, &row);

	if (err || !row)
		return err;
	used = strlen(title_of(text, table, row));
	if (level->steps > level->first_step + 1 && last->id != ID_OTHER)
		snprintf(text + used, sizeof(text) - used, " on %s %llu",
			 title_noun(last->grouping), (unsigned long long)last->id);
	snprintf(text + strlen(text), sizeof(text) - strlen(text), "%s", title_gone(row));
	write_title(details, row, text);
	for (const enum column_id *id = subject_columns[details->subject.grouping];
	     *id && row->kind == ROW_NORMAL; id++)
		if (adds_to_title(*id, row, text))
			add_field(page, *id, table, row);
	if (row->value.grouping == GROUPING_LOCK && wait_key_class(row->key) == CLASS_KERNEL &&
	    row->name)
		write_kernel_lock(page, row->name, &details->browser->store->machine);
	if (row->value.grouping == GROUPING_LOCK && wait_key_class(row->key) == CLASS_FILE)
		write_file_lock(page, row);
	if (row->value.grouping == GROUPING_LOCK && row->key->type == TYPE_FUTEX)
		write_probable_lock(page);
	if (row->value.grouping == GROUPING_LOCK && wait_key_class(row->key) != CLASS_BLOCKED)
		write_main_holder(page, table, row);
	if (row->value.grouping == GROUPING_TASK || row->value.grouping == GROUPING_PROCESS ||
	    row->value.grouping == GROUPING_HOLDER)
		write_process(page, row->name);
	if (row->kind == ROW_BLOCKED)
		page_add_field(page, "state", STYLE_WARNING, row_kind_label(row->kind));
	if (row->cpu)
		write_cpu_usage(page, table, row);
	return 0;
}

static void write_change(struct page *page, const struct table *table, const struct row *row)
{
	static const enum column_id ids[] = { COLUMN_CHANGE, COLUMN_BEFORE, COLUMN_RATE };
	const struct tally *before = &row->change.before;
	char figure[FIGURE_MAX];

	if (row->change.kind == CHANGE_UNKNOWN)
		return;
	page_heading(page, "Since the baseline");
	page_add(page);
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		add_field(page, ids[i], table, row);
	if (!before->count)
		return;
	page_add(page);
	page_add_field(page, "In the baseline: contended", STYLE_PLAIN,
		       text_count(figure, before->count));
	page_add_field(page, "max wait", STYLE_PLAIN, text_time(figure, before->max));
}

int details_change(struct details *details)
{
	write_change(details->page, &details->total, table_row(&details->total, 0));
	return 0;
}

int details_vanished(struct details *details)
{
	struct table *table = details->scratch;
	char title[TEXT_MAX];
	int err =
		table_build(table, details->selection,
			    &(struct table_spec){ .grouping = details->subject.grouping,
						  .sort = FIELD_CHANGE,
						  .comparison = &details->browser->table_changes });

	if (!err && table->order.count) {
		write_title(details, table_row(table, 0),
			    title_of(title, table, table_row(table, 0)));
		write_change(details->page, table, table_row(table, 0));
	}
	page_wrap(details->page, "", 1, STYLE_PLAIN,
		  "Only the baseline has such waits. Press 1 to 5 to see what they were.");
	return err;
}

int details_figures(struct details *details)
{
	static const enum column_id ids[] = {
		COLUMN_CONTENDED, COLUMN_WAIT_TOTAL, COLUMN_SPIN_TOTAL, COLUMN_SLEEP_TOTAL,
		COLUMN_WAIT_MAX,  COLUMN_P99,	     COLUMN_AVG_WAIT,	COLUMN_P50,
		COLUMN_WAIT_MIN,  COLUMN_WAITING,
	};

	page_add(details->page);
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		if (classes_have_column(details->selection->total.classes, ids[i]))
			add_field(details->page, ids[i], &details->total,
				  table_row(&details->total, 0));
	return 0;
}
