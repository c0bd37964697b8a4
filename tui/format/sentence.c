// SPDX-License-Identifier: MIT
#include "tui/format/sentence.h"

#include <inttypes.h>
#include <stdio.h>

#include "model/base/str.h"
#include "model/cgroup/label.h"
#include "model/insights/thaw_command.h"
#include "model/record/span.h"
#include "model/store/labels.h"

/* The bytes that a long fact keeps. */
#define FACT_HEAD 97
#define FACT_TAIL 200

static void describe_lock(char out[TEXT_MAX], const struct name *lock)
{
	if (!label_is_name(lock))
		snprintf(out, TEXT_MAX, lock->object ? "the %s (%s)" : "the %s",
			 label_of_lock(lock), lock->object);
	else if (lock->object)
		snprintf(out, TEXT_MAX, "%s of %s", lock->text, lock->object);
	else
		snprintf(out, TEXT_MAX, "%s", lock->text);
}

const char *sentence_name(char out[TEXT_MAX], const struct store *store, enum name_kind kind,
			  uint64_t id)
{
	const struct name *name = id_is_fixed(id) ? NULL : name_table_find(&store->names, kind, id);
	const char *fixed = id == ID_READERS ? "readers" :
			    id == ID_IRQ     ? "an interrupt" :
			    id == ID_SOFTIRQ ? "a softirq" :
			    id == ID_OTHER   ? OTHER_LABEL :
					       "(unknown)";

	if (name && kind == NAME_LOCK)
		describe_lock(out, name);
	else if (!name || !name->text)
		snprintf(out, TEXT_MAX, "%s", fixed);
	else if (kind == NAME_CGROUP)
		cgroup_label(out, TEXT_MAX, name->text);
	else if (name->partial)
		snprintf(out, TEXT_MAX,
			 name->pid ? "a thread %s of process %" PRIu32 : "a task named %s",
			 name->text, name->pid);
	else
		snprintf(out, TEXT_MAX, name->tid ? "%s[%" PRIu32 "]" : "%s", name->text,
			 name->tid);
	return out;
}

const char *sentence_fact(char out[TEXT_MAX], const struct fact *fact, const struct store *store)
{
	switch (fact->kind) {
	case FACT_COUNT:
		return text_count(out, fact->number);
	case FACT_ID:
		snprintf(out, TEXT_MAX, "%" PRIu64, fact->number);
		return out;
	case FACT_TIME:
		return text_time(out, fact->number);
	case FACT_MOMENT:
		return span_moment_text(out, fact->number);
	case FACT_SHARE:
		return text_fine_percent(out, fact->share);
	case FACT_AVERAGE:
		snprintf(out, TEXT_MAX, "%.*f", (fact->share < 9.95) + (fact->share < 0.095),
			 fact->share);
		return out;
	case FACT_LOCK:
		return sentence_name(out, store, NAME_LOCK, fact->number);
	case FACT_TASK:
		return sentence_name(out, store, NAME_TASK, fact->number);
	case FACT_CGROUP:
		return sentence_name(out, store, NAME_CGROUP, fact->number);
	case FACT_CALLER:
		sentence_name(out, store, NAME_STACK, fact->number);
		out[strcspn(out, "\n")] = '\0';
		return out;
	case FACT_CGROUP_PATH:
		cgroup_label(out, TEXT_MAX, fact->text);
		return out;
	case FACT_THAW_COMMAND:
		thaw_command(out, fact->text);
		return out;
	case FACT_TEXT:
		break;
	}
	snprintf(out, TEXT_MAX, "%s", fact->text);
	return out;
}

/* A long fact loses its middle, since a path ends in what matters most. */
static const char *shorten_fact(char *fact)
{
	size_t length = strlen(fact), head = FACT_HEAD, tail = length - FACT_TAIL;

	if (length <= FACT_HEAD + strlen("…") + FACT_TAIL)
		return fact;
	while (head && str_continues_character(fact[head]))
		head--;
	while (str_continues_character(fact[tail]))
		tail++;
	memmove(mempcpy(fact + head, "…", strlen("…")), fact + tail, length - tail + 1);
	return fact;
}

const char *sentence_statement(char out[TEXT_MAX], const struct statement *statement,
			       const struct store *store)
{
	const char *pattern = statement->pattern;
	char fact[TEXT_MAX];

	out[0] = '\0';
	for (size_t i = 0; *pattern; i++) {
		const char *placeholder = i < statement->fact_count ? strstr(pattern, "{}") : NULL;
		size_t used = strlen(out),
		       length = placeholder ? (size_t)(placeholder - pattern) : strlen(pattern);

		if (placeholder && statement->facts[i].unsaid)
			continue;
		if (placeholder)
			sentence_fact(fact, &statement->facts[i], store);
		snprintf(out + used, TEXT_MAX - used, "%.*s%.300s", (int)length, pattern,
			 placeholder ? shorten_fact(fact) : "");
		pattern += length + (placeholder ? 2 : 0);
	}
	return out;
}

const char *sentence_of(char out[TEXT_MAX], const struct insight *insight,
			const struct store *store)
{
	return sentence_statement(out, &insight->statement, store);
}

const char *sentence_verdict(char out[TEXT_MAX], const struct verdict *verdict,
			     const struct store *store)
{
	size_t used = strlen(sentence_statement(out, &verdict->headline, store));
	char detail[TEXT_MAX];

	if (*sentence_statement(detail, &verdict->detail, store))
		snprintf(out + used, TEXT_MAX - used, " %.3000s", detail);
	return out;
}
