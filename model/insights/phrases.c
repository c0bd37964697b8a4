// SPDX-License-Identifier: MIT
#include "model/insights/phrases.h"

#include <stdio.h>
#include <string.h>

#include "model/store/labels.h"

/* What blocked tasks wait for, and the word that joins it to an object. */
static const struct {
	const char *one, *many, *before_object;
} causes[WAIT_TYPES] = {
	[TYPE_PAGE] = { "a page", "pages", " of {}" },
	[TYPE_WRITEBACK] = { "writeback", "writeback", " of {}" },
	[TYPE_BUFFER] = { "a buffer", "buffers", " of {}" },
	[TYPE_JOURNAL] = { "the journal", "the journal", " of {}" },
	[TYPE_IO] = { "I/O", "I/O", " to {}" },
	[TYPE_SOCKET] = { "a socket", "sockets", " ({})" },
	[TYPE_RCU] = { "an RCU grace period", "RCU grace periods", " ({})" },
	[TYPE_VMA_LOCK] = { "a VMA's readers", "the readers of VMAs", " ({})" },
	[TYPE_DIRTY] = { "the dirty page limit", "the dirty page limit", " for {}" },
	[TYPE_RECLAIM] = { "memory reclaim", "memory reclaim", " ({})" },
	[TYPE_SERVER] = { "a file server", "a file server", " for {}" },
	[TYPE_WORKQUEUE] = { "a work item", "work items", " ({})" },
	[TYPE_VFORK] = { "a child that has yet to exec", "children that have yet to exec",
			 " ({})" },
};

static struct fact prefixed(const char *prefix, struct fact fact)
{
	struct fact renamed = fact;

	snprintf(renamed.name, sizeof(renamed.name), "%.10s%.12s", prefix, fact.name);
	return renamed;
}

/* The object of a blocked wait, or NULL. */
static const char *object_of(const struct store *store, const struct wait_key *key)
{
	const struct name *lock = grouping_name(store, key, GROUPING_LOCK);

	return lock ? lock->object : NULL;
}

/* True if the function in which @key sleeps says more about it than its type does. */
static bool is_known_by_caller(const struct store *store, const struct wait_key *key)
{
	const struct name *stack = grouping_name(store, key, GROUPING_STACK);

	return !causes[key->type].one && !object_of(store, key) && stack && stack->text;
}

static void say_cause(struct statement *statement, const struct store *store,
		      const struct wait_key *key, bool many, const char *prefix)
{
	const char *cause = many ? causes[key->type].many : causes[key->type].one;
	const char *object = object_of(store, key);

	if (is_known_by_caller(store, key)) {
		SAY(statement, many ? "{}" : "a sleep in {}",
		    prefixed(prefix, FACT(FACT_CALLER, "caller", key->stack)));
		return;
	}
	SAY(statement,
	    cause ? "{}" :
	    many  ? "waits of type {}" :
		    "a wait of type {}",
	    prefixed(prefix, TEXT("cause", cause ?: wait_types[key->type].name)));
	if (object)
		SAY(statement, causes[key->type].before_object ?: " ({})",
		    prefixed(prefix, TEXT("object", object)));
}

bool phrase_is_of_file_system(const struct store *store, const struct wait_key *key)
{
	const struct name *lock = grouping_name(store, key, GROUPING_LOCK);

	return lock && lock->text &&
	       (!strcmp(lock->text, FROZEN_FILE_SYSTEM) ||
		!strcmp(lock->text, FREEZING_FILE_SYSTEM) ||
		!strcmp(lock->text, SUSPENDED_FILE_SYSTEM));
}

/* A futex only looks like a lock. */
static void say_probable_lock(struct statement *statement, const struct name *lock,
			      const struct wait_key *key, const char *prefix)
{
	if (label_is_name(lock))
		SAY(statement, "the probable lock {}", prefixed(prefix, TEXT("lock", lock->text)));
	else
		SAY(statement, "the probable {}",
		    prefixed(prefix,
			     TEXT("lock", label_site(lock, key) ? label_of_lock(lock) : "lock")));
	if (lock->object)
		SAY(statement, label_is_name(lock) ? " of {}" : " ({})",
		    prefixed(prefix, TEXT("object", lock->object)));
}

void phrase_awaited(struct statement *statement, const struct store *store,
		    const struct wait_key *key, const char *prefix)
{
	const struct name *lock = grouping_name(store, key, GROUPING_LOCK);
	struct fact type = prefixed(prefix, TEXT("type", wait_types[key->type].family));

	if (wait_key_class(key) == CLASS_BLOCKED) {
		say_cause(statement, store, key, false, prefix);
	} else if (phrase_is_of_file_system(store, key) && lock->object) {
		SAY(statement, "the {} at {}", prefixed(prefix, TEXT("lock", lock->text)),
		    prefixed(prefix, TEXT("object", lock->object)));
	} else if (key->type == TYPE_FUTEX && lock) {
		say_probable_lock(statement, lock, key, prefix);
	} else if (wait_key_class(key) != CLASS_FILE) {
		SAY(statement, "{}", prefixed(prefix, FACT(FACT_LOCK, "lock", key->lock)));
	} else if (!lock || !lock->object) {
		SAY(statement, "the {} on an unknown file", type);
	} else {
		SAY(statement, "the {} on {}", type, prefixed(prefix, TEXT("lock", lock->object)));
		if (lock->text)
			SAY(statement, " ({})", prefixed(prefix, TEXT("range", lock->text)));
	}
}

void phrase_cause(struct statement *statement, const struct name *cause)
{
	struct fact cgroup = { .kind = FACT_CGROUP_PATH, .name = "limited_cgroup" };
	double cpus;

	if (!cause || !cause->object)
		return;
	cgroup.text = cause->object;
	cpus = share_of(cause->quota_us, cause->period_us);
	if (!cause->text)
		SAY(statement, " on {}", TEXT("device", cause->object));
	else if (cause->weight)
		SAY(statement, ": {} has a low CPU weight of {}", cgroup,
		    FACT(FACT_ID, "cpu_weight", cause->weight));
	else if (cpus < 1)
		SAY(statement, ": {} is limited to {} of a CPU", cgroup, SHARE("cpu_limit", cpus));
	else
		SAY(statement, ": {} is limited to {} CPUs", cgroup, AVERAGE("cpu_limit", cpus));
}

static uint64_t by_type(const struct store *store, const struct wait_key *key, uint64_t unused)
{
	(void)store, (void)unused;
	return key->type;
}

/* Waits without an object are told apart by their caller. */
static uint64_t by_object(const struct store *store, const struct wait_key *key, uint64_t type)
{
	if (key->type != type)
		return ID_OTHER;
	return id_is_fixed(key->lock) ? grouping_of(store, key, GROUPING_CALLER) : key->lock;
}

struct grouping_value phrase_blocking(struct statement *statement, struct evidence *evidence)
{
	const struct selection *selection = evidence->selection;
	const struct store *store = selection->store;
	const class_set blocked = CLASS_BIT(CLASS_BLOCKED);
	uint64_t time = evidence_total(evidence, blocked).time;
	struct blocking *said = evidence->blocking;
	struct wait_group type =
		evidence_keep(evidence_groups(evidence, blocked, by_type, 0), said->type);
	struct wait_group object =
		evidence_keep(evidence_groups(evidence, blocked, by_object, type.id), said->object);
	bool by_caller;

	*said = (struct blocking){ type.id, object.id,
				   evidence_extent(share_of(type.time, time), said->of_type),
				   evidence_extent(share_of(object.time, time), said->of_object) };
	SAY(statement, "On average {} tasks are blocked",
	    AVERAGE("tasks", share_of(time, selection->duration)));
	if (!object.key) {
		SAY(statement, ".");
		return (struct grouping_value){ GROUPING_NONE, ID_NONE };
	}
	by_caller = is_known_by_caller(store, object.key);
	SAY(statement, said->of_type >= EXTENT_MOSTLY ? ", mostly" : ", partly");
	SAY(statement, by_caller ? " in " : " on ");
	say_cause(statement, store, object.key, true, "");
	if ((by_caller || object_of(store, object.key)) && said->of_object < EXTENT_MOSTLY &&
	    object.time < type.time)
		SAY(statement, " and others");
	SAY(statement, ".");
	if (id_is_fixed(object.key->lock))
		return (struct grouping_value){ GROUPING_CALLER, object.id };
	return evidence_lock_row(evidence, object.key);
}
