/* SPDX-License-Identifier: MIT */
/*
 * The one table of views, which feeds the screen, the option parser and every report.
 */
#ifndef LOCKTOP_TUI_FORMAT_VIEWS_H
#define LOCKTOP_TUI_FORMAT_VIEWS_H

#include "tui/format/columns.h"

enum view_id {
	VIEW_CALLER,
	VIEW_TASK,
	VIEW_LOCK,
	VIEW_CGROUP,
	VIEW_HOLDER,
	VIEWS
};

#define VIEW_COLUMNS_MAX 5

/* Each list of columns ends with COLUMN_END. */
struct view {
	const char *name;  /* in options and reports */
	const char *alias; /* also accepted in options, or NULL */
	const char *title; /* on the screen */
	enum grouping grouping;
	enum column_id name_column; /* names a row on the screen, and holds the tree's branches */
	enum column_id identity[VIEW_COLUMNS_MAX];    /* all that identifies a row */
	enum column_id shown[VIEW_COLUMNS_MAX];	      /* what a person needs of that, in order */
	enum column_id perf[VIEW_COLUMNS_MAX];	      /* what perf prints with -x, in its order */
	enum column_id own_figures[VIEW_COLUMNS_MAX]; /* that only this view's rows have */
	enum grouping trees[3]; /* what its rows can be grouped by; ends with GROUPING_NONE */
};

extern const struct view views[VIEWS];

/* The view with this name or alias in any letter case, or VIEWS. */
enum view_id view_find(const char *name);

/* Whether the rows of @view can have the measure @id. */
bool view_has_figure(enum view_id view, enum column_id id);

/* Whether @id is among the columns that identify the rows of @view. */
bool view_is_identified_by(enum view_id view, enum column_id id);

#endif
