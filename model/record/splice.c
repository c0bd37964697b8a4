// SPDX-License-Identifier: MIT
#include "model/record/splice.h"

#include <inttypes.h>

#include "model/base/error.h"
#include "model/record/span.h"

/* The gap at a reboot follows the wall clock within these bounds, since that may have been wrong.
 */
#define REBOOT_GAP_MIN SECOND
#define REBOOT_GAP_MAX (SECOND * 3600 * 24 * 366)

void splice_begin_segment(struct splice *splice, struct decoder *decoder)
{
	if (!splice->begun)
		splice->first = decoder->origin;
	splice->begun = splice->new_segment = true;
	splice->current = decoder->origin;
	decoder->boot_salt = splice->current.boot ^ splice->first.boot;
	decoder->run_salt = splice->current.run ^ splice->first.run;
}

static void shift_sample(struct sample *sample, uint64_t shift)
{
	sample->start += shift;
	sample->end += shift;
	array_for_each(entry, &sample->entries)
		entry->max_at += shift;
	array_for_each(usage, &sample->usage)
		usage->since += shift;
}

/* Sets the shift for a segment that starts with @sample, and a @note if there is cause for one. */
static void join(struct splice *splice, const struct sample *sample, struct error *note)
{
	uint64_t wall = span_of_period(&sample->period).start;
	uint64_t before = splice->wall - (splice->end - splice->shift);
	uint64_t after = span_clock_offset(&sample->period);
	bool same_boot = splice->current.boot == splice->boot;
	char time[SPAN_TEXT_MAX];

	span_moment_text(time, wall);
	if (!same_boot || sample->start + splice->shift < splice->end) {
		uint64_t gap = MAX(time_increase(splice->wall, wall), REBOOT_GAP_MIN);

		splice->shift = splice->end + MIN(gap, REBOOT_GAP_MAX) - sample->start;
		if (!same_boot)
			error_set(
				note, 0,
				"The recording is from another boot since %s, so one lock, task or cgroup can have two rows.",
				time);
	} else if (span_clock_step(before, after) > SEGMENT_STEP_MIN) {
		error_set(note, 0, "The clock jumped %s by %.0f s, to %s.",
			  (int64_t)(after - before) > 0 ? "forward" : "back",
			  (double)span_clock_step(before, after) / SECOND, time);
	}
}

static int note_gap(struct splice *splice, struct sample *sample)
{
	struct error note;

	splice->gaps++;
	splice->gap_time += sample->start - splice->end;
	/* Only the numbers may vary, so that each such note replaces the last. */
	error_set(&note, 0,
		  "Nothing was recorded for %.1f s (gaps: %" PRIu64 "), which rates leave out.",
		  (double)splice->gap_time / SECOND, splice->gaps);
	return note_list_update(&sample->notes, 0, note.text);
}

int splice_place(struct splice *splice, struct sample *sample)
{
	struct error note = { "" };
	int err = 0;

	if (splice->new_segment && splice->end)
		join(splice, sample, &note);
	shift_sample(sample, splice->shift);
	if (note.text[0])
		err = note_list_update(&sample->notes, 0, note.text);
	if (!err && splice->end && sample->start > splice->end)
		err = note_gap(splice, sample);
	splice->new_segment = false;
	splice->boot = splice->current.boot;
	splice->end = sample->end;
	splice->wall = sample->wall;
	return err;
}
