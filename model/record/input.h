/* SPDX-License-Identifier: MIT */
/*
 * The reading of one file or pipe, which is a whole replay or one of its segments. One thread reads
 * at a time, and any may watch and stop it. Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_INPUT_H
#define LOCKTOP_MODEL_RECORD_INPUT_H

#include <stdatomic.h>

#include "model/record/decoder.h"

/* What the inputs of a replay share. */
struct input_control {
	_Atomic uint64_t position; /* the bytes read so far */
	atomic_bool stopping;
	int stop_fd; /* an eventfd that wakes a read which waits for a pipe */
};

enum input_verdict {
	INPUT_MORE,
	INPUT_ENOUGH,
	INPUT_NO_MEMORY,
};

struct input {
	const char *name;
	int fd;
	bool is_pipe;
	struct input_control *control;
	struct lines lines;
	struct decoder decoder;

	/* The state of input_read(). */
	enum input_verdict (*take)(void *context, struct sample *sample);
	void *context;
	bool left_early; /* @take had enough */
	int err;
	struct error *error;
};

/* Takes ownership of @fd, and reads the header into @machine. Close @input even after a failure. */
int input_open(struct input *input, const char *name, int fd, struct input_control *control,
	       struct machine *machine, struct error *error);

/* Passes each sample to @take, which then owns it. Returns 0, -ENOMEM or another error for damage.
 */
int input_read(struct input *input, enum input_verdict (*take)(void *, struct sample *),
	       void *context, struct error *error);

/* After input_read(): true if the file itself ended before its last line. */
static inline bool input_is_cut_off(const struct input *input)
{
	return !input->decoder.ended && !input->left_early && !input->control->stopping;
}

void input_stop(struct input_control *control);

/* @input may be zeroed or closed already. */
void input_close(struct input *input);

#endif
