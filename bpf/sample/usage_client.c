// SPDX-License-Identifier: MIT
#include "bpf/sample/usage_client.h"

#include <inttypes.h>
#include <stdio.h>

#include "model/base/clock.h"

#define START_TIMEOUT (2 * SECOND)

static void list(struct usage_message *request, uint64_t id, const char *path)
{
	size_t room = sizeof(request->text) - request->size;
	int length = snprintf(request->text + request->size, room, "%" PRIx64 " %s\n", id, path);

	if ((size_t)length < room)
		request->size += (uint32_t)length;
}

static uint64_t hotplug_steps(const struct sample_builder *builder)
{
	return shared_load(&builder->cgroups.tracer->programs->bss->hotplug_steps);
}

static void ask(struct usage_client *usage_client, const struct sample_builder *builder,
		enum usage_topic topic)
{
	struct usage_message *request = &usage_client->message;

	request->topic = topic;
	request->start = usage_client->start;
	request->since = usage_client->asked_at ?: usage_client->start;
	request->hotplug_steps = usage_client->hotplug_steps = hotplug_steps(builder);
	usage_client->arrivals = builder->cgroups.arrivals;
	request->text[request->size++] = '\0';
	usage_client->asked =
		helper_process_ask(&usage_client->helper, request, usage_message_size(request));
}

static int take_reply(struct usage_client *usage_client, struct sample_builder *builder)
{
	const struct usage_message *reply = &usage_client->message;
	struct sample *sample = builder->sample;
	int err = 0;

	if (reply->topic == USAGE_DONE)
		usage_client->asked = false;
	if (reply->topic == USAGE_DONE && *reply->text &&
	    strcmp(reply->text, usage_client->trouble) != 0) {
		snprintf(usage_client->trouble, sizeof(usage_client->trouble), "%.511s",
			 reply->text);
		if (usage_client->start)
			builder_note(builder, "%s", usage_client->trouble);
	}
	if (reply->topic == USAGE_CPUS)
		sample->cpus.count = 0;
	for (size_t i = 0; reply->topic == USAGE_CPUS && i < reply->size / sizeof(*reply->cpus);
	     i++)
		err = err ?: array_push(&sample->cpus, reply->cpus[i]);
	for (size_t i = 0;
	     reply->topic == USAGE_ENTRIES && i < reply->size / sizeof(*reply->entries); i++)
		err = err ?: array_push(&sample->usage, reply->entries[i]);
	return err;
}

static int await_reply(struct usage_client *usage_client, struct sample_builder *builder,
		       uint64_t deadline)
{
	int err = 0;

	while (!err && usage_client->asked &&
	       helper_process_receive(&usage_client->helper, &usage_client->message,
				      sizeof(usage_client->message), deadline))
		err = take_reply(usage_client, builder);
	return err;
}

void usage_client_configure(struct tracer *tracer)
{
	tracer_want(tracer, tracer->programs->progs.on_cpu_hotplug);
}

void usage_client_start(struct usage_client *usage_client, struct sample_builder *builder,
			bool per_cpu, struct machine *machine)
{
	const char *trouble = usage_client->trouble;

	if (!TRACER_ATTACH(builder->cgroups.tracer, on_cpu_hotplug))
		machine_feature(machine, "hotplug", SUPPORT_LIMITED,
				"A CPU that comes online later is not sampled for hotspots.");
	usage_client->counting = per_cpu && builder->cgroups.scope.count;
	array_for_each(wanted, &builder->cgroups.scope)
		if (usage_client->counting && wanted->exists)
			list(&usage_client->message, wanted->tag, wanted->path);
	ask(usage_client, builder, USAGE_START);
	if (!usage_client->counting)
		return;
	await_reply(usage_client, builder, clock_now() + START_TIMEOUT);
	if (helper_process_has_died(&usage_client->helper))
		trouble = "There are no counters on each CPU: their helper process has died.";
	else if (usage_client->asked)
		trouble = "Counters on each CPU are late: cgroupfs does not answer.";
	machine_feature(machine, "counters", *trouble ? SUPPORT_MISSING : SUPPORT_FULL, "%s",
			*trouble ? trouble : "Time and cycles are counted on each CPU.");
}

int usage_client_follow(struct usage_client *usage_client, struct sample_builder *builder)
{
	int err;

	if (!usage_client->counting || (usage_client->arrivals == builder->cgroups.arrivals &&
					usage_client->hotplug_steps == hotplug_steps(builder)))
		return 0;
	err = await_reply(usage_client, builder, 0);
	if (!usage_client->asked) {
		usage_client->message.size = 0;
		ask(usage_client, builder, USAGE_FOLLOW);
	}
	return err;
}

int usage_client_read(struct usage_client *usage_client, struct sample_builder *builder,
		      uint64_t now, uint64_t deadline)
{
	struct usage_message *request = &usage_client->message;
	struct sample *sample = builder->sample;
	int err = await_reply(usage_client, builder, deadline);

	if (!usage_client->asked) {
		request->size = 0;
		array_for_each(name, &sample->names.names)
			if (name->kind == NAME_CGROUP && name->text && !name->gone)
				list(request, name->id, name->text);
		ask(usage_client, builder, USAGE_READ);
		if (usage_client->asked)
			usage_client->asked_at = now;
		err = err ?: await_reply(usage_client, builder, deadline);
	}
	array_for_each(usage, &sample->usage)
		builder_name_cgroup(builder, usage->cgroup);
	return err;
}
