// SPDX-License-Identifier: MIT
#include "model/programs/reader_queue.h"

#include <errno.h>

#include "model/base/clock.h"

/* An idle target is kept this long, or only until the next sweep if there are very many. */
#define TARGET_LIFETIME (60 * SECOND)
#define SWEEP_PERIOD SECOND

void reader_queue_init(struct reader_queue *queue)
{
	*queue = (struct reader_queue){ 0 };
	TAILQ_INIT(&queue->waiting);
}

static struct target *target_of(struct reader_queue *queue, const struct reader_message *request)
{
	uint32_t at = idmap_get(&queue->index, request->instance);
	struct target *target;

	if (at != IDMAP_NONE)
		return queue->targets.items[at];
	if (queue->targets.count == QUEUE_TARGETS_MAX || array_reserve(&queue->targets, 1) ||
	    idmap_reserve(&queue->index, queue->targets.count + 1) ||
	    !(target = malloc(sizeof(*target))))
		return NULL;
	*target = (struct target){ .instance = request->instance,
				   .space = ++queue->spaces,
				   .pid = request->pid,
				   .err = request->pid ? 0 : -ESRCH };
	STAILQ_INIT(&target->requests);
	idmap_intern(&queue->index, target->instance, queue->targets.count);
	queue->targets.items[queue->targets.count++] = target;
	return target;
}

static size_t bytes_for(size_t payload)
{
	return sizeof(struct queued_request) + sizeof(struct helper_request) + payload;
}

bool reader_queue_add(struct reader_queue *queue, const struct reader_message *request)
{
	struct queued_request *queued;
	struct helper_request *message;
	struct target *target;

	if (queue->bytes[request->kind] + bytes_for(request->size) > QUEUE_KIND_BYTES_MAX) {
		queue->refused = true;
		return false;
	}
	target = target_of(queue, request);
	queued = malloc(sizeof(*queued));
	message = calloc(1, sizeof(*message) + request->size);
	if (!target || !queued || !message) {
		free(queued);
		free(message);
		return false;
	}
	message->space = target->space;
	message->time = request->time ?: clock_now();
	message->pid = target->pid;
	message->kind = request->kind;
	if (request->size)
		memcpy(message->payload, request->payload, request->size);
	*queued = (struct queued_request){ .id = request->id,
					   .size = request->size,
					   .message = message };
	if (STAILQ_EMPTY(&target->requests)) {
		target->served_at = clock_now();
		TAILQ_INSERT_TAIL(&queue->waiting, target, link);
	}
	STAILQ_INSERT_TAIL(&target->requests, queued, link);
	queue->bytes[request->kind] += bytes_for(request->size);
	return true;
}

struct reader_message reader_queue_take(struct reader_queue *queue, struct target *target)
{
	struct queued_request *queued = STAILQ_FIRST(&target->requests);
	struct reader_message reply = { .kind = queued->message->kind,
					.pid = target->pid,
					.instance = target->instance,
					.id = queued->id,
					.time = queued->message->time };

	STAILQ_REMOVE_HEAD(&target->requests, link);
	if (STAILQ_EMPTY(&target->requests))
		TAILQ_REMOVE(&queue->waiting, target, link);
	target->served_at = clock_now();
	queue->bytes[reply.kind] -= bytes_for(queued->size);
	free(queued->message);
	free(queued);
	return reply;
}

void reader_queue_sweep(struct reader_queue *queue, uint64_t now)
{
	uint64_t lifetime = queue->targets.count > QUEUE_TARGETS_MAX / 4 ? 0 : TARGET_LIFETIME;
	size_t kept = 0;

	if (now < queue->swept_at + SWEEP_PERIOD)
		return;
	queue->swept_at = now;
	idmap_clear(&queue->index);
	array_for_each(entry, &queue->targets) {
		struct target *target = *entry;

		if (STAILQ_EMPTY(&target->requests) && !target->busy &&
		    target->served_at + lifetime < now) {
			free(target);
			continue;
		}
		idmap_intern(&queue->index, target->instance, kept);
		queue->targets.items[kept++] = target;
	}
	queue->targets.count = kept;
}

void reader_queue_free(struct reader_queue *queue)
{
	array_for_each(target, &queue->targets) {
		while (!STAILQ_EMPTY(&(*target)->requests))
			reader_queue_take(queue, *target);
		free(*target);
	}
	array_free(&queue->targets);
	idmap_free(&queue->index);
}
