/* SPDX-License-Identifier: MIT */
/*
 * How a table of one class of waits is presented. Some views and columns go by other names there.
 */
#ifndef LOCKTOP_TUI_FORMAT_CLASS_STYLE_H
#define LOCKTOP_TUI_FORMAT_CLASS_STYLE_H

#include "tui/format/views.h"

#define CLASS_VIEWS_MAX 3

struct class_style {
	enum view_id views[CLASS_VIEWS_MAX]; /* what text shows unless a view is given */
	size_t view_count;
	/* These replace the usual titles, unless they are NULL. */
	const char *view_titles[VIEWS];
	const char *name_title; /* of the lock view's name column */
};

extern const struct class_style class_styles[WAIT_CLASSES];

static inline const char *class_view_title(enum wait_class class, enum view_id view)
{
	return class_styles[class].view_titles[view] ?: views[view].title;
}

static inline const char *class_column_title(enum wait_class class, enum column_id id)
{
	return id == COLUMN_NAME && class_styles[class].name_title ?
		       class_styles[class].name_title :
		       columns[id].title;
}

#endif
