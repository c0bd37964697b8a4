/* SPDX-License-Identifier: MIT */
/*
 * The constant table of views, which the screen, the option parser and every report use.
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
	enum column_id name_column; /* the screen's widest column, where a tree is drawn */
	enum column_id identity[VIEW_COLUMNS_MAX];    /* all columns that identify a row */
	enum column_id shown[VIEW_COLUMNS_MAX];	      /* the identity in text reports */
	enum column_id perf[VIEW_COLUMNS_MAX];	      /* the identity with -x, in perf's order */
	enum column_id own_figures[VIEW_COLUMNS_MAX]; /* figures that the other views lack */
	enum column_id holding[VIEW_COLUMNS_MAX];     /* for people, in the classes of locks */
	enum grouping trees[3]; /* the trees that T offers; ends with GROUPING_NONE */
};

extern const struct view views[VIEWS];

/* The view with this name or alias in any letter case, or VIEWS. */
enum view_id view_find(const char *name);

/* Whether the rows of @view have a value for the column @id. */
bool view_has_column(enum view_id view, enum column_id id);

#endif
