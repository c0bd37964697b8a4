// SPDX-License-Identifier: MIT
#include "bpf/sample/usage_client.h"

#include <inttypes.h>
#include <stdio.h>

#include "model/base/clock.h"

#define START_PATIENCE (2 * SECOND)

static void list(struct usage_message *request, uint64_t id, const char *path)
{
	size_t room = sizeof(request->text) - request->size;
	int length = snprintf(request->text + request->size, room, "%" PRIx64 " %s\n", id, path);

	if ((size_t)length < room)
		request->size += (uint32_t)length;
}

static uint64_t hotplug_steps(const struct harvest *harvest)
{
	return shared_load(&harvest->cgroups.tracer->programs->bss->hotplug_steps);
}

static void ask(struct meter *meter, const struct harvest *harvest, enum usage_topic topic)
{
	struct usage_message *request = &meter->message;

	request->topic = topic;
	request->start = meter->start;
	request->since = meter->asked_at ?: meter->start;
	request->hotplug_steps = meter->hotplug_steps = hotplug_steps(harvest);
	meter->arrivals = harvest->cgroups.arrivals;
	request->text[request->size++] = '\0';
	meter->asked = scout_ask(&meter->scout, request, usage_message_size(request));
}

static int take_reply(struct meter *meter, struct harvest *harvest)
{
	const struct usage_message *reply = &meter->message;
	struct sample *sample = harvest->sample;
	int err = 0;

	if (reply->topic == USAGE_DONE)
		meter->asked = false;
	if (reply->topic == USAGE_DONE && *reply->text &&
	    strcmp(reply->text, meter->trouble) != 0) {
		snprintf(meter->trouble, sizeof(meter->trouble), "%.511s", reply->text);
		if (meter->start)
			harvest_note(harvest, "%s", meter->trouble);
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

static int await_reply(struct meter *meter, struct harvest *harvest, uint64_t deadline)
{
	int err = 0;

	while (!err && meter->asked &&
	       scout_receive(&meter->scout, &meter->message, sizeof(meter->message), deadline))
		err = take_reply(meter, harvest);
	return err;
}

void meter_configure(struct tracer *tracer)
{
	tracer_want(tracer, tracer->programs->progs.on_cpu_hotplug);
}

void meter_start(struct meter *meter, struct harvest *harvest, bool per_cpu,
		 struct machine *machine)
{
	const char *trouble = meter->trouble;

	if (!TRACER_ATTACH(harvest->cgroups.tracer, on_cpu_hotplug))
		machine_feature(machine, "hotplug", SUPPORT_LIMITED,
				"A CPU that comes online later is not sampled for hotspots.");
	meter->counting = per_cpu && harvest->cgroups.scope.count;
	array_for_each(wanted, &harvest->cgroups.scope)
		if (meter->counting && wanted->exists)
			list(&meter->message, wanted->tag, wanted->path);
	ask(meter, harvest, USAGE_START);
	if (!meter->counting)
		return;
	await_reply(meter, harvest, clock_now() + START_PATIENCE);
	if (scout_has_died(&meter->scout))
		trouble = "There are no counters on each CPU: their helper process has died.";
	else if (meter->asked)
		trouble = "Counters on each CPU are late: cgroupfs does not answer.";
	machine_feature(machine, "counters", *trouble ? SUPPORT_MISSING : SUPPORT_FULL, "%s",
			*trouble ? trouble : "Time and cycles are counted on each CPU.");
}

int meter_follow(struct meter *meter, struct harvest *harvest)
{
	int err;

	if (!meter->counting || (meter->arrivals == harvest->cgroups.arrivals &&
				 meter->hotplug_steps == hotplug_steps(harvest)))
		return 0;
	err = await_reply(meter, harvest, 0);
	if (!meter->asked) {
		meter->message.size = 0;
		ask(meter, harvest, USAGE_FOLLOW);
	}
	return err;
}

int meter_read(struct meter *meter, struct harvest *harvest, uint64_t now, uint64_t deadline)
{
	struct usage_message *request = &meter->message;
	struct sample *sample = harvest->sample;
	int err = await_reply(meter, harvest, deadline);

	if (!meter->asked) {
		request->size = 0;
		array_for_each(name, &sample->names.names)
			if (name->kind == NAME_CGROUP && name->text && !name->gone)
				list(request, name->id, name->text);
		ask(meter, harvest, USAGE_READ);
		if (meter->asked)
			meter->asked_at = now;
		err = err ?: await_reply(meter, harvest, deadline);
	}
	array_for_each(usage, &sample->usage)
		harvest_name_cgroup(harvest, usage->cgroup);
	return err;
}
