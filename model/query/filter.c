// SPDX-License-Identifier: MIT
#include "model/query/filter.h"

#include "model/base/str.h"
#include "model/query/grouping.h"

/* The kernel cuts a task's name to this many bytes. */
#define COMM_LENGTH_MAX 15

typedef bool name_test(const struct name *name, const char *wanted);

/* Whether @wanted is @text, or a run of its parts: "lock" of "zone.lock" or of "db::lock". */
static bool has_part(const char *text, const char *wanted)
{
	size_t length = strlen(wanted);

	for (const char *at = text; *at && (at = strstr(at, wanted)); at++)
		if ((at == text || strchr(".:", at[-1])) && strchr(".[+ ", at[length]))
			return true;
	return false;
}

/* A blocked task's file is followed by its device, as in "/srv/a.log (deleted) (on sda1)". */
#define ON_DEVICE " (on "

static bool is_path(const char *object, const char *wanted)
{
	const char *rest = str_after_prefix(object, wanted);

	if (!rest)
		return false;
	rest = str_after_prefix(rest, " (deleted)") ?: rest;
	return !*rest || (str_after_prefix(rest, ON_DEVICE) && !strchr(rest, '/'));
}

static bool is_on_device(const char *object, const char *wanted)
{
	const char *device = strstr(object, ON_DEVICE);
	const char *rest = device ? str_after_prefix(device + strlen(ON_DEVICE), wanted) : NULL;

	return rest && !strcmp(rest, ")");
}

/* "nginx[812]:/log", a path in another mount namespace, is also "/log" and "elsewhere:/log". */
static bool is_object(const char *object, const char *wanted)
{
	const char *task_end = *object == '/' ? NULL : strstr(object, "]:/");

	if (is_path(object, wanted) || is_on_device(object, wanted))
		return true;
	wanted = str_after_prefix(wanted, "elsewhere:") ?: wanted;
	return task_end && is_path(task_end + strlen("]:"), wanted);
}

/* A file that is deleted during the run still matches. */
static bool has_had_object(const struct name *lock, const char *wanted)
{
	const char *list = lock->former;
	char object[NAME_FORMER_MAX];

	while (name_next_former(&list, object))
		if (is_object(object, wanted))
			return true;
	return lock->object && is_object(lock->object, wanted);
}

static bool is_lock(const struct name *lock, const char *wanted)
{
	char *end;

	if ((lock->text && has_part(lock->text, wanted)) || has_had_object(lock, wanted))
		return true;
	return !lock->partial && lock->address && strtoull(wanted, &end, 16) == lock->address &&
	       !*end;
}

static bool has_function(const struct name *stack, const char *wanted)
{
	return stack->text && strstr(stack->text, wanted);
}

/* What follows the whole components @top in @path, or NULL. Leading slashes do not count. */
static const char *after(const char *path, const char *top)
{
	top += *top == '/';
	path = str_after_prefix(path + (*path == '/'), top);
	return path && (!*top || strchr("/", *path)) ? path : NULL;
}

/* A recording does not say where cgroups were mounted, so accept the usual mount points. */
static bool is_within(const struct name *cgroup, const char *wanted)
{
	static const char *const folders[] = { "",	  "unified", "perf_event", "cpu",
					       "cpuacct", "memory",  "pids" };
	const char *mounted = after(strstr(wanted, "/sys/fs/cgroup") ?: wanted, "/sys/fs/cgroup"),
		   *rest;

	if (!cgroup->text)
		return false;
	for (size_t i = 0; mounted && i < ARRAY_SIZE(folders); i++)
		if ((rest = after(mounted, folders[i])) && after(cgroup->text, rest))
			return true;
	return after(cgroup->text, wanted);
}

static bool any_matches(filter_names *list, const struct name *name, name_test *test)
{
	bool any = false;

	array_for_each(item, list)
		if (name && !(any && item->matched) && test(name, item->text))
			any = item->matched = true;
	return any;
}

static bool any_name(filter_names *list, const struct store *store, const struct wait_key *key,
		     enum grouping grouping, name_test *test)
{
	return !list->count || any_matches(list, grouping_name(store, key, grouping), test);
}

static bool has_number(const filter_numbers *list, uint32_t wanted)
{
	array_for_each(number, list)
		if (*number == wanted)
			return true;
	return false;
}

static const char *last_component(const char *path, size_t length)
{
	const char *slash = memrchr(path, '/', length);

	return slash ? slash + 1 : path;
}

static bool spells(const char *start, const char *end, const char *wanted)
{
	return (size_t)(end - start) == strlen(wanted) && !strncmp(start, wanted, strlen(wanted));
}

/* A program may rewrite its command line, as in "nginx: worker process". */
static bool is_process(const struct name *task, const char *wanted)
{
	const char *comm = last_component(wanted, strlen(wanted)), *command = task->command, *end;

	if (task->text && spells(comm, comm + strnlen(comm, COMM_LENGTH_MAX), task->text))
		return true;
	if (!command)
		return false;
	end = strchrnul(command, ' ');
	end -= end > command && end[-1] == ':';
	return spells(command, end, wanted) ||
	       spells(last_component(command, (size_t)(end - command)), end, wanted);
}

bool filter_lists_task(struct filter *filter, const struct name *task)
{
	bool named = any_matches(&filter->processes, task, is_process);

	return named || (task && (has_number(&filter->pids, task->pid) ||
				  has_number(&filter->tids, task->tid)));
}

static bool in_scope(struct filter *filter, const struct store *store, const struct wait_key *key)
{
	bool cgroup = any_name(&filter->cgroups, store, key, GROUPING_CGROUP, is_within);
	bool listed = filter_names_tasks(filter) &&
		      filter_lists_task(filter, grouping_name(store, key, GROUPING_TASK));

	filter->task_matched |= listed;
	if (!cgroup || (filter->cpus.count && !has_number(&filter->cpus, key->cpu)))
		return false;
	return listed || !filter_names_tasks(filter);
}

static bool has_type(type_set types, const struct wait_key *key)
{
	if (!types || types & TYPE_BIT(key->type))
		return true;
	return types & TYPE_SET_MUTEX_SPIN && key->type == TYPE_MUTEX && !(key->flags & WAIT_SLEPT);
}

bool filter_accepts(struct filter *filter, const struct store *store, const struct wait_key *key)
{
	/* Test every list, even after one has failed, since each records its own matches. */
	bool lock = any_name(&filter->locks, store, key, GROUPING_LOCK, is_lock);
	bool function = any_name(&filter->functions, store, key, GROUPING_STACK, has_function);
	bool scope = filter->scope_applied || in_scope(filter, store, key);

	if (filter->functions.count && key->user_stack)
		function |= any_matches(&filter->functions,
					name_table_find(&store->names, NAME_STACK, key->user_stack),
					has_function);
	return lock && function && scope && has_type(filter->types, key);
}

bool filter_limits_tracing(const struct filter *filter)
{
	return filter->types || filter->cpus.count || filter_names_tasks(filter) ||
	       filter->cgroups.count;
}

bool filter_is_empty(const struct filter *filter)
{
	return !filter_limits_tracing(filter) && !filter->locks.count && !filter->functions.count;
}

void filter_free(struct filter *filter)
{
	array_free(&filter->locks);
	array_free(&filter->functions);
	array_free(&filter->cpus);
	array_free(&filter->pids);
	array_free(&filter->tids);
	array_free(&filter->processes);
	array_free(&filter->cgroups);
}
