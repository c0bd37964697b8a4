// SPDX-License-Identifier: MIT
#include "bpf/sample/usage_client.h"

#include <inttypes.h>
#include <stdio.h>

#include "model/base/clock.h"

#define START_TIMEOUT (2 * SECOND)

/* Returns false if there is no room. */
static bool add_line(struct usage_message *request, uint64_t id, const char *path)
{
	size_t room = sizeof(request->text) - request->size;
	int length = snprintf(request->text + request->size, room, "%" PRIx64 " %s\n", id, path);

	if ((size_t)length < room)
		request->size += (uint32_t)length;
	return (size_t)length < room;
}

static void ask(struct usage_client *client, const struct sample_builder *builder,
		enum usage_topic topic)
{
	struct usage_message *request = &client->message;

	request->topic = topic;
	request->start = client->start;
	request->since = client->asked_at ?: client->start;
	request->hotplug_steps = client->hotplug_steps =
		tracer_hotplug_steps(builder->cgroups.tracer);
	client->new_paths = builder->cgroups.new_paths;
	request->text[request->size++] = '\0';
	client->asked = helper_process_ask(&client->helper, request, usage_message_size(request));
}

static int handle_reply(struct usage_client *client, struct sample_builder *builder)
{
	const struct usage_message *reply = &client->message;
	struct sample *sample = builder->sample;
	int err = 0;

	time_spent_merge(&sample->activity.cpu, reply->scope_cpu);
	if (reply->topic == USAGE_ENTRIES) {
		for (size_t i = 0; !err && i < reply->size / sizeof(*reply->entries); i++)
			err = array_push(&sample->usage, reply->entries[i]);
	} else if (reply->topic == USAGE_CPUS) {
		sample->cpus.count = 0;
		for (size_t i = 0; !err && i < reply->size / sizeof(*reply->cpus); i++)
			err = array_push(&sample->cpus, reply->cpus[i]);
	} else {
		client->asked = false;
		if (!*reply->text || !strcmp(reply->text, client->counter_error))
			return 0;
		snprintf(client->counter_error, sizeof(client->counter_error), "%.511s",
			 reply->text);
		if (client->start)
			builder_note(builder, "%s", client->counter_error);
	}
	return err;
}

static int await_reply(struct usage_client *client, struct sample_builder *builder,
		       uint64_t deadline)
{
	int err = 0;

	while (!err && client->asked &&
	       helper_process_receive(&client->helper, &client->message, sizeof(client->message),
				      deadline))
		err = handle_reply(client, builder);
	return err;
}

void usage_client_configure(struct tracer *tracer)
{
	tracer_want(tracer, tracer->programs->progs.on_cpu_hotplug);
}

/* This request has no reply. */
static void send_scope(struct usage_client *client, const struct sample_builder *builder,
		       const struct filter *filter)
{
	bool fits = true;

	array_for_each(cpu, &filter->cpus)
		fits &= add_line(&client->message, *cpu, "");
	array_for_each(wanted, &builder->cgroups.scope)
		fits &= add_line(&client->message, wanted->tag, wanted->path);
	if (fits)
		ask(client, builder, USAGE_SCOPE);
	client->message.size = 0;
}

void usage_client_start(struct usage_client *client, struct sample_builder *builder,
			const struct collector_config *config, struct machine *machine)
{
	const char *problem = client->counter_error;

	if (!TRACER_ATTACH(builder->cgroups.tracer, on_cpu_hotplug))
		machine_feature(machine, "hotplug", SUPPORT_LIMITED,
				"A CPU that comes online later is not sampled for hotspots.");
	if (!config->filter->types && config_is_accounted_whole(config))
		send_scope(client, builder, config->filter);
	client->counting = config->cpu_counters && builder->cgroups.scope.count;
	array_for_each(wanted, &builder->cgroups.scope)
		if (client->counting && wanted->exists)
			add_line(&client->message, wanted->tag, wanted->path);
	ask(client, builder, USAGE_START);
	if (!client->counting)
		return;
	await_reply(client, builder, clock_now() + START_TIMEOUT);
	if (helper_process_has_died(&client->helper))
		problem = "There are no counters on each CPU: their helper process has died.";
	else if (client->asked)
		problem = "Counters on each CPU are late: cgroupfs does not answer.";
	machine_feature(machine, "counters", *problem ? SUPPORT_MISSING : SUPPORT_FULL, "%s",
			*problem ? problem : "Time and cycles are counted on each CPU.");
}

int usage_client_follow(struct usage_client *client, struct sample_builder *builder)
{
	int err;

	if (!client->counting ||
	    (client->new_paths == builder->cgroups.new_paths &&
	     client->hotplug_steps == tracer_hotplug_steps(builder->cgroups.tracer)))
		return 0;
	err = await_reply(client, builder, 0);
	if (!client->asked) {
		client->message.size = 0;
		ask(client, builder, USAGE_FOLLOW);
	}
	return err;
}

int usage_client_read(struct usage_client *client, struct sample_builder *builder, uint64_t now,
		      uint64_t deadline)
{
	struct usage_message *request = &client->message;
	struct sample *sample = builder->sample;
	int err = await_reply(client, builder, deadline);

	if (!client->asked) {
		request->size = 0;
		array_for_each(name, &sample->names.names)
			if (name->kind == NAME_CGROUP && name->text && !name->gone)
				add_line(request, name->id, name->text);
		ask(client, builder, USAGE_READ);
		if (client->asked)
			client->asked_at = now;
		err = err ?: await_reply(client, builder, deadline);
	}
	array_for_each(usage, &sample->usage)
		builder_name_cgroup(builder, usage->cgroup);
	return err;
}
