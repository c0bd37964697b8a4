// SPDX-License-Identifier: MIT
#include "bpf/meter.h"

#include <inttypes.h>
#include <stdio.h>

#include "model/clock.h"

#define START_PATIENCE (2 * SECOND)

static void list(struct usage_message *request, const struct name *cgroup)
{
	size_t room = sizeof(request->text) - request->size;
	int length;

	if (!cgroup || cgroup->kind != NAME_CGROUP || !cgroup->text || cgroup->gone)
		return;
	length = snprintf(request->text + request->size, room, "%" PRIx64 " %s\n", cgroup->id,
			  cgroup->text);
	if ((size_t)length < room)
		request->size += (uint32_t)length;
}

static void ask(struct meter *meter, enum usage_topic topic)
{
	struct usage_message *request = &meter->message;

	request->topic = topic;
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

void meter_start(struct meter *meter, struct harvest *harvest, bool per_cpu,
		 struct machine *machine)
{
	const char *trouble = meter->message.text;

	per_cpu &= harvest->cgroups.scope.count > 0;
	array_for_each(id, &harvest->cgroups.scope)
		if (per_cpu)
			list(&meter->message,
			     catalog_find(&harvest->cgroups.known, NAME_CGROUP, *id));
	ask(meter, USAGE_START);
	if (!per_cpu)
		return;
	await_reply(meter, harvest, clock_now() + START_PATIENCE);
	if (meter->asked)
		trouble = "Counters on each CPU are late: cgroupfs does not answer.";
	machine_feature(machine, "counters", *trouble ? SUPPORT_MISSING : SUPPORT_FULL, "%s",
			*trouble ? trouble : "Time and cycles are counted on each CPU.");
}

int meter_read(struct meter *meter, struct harvest *harvest, uint64_t now, uint64_t deadline)
{
	struct usage_message *request = &meter->message;
	struct sample *sample = harvest->sample;
	int err = await_reply(meter, harvest, deadline);

	if (!meter->asked) {
		request->size = 0;
		request->start = meter->start;
		request->since = meter->asked_at ?: meter->start;
		array_for_each(name, &sample->names.names)
			list(request, name);
		ask(meter, USAGE_READ);
		if (meter->asked)
			meter->asked_at = now;
		err = err ?: await_reply(meter, harvest, deadline);
	}
	array_for_each(usage, &sample->usage)
		harvest_name_cgroup(harvest, usage->cgroup);
	return err;
}
