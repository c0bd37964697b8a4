// SPDX-License-Identifier: MIT
/*
 * Writes JSON: one object on a line of its own for each report and view.
 */
#include <errno.h>

#include "model/insights/wait_graph.h"
#include "tui/cli/coverage.h"
#include "tui/format/change_text.h"
#include "tui/format/sentence.h"
#include "tui/report/blocked.h"
#include "tui/report/json_baseline.h"
#include "tui/report/row_fields.h"
#include "tui/report/writers.h"

#define SCHEMA 1

/* jansson's setters fail on a NULL value, and a failure anywhere fails the report. */
struct builder {
	const struct report *report;
	json_t *head; /* the members that all views of the report share */
	bool failed;
};

static void set(struct builder *builder, json_t *object, const char *key, json_t *value)
{
	builder->failed |= json_object_set_new(object, key, value) != 0;
}

static void append(struct builder *builder, json_t *array, json_t *value)
{
	builder->failed |= json_array_append_new(array, value) != 0;
}

static json_t *value_of(enum column_id id, const struct table *table, const struct row *row)
{
	struct value value;

	column_value(id, table, row, &value);
	if (!value.known)
		return json_null();
	if (columns[id].unit == UNIT_TEXT)
		return text_of(value.text);
	if (columns[id].unit == UNIT_FLAG)
		return json_boolean(value.number);
	if (columns[id].unit == UNIT_SHARE || columns[id].unit == UNIT_RATE)
		return json_real(value.share);
	return number_of(value.number);
}

static json_t *frames_of(struct builder *builder, struct frame_walk walk)
{
	json_t *frames = json_array();
	char frame[TEXT_MAX];

	while (stacks_next_frame(&walk, frame, sizeof(frame)))
		append(builder, frames, text_of(frame));
	return frames;
}

static json_t *stacks_of_row(struct builder *builder, const struct stacks *stacks,
			     const struct row *row)
{
	const struct row_stack *found;
	size_t count = stacks_of(stacks, row, &found);
	json_t *list = json_array();

	for (const struct row_stack *stack = found; stack < found + count; stack++) {
		json_t *object =
			json_pack("{sososo}", "frames", frames_of(builder, FRAME_WALK(stack)),
				  "contended", number_of(stack->figures.tally.count), "wait_total",
				  number_of(stack->figures.tally.time));

		if (stack->figures.flags & WAIT_ESTIMATED)
			set(builder, object, "estimated", json_true());
		if (stack->figures.flags & WAIT_UNCERTAIN)
			set(builder, object, "uncertain", json_true());
		append(builder, list, object);
	}
	return list;
}

static json_t *row_of(struct builder *builder, const struct listing *listing, const struct row *row)
{
	json_t *object = json_pack("{ss}", "kind", row_kind_name(row->kind));
	const char *marks[ROW_MARKS_MAX];
	size_t count = listing_marks(row, marks);

	for (const enum column_id *id = listing->ids; *id; id++)
		set(builder, object, columns[*id].name, value_of(*id, &listing->table, row));
	builder->failed |= json_object_update_new(object, row_fields_of(listing, row)) != 0;
	for (size_t i = 0; i < count; i++)
		set(builder, object, marks[i], json_true());
	if (builder->report->options->stacks) {
		set(builder, object, "stacks", stacks_of_row(builder, &listing->waiters, row));
		set(builder, object, "holder_stacks",
		    stacks_of_row(builder, &listing->holders, row));
	}
	return object;
}

static json_t *task_of(const struct report *report, uint64_t id)
{
	const struct name *task = report_name(report, NAME_TASK, id);

	return json_pack("{sososo}", "tid", id_of(task->tid), "pid", id_of(task->pid), "comm",
			 text_of(task->text));
}

/* Adds what an open wait is for. */
static void set_cause(struct builder *builder, json_t *object, const struct wait_key *key)
{
	bool known = !(key->flags & WAIT_LOCK_UNKNOWN);

	set(builder, object, "class",
	    text_of(known ? wait_classes[wait_key_class(key)].name : NULL));
	set(builder, object, "type", text_of(known ? wait_types[key->type].name : NULL));
	set(builder, object, "object",
	    text_of(report_name(builder->report, NAME_LOCK, key->lock)->object));
}

static json_t *blocked_of(struct builder *builder)
{
	const struct report *report = builder->report;
	json_t *list = json_array();

	for (const struct open_wait *wait = NULL; (wait = blocked_next(report, wait));) {
		json_t *task = task_of(report, wait->key.task);

		set(builder, task, "cgroup",
		    text_of(report_name(report, NAME_CGROUP, wait->key.cgroup)->text));
		set(builder, task, "age", number_of(wait->age));
		set(builder, task, "frames",
		    frames_of(builder, stacks_walk(stacks_frames(report->store, wait->key.stack))));
		set_cause(builder, task, &wait->key);
		append(builder, list, task);
	}
	return list;
}

static json_t *chain_of(struct builder *builder, const struct chain *chain)
{
	const struct report *report = builder->report;
	json_t *waits = json_array();

	for (size_t i = 0; i < chain->count; i++) {
		const struct open_wait *wait = chain->waits[i];
		const struct name *lock = report_name(report, NAME_LOCK, wait->key.lock);
		json_t *link = task_of(report, wait->key.task);

		set(builder, link, "age", number_of(wait->age));
		set(builder, link, "address",
		    wait_key_class(&wait->key) == CLASS_KERNEL ||
				    (wait_key_class(&wait->key) == CLASS_USER && lock->address) ?
			    json_sprintf("%016llx", (unsigned long long)lock->address) :
			    json_null());
		set(builder, link, "name", text_of(lock->text));
		set(builder, link, "holder",
		    id_is_fixed(wait->holder) ? json_null() : task_of(report, wait->holder));
		set_cause(builder, link, &wait->key);
		append(builder, waits, link);
	}
	return json_pack("{sbso}", "deadlock", chain->end == CHAIN_DEADLOCK && !chain->cycle_start,
			 "waits", waits);
}

/* Lists every deadlock, and the longest chain that is no deadlock. */
static json_t *chains_of(struct builder *builder)
{
	const struct selection *selection = &builder->report->selection;
	struct wait_graph graph = { .classes = selection->classes };
	json_t *list = json_array();
	struct chain longest;

	builder->failed |= wait_graph_build(&graph, selection->last) != 0;
	array_for_each(deadlock, &graph.deadlocks)
		append(builder, list, chain_of(builder, deadlock));
	if (!builder->failed && wait_graph_longest_chain(&graph, selection, &longest))
		append(builder, list, chain_of(builder, &longest));
	wait_graph_free(&graph);
	return list;
}

static json_t *insights_of(struct builder *builder)
{
	const struct report *report = builder->report;
	json_t *list = json_array();
	char text[TEXT_MAX];

	for (const struct insight *insight = report->insights.items;
	     insight < report->insights.items + report->insights.total; insight++) {
		json_t *facts = json_object();

		for (const struct fact *fact = insight->facts;
		     fact < insight->facts + insight->fact_count; fact++)
			set(builder, facts, fact->name,
			    fact->kind == FACT_SHARE || fact->kind == FACT_AVERAGE ?
				    json_real(fact->share) :
			    fact->kind < FACT_SHARE ?
				    number_of(fact->number) :
				    text_of(sentence_fact(text, fact, report->store)));
		append(builder, list,
		       json_pack("{sssssoso}", "rule", insight->rule, "level",
				 insight_level_name(insight->level), "text",
				 text_of(sentence_of(text, insight, report->store)), "facts",
				 facts));
	}
	return list;
}

static json_t *hot_lines_of(struct builder *builder, const profile_lines *lines, bool with_stacks)
{
	json_t *list = json_array();
	char function[TEXT_MAX];

	for (size_t at = 0; at < report_hot_count(builder->report, lines); at++) {
		const struct profile_line *line = &lines->items[at];

		text_next_frame(function, sizeof(function), line->frames);
		append(builder, list,
		       json_pack("{sososb}", with_stacks ? "frames" : "function",
				 with_stacks ? frames_of(builder, stacks_walk(line->frames)) :
					       text_of(function),
				 "time", number_of(line->time), "in_lock", line->in_lock));
	}
	return list;
}

static json_t *hotspots_of(struct builder *builder)
{
	const struct profile *profile = &builder->report->profile;

	return json_pack("{si so so so so so}", "frequency",
			 builder->report->store->machine.frequency, "capacity",
			 number_of(profile->capacity), "busy", number_of(profile->busy), "in_lock",
			 number_of(profile->in_lock), "functions",
			 hot_lines_of(builder, &profile->functions, false), "stacks",
			 hot_lines_of(builder, &profile->stacks, true));
}

static json_t *figures_of(const struct figures *figures)
{
	return json_pack("{sososo}", "contended", number_of(figures->tally.count), "wait_total",
			 number_of(figures->tally.time), "waiting", number_of(figures->waiting));
}

static json_t *totals_of(struct builder *builder)
{
	const struct selection *selection = &builder->report->selection;
	json_t *totals;

	/* If nothing was traced, zeros would pass for an all-clear. */
	if (!builder->report->classes)
		return json_pack("{snsnsnsn}", "contended", "wait_total", "waiting", "spin_total");
	totals = figures_of(&selection->total);
	set(builder, totals, "spin_total", number_of(selection->total.tally.spin));
	if (selection_is_estimate(selection))
		set(builder, totals, "estimated", json_true());
	return totals;
}

static json_t *classes_of(struct builder *builder)
{
	const struct report *report = builder->report;
	json_t *classes = json_object();

	for_each_class(class, report->classes)
		set(builder, classes, wait_classes[class].name,
		    figures_of(&report->selection.totals[class]));
	return classes;
}

static json_t *notes_of(struct builder *builder)
{
	const struct report *report = builder->report;
	json_t *notes = json_array();
	char text[TEXT_MAX];

	array_for_each(note, &report->store->machine.notes)
		append(builder, notes, text_of(*note));
	for (size_t i = 0; i < report->notes.count; i++)
		append(builder, notes, text_of(report->notes.texts[i]));
	if (*coverage_of_missing(text, report->options, &report->store->machine))
		append(builder, notes, text_of(text));
	for (size_t i = 0; change_text_warning(text, &report->trend, i); i++)
		append(builder, notes, text_of(text));
	return notes;
}

static json_t *verdict_of(const struct report *report)
{
	const struct verdict *verdict = &report->insights.verdict;
	char change[TEXT_MAX], present[TEXT_MAX], text[TEXT_MAX];

	change_text_verdict(change, &report->trend);
	sentence_verdict(present, verdict, report->store);
	snprintf(text, sizeof(text), "%.2500s%s%.*s", change, *change ? " " : "",
		 *change ? 1600 : TEXT_MAX, present);
	return json_pack("{ssso}", "level", verdict_level_name(verdict->level), "text",
			 text_of(text));
}

static json_t *head_of(struct builder *builder)
{
	const struct report *report = builder->report;
	const struct selection *selection = &report->selection;
	char end[FIGURE_MAX];
	json_t *head = json_pack(
		"{si ss so ss sf so so so s{sososo} so}", "schema", SCHEMA, "view", "", "host",
		text_of(report->store->machine.host), "end",
		text_timestamp(end, selection->last->wall), "seconds",
		(double)selection->duration / SECOND, "verdict", verdict_of(report), "totals",
		totals_of(builder), "classes", classes_of(builder), "lost", "waits",
		number_of(selection->lost.waits), "stacks", number_of(selection->lost.stacks),
		"detail", number_of(selection->lost.detail), "notes", notes_of(builder));

	if (selection->lost.untimed)
		set(builder, json_object_get(head, "lost"), "untimed",
		    number_of(selection->lost.untimed));
	if (report->store->machine.scope)
		set(builder, head, "scope", text_of(report->store->machine.scope));
	if (report->baseline)
		set(builder, head, "baseline", json_baseline_of(report));
	set(builder, head, "insights", insights_of(builder));
	set(builder, head, "blocked", blocked_of(builder));
	set(builder, head, "chains", chains_of(builder));
	if (report->profile.capacity)
		set(builder, head, "hotspots", hotspots_of(builder));
	return head;
}

static void dump(struct builder *builder, json_t *value, size_t flags)
{
	builder->failed |= json_dumpf(value, builder->report->out,
				      JSON_COMPACT | JSON_REAL_PRECISION(12) | flags) != 0;
}

/* Rows are written one by one, so that a large table is never in memory as JSON. */
static void print_view(struct listing *listing)
{
	const struct report *report = listing->report;
	struct builder *builder = listing->context;
	enum column_id usual[COLUMNS] = { COLUMN_END };

	listing_add_figures(usual, listing->view);
	listing_choose_columns(listing, usual, views[listing->view].identity);
	column_add(listing->ids, COLUMN_CLASS);
	column_add(listing->ids, COLUMN_POLLED);
	if (listing->view == VIEW_LOCK)
		column_add(listing->ids, COLUMN_LABEL);
	set(builder, builder->head, "view", json_string(views[listing->view].name));
	fputc('{', report->out);
	dump(builder, builder->head, JSON_EMBED);
	fputs(",\"rows\":[", report->out);
	for (size_t at = 0; at < listing->table.order.count; at++) {
		json_t *object = row_of(builder, listing, table_row(&listing->table, at));

		fputs(at ? "," : "", report->out);
		dump(builder, object, 0);
		json_decref(object);
	}
	fputs("]}\n", report->out);
}

int write_json(struct report *report)
{
	struct builder builder = { .report = report };
	int err;

	builder.head = head_of(&builder);
	err = listing_print_all(report, report->options->stacks, print_view, &builder);
	json_decref(builder.head);
	return builder.failed ? -ENOMEM : err;
}
