/* SPDX-License-Identifier: MIT */
/*
 * One finding, and the levels that say how grave a finding or the verdict is.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_FINDING_H
#define LOCKTOP_MODEL_INSIGHTS_FINDING_H

#include "model/insights/statement.h"
#include "model/query/grouping.h"

enum verdict_level {
	VERDICT_CALM,
	VERDICT_NOTABLE,
	VERDICT_SEVERE,
};

enum insight_level {
	INSIGHT_CALM,
	INSIGHT_NOTE,
	INSIGHT_WARNING,
	INSIGHT_ALARM,
};

struct insight {
	const char *rule; /* its name, as in "dominant_lock" */
	enum insight_level level;
	struct grouping_value subject; /* a drill-down to the waits in question, or GROUPING_NONE */
	class_set classes;	       /* of those waits */
	bool repeats;		       /* what the verdict or a more urgent insight says */
	union {
		struct statement statement;
		struct {
			STATEMENT_MEMBERS;
		};
	};
};

#endif
