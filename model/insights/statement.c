// SPDX-License-Identifier: MIT
#include "model/insights/statement.h"

#include <stdio.h>
#include <string.h>

void statement_append(struct statement *statement, const char *pattern, const struct fact *facts,
		      size_t count)
{
	size_t used = strlen(statement->pattern);

	if (statement->fact_count + count > STATEMENT_FACTS_MAX)
		return;
	snprintf(statement->pattern + used, sizeof(statement->pattern) - used, "%s", pattern);
	for (size_t i = 0; i < count; i++)
		statement->facts[statement->fact_count++] = facts[i];
}
