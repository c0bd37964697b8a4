// SPDX-License-Identifier: MIT
#include "tui/report/json_baseline.h"

#include "tui/format/change_text.h"
#include "tui/report/json_values.h"

static json_t *change_of(const struct comparison *comparison, class_set classes,
			 enum direction direction)
{
	double before = comparison_rate_before(comparison, classes),
	       now = comparison_rate_now(comparison, classes);

	if (direction == DIRECTION_UNKNOWN)
		return json_pack("{ss sn sn sn}", "direction", trend_direction_name(direction),
				 "rate_before", "rate", "change");
	return json_pack("{ss sf sf sf}", "direction", trend_direction_name(direction),
			 "rate_before", before, "rate", now, "change", now - before);
}

static json_t *classes_of(const struct report *report)
{
	json_t *classes = json_object();

	for_each_class(class, report->selection.classes)
		classes = object_with(classes, wait_classes[class].name,
				      change_of(&report->comparison, CLASS_BIT(class),
						report->trend.classes[class]));
	return classes;
}

json_t *json_baseline_of(const struct report *report)
{
	const struct comparison *comparison = &report->comparison;
	const struct machine *machine = &report->baseline->store.machine;
	char end[FIGURE_MAX], text[TEXT_MAX];

	return json_pack("{so so so ss sf so sb so so so}", "file", text_of(report->baseline->name),
			 "host", text_of(machine->host), "release", text_of(machine->release),
			 "end", text_timestamp(end, comparison->before.last->wall), "seconds",
			 (double)comparison->before.duration / SECOND, "scope",
			 text_of(machine->scope), "scopes_differ",
			 comparison_scopes_differ(comparison), "text",
			 text_of(change_text_verdict(text, &report->trend)), "totals",
			 change_of(comparison, CLASS_SET_ALL, report->trend.direction), "classes",
			 classes_of(report));
}
