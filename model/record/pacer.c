// SPDX-License-Identifier: MIT
#include "model/record/pacer.h"

/* Reading pauses while the queue has this many samples. */
#define BACKLOG_MAX 4

int pacer_flush(struct pacer *pacer)
{
	struct sample *sample = pacer->merged;

	if (!sample)
		return 0;
	pacer->merged = NULL;
	pacer->intervals_sent += sample->end != 0;
	pacer->done |= pacer->pace.iterations && pacer->intervals_sent >= pacer->pace.iterations;
	sample_queue_await_room(pacer->queue, BACKLOG_MAX);
	return sample_queue_send(pacer->queue, sample);
}

/* Merges and frees @sample. Unused names can be dropped, since every sample has all its names. */
static int merge_sample(struct sample *merged, struct sample *sample)
{
	uint64_t folded = merged->lost.detail_in_sample;
	int err = sample_merge(merged, sample);

	sample_free(sample);
	if (merged->lost.detail_in_sample != folded)
		sample_drop_unused_names(merged);
	return err;
}

/* Interval lengths vary slightly, so a time counts as reached at the nearest end of an interval. */
int pacer_add(struct pacer *pacer, struct sample *sample)
{
	const struct replay_pace *pace = &pacer->pace;
	uint64_t length = sample->end - sample->start;
	bool after_gap = pacer->merged && pacer->merged->end && sample->start > pacer->merged->end;
	int err = after_gap ? pacer_flush(pacer) : 0;

	if (err || pacer->done) {
		sample_free(sample);
		return err;
	}
	pacer->intervals_taken += length != 0;
	pacer->time_taken += length;
	if (pacer->merged)
		err = merge_sample(pacer->merged, sample);
	else
		pacer->merged = sample;
	if (!err && pacer->merged->end - pacer->merged->start + length / 2 >= pace->delay)
		err = pacer_flush(pacer);
	pacer->done |= pace->duration && pacer->time_taken + length / 2 >= pace->duration;
	return err;
}
