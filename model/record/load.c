// SPDX-License-Identifier: MIT
#include "model/record/load.h"

#include <errno.h>
#include <poll.h>

#include "model/record/replay.h"

static int receive_all(struct store *store, struct sample_queue *queue, const char *path,
		       struct error *error)
{
	while (!sample_queue_ended(queue, error)) {
		struct sample *sample;

		poll(&(struct pollfd){ sample_queue_fd(queue), POLLIN, 0 }, 1, -1);
		sample = sample_queue_receive(queue);
		if (sample && store_add(store, sample))
			return error_system(error, -ENOMEM, "cannot read %s", path);
	}
	return error->text[0] ? -EIO : 0;
}

int replay_load(struct store *store, const char *path, struct error *warning, struct error *error)
{
	struct sample_queue *queue = sample_queue_new();
	struct replay *replay;
	int err;

	store_init(store, STORE_LIMITS(0));
	if (!queue)
		return error_system(error, -errno, "cannot read %s", path);
	err = replay_open(&replay, path, &store->machine, error);
	err = err ?: replay_start(replay, (struct replay_pace){ 0 }, queue, error);
	err = err ?: receive_all(store, queue, path, error);
	error_set(warning, 0, "%s", err ? "" : replay_warning(replay) ?: "");
	if (replay_free(replay))
		sample_queue_free(queue);
	return err;
}
