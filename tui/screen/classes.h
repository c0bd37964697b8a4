/* SPDX-License-Identifier: MIT */
/*
 * Which classes of waits the screen shows, and where the waiting is if it is not in those. This
 * runs on the main thread.
 */
#ifndef LOCKTOP_TUI_SCREEN_CLASSES_H
#define LOCKTOP_TUI_SCREEN_CLASSES_H

#include "tui/format/text.h"
#include "tui/screen/browser.h"

#define CLASS_KEY 'C'

/* What follows @shown among @offered: all locks, blocked tasks, and then each class of locks. */
class_set classes_next(class_set shown, class_set offered);

/* The name of one class, or "locks" for several. */
const char *classes_name(class_set shown);

/* The title of a view, which for blocked tasks speaks of no locks. */
const char *classes_view_title(class_set shown, enum view_id view);

/* False for a column that means nothing in any of @classes, such as the spinning of file locks. */
bool classes_have_column(class_set classes, enum column_id id);

/* What the tasks in @classes do, as in "waiting for a file lock". */
const char *classes_activity(class_set classes);

/* Why the screen has no figures for any of @classes, as in "not traced", or NULL if it has. */
const char *classes_why_unseen(const struct browser *browser, class_set classes);

/* The open waits of tasks that are blocked for an unknown cause, which no class counts. */
struct figures classes_unknown_waits(const struct browser *browser);

/*
 * If another class has far more waiting than the table shows, fills @out with a sentence that leads
 * there and returns true.
 */
bool classes_point_elsewhere(struct browser *browser, char out[TEXT_MAX]);

#endif
