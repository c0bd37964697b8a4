// SPDX-License-Identifier: MIT
#include "model/record/input.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

static ssize_t read_bytes(void *context, void *bytes, size_t size)
{
	struct input *input = context;
	struct input_control *control = input->control;
	ssize_t got;

	do {
		struct pollfd fds[] = { { input->fd, POLLIN, 0 }, { control->stop_fd, POLLIN, 0 } };

		poll(fds, ARRAY_SIZE(fds), -1);
		if (control->stopping)
			return 0;
		got = read(input->fd, bytes, size);
	} while (got < 0 && (errno == EINTR || errno == EAGAIN));
	if (got < 0)
		return -errno;
	control->position += (size_t)got;
	return got;
}

static int read_header(struct input *input, struct machine *machine, struct error *reason)
{
	const char *line;
	size_t length;
	int found = lines_next(&input->lines, &line, &length, reason), err;

	if (found == -EFBIG && !input->lines.zstd)
		return error_set(reason, -EBADMSG, "is not a locktop recording");
	if (!found)
		return error_set(reason, -EBADMSG,
				 input->lines.zstd ? "is cut off before its first line" :
						     "is empty");
	if (found < 0)
		return found;
	/* jansson reports a lack of memory as bad input, so check whether malloc() set errno. */
	errno = 0;
	err = decoder_read_header(&input->decoder, machine, line, length, reason);
	return err && errno == ENOMEM ? error_system(reason, -ENOMEM, "cannot be read") : err;
}

int input_open(struct input *input, const char *name, int fd, struct input_control *control,
	       struct machine *machine, struct error *error)
{
	struct error reason;
	struct stat status;
	int err;

	*input = (struct input){ .name = name,
				 .fd = fd,
				 .is_pipe = fstat(fd, &status) || !S_ISREG(status.st_mode),
				 .control = control,
				 .lines = { .read = read_bytes, .context = input } };
	err = read_header(input, machine, &reason);
	return err ? error_set(error, err, "%s %s", name, reason.text) : 0;
}

static bool visit_line(void *context, const struct parsed_line *line)
{
	struct input *input = context;
	enum input_verdict verdict = line->out_of_memory ? INPUT_NO_MEMORY : INPUT_MORE;
	struct sample *sample = NULL;
	struct error reason;
	int err;

	if (input->control->stopping)
		return false;
	err = line->out_of_memory ? 0 : decoder_read_line(&input->decoder, line, &sample, &reason);
	if (err && line->cut_off)
		return false;
	if (err)
		input->err = error_set(input->error, err, "line %" PRIu64 " of %s %s", line->number,
				       input->name, reason.text);
	if (sample)
		verdict = input->take(input->context, sample);
	if (verdict == INPUT_NO_MEMORY)
		input->err = error_system(input->error, -ENOMEM, "cannot read %s", input->name);
	input->left_early = verdict == INPUT_ENOUGH;
	if (!input->err && !input->left_early)
		return !input->control->stopping;
	/* The parser's other thread may be waiting for the pipe. */
	if (input->is_pipe)
		input_stop(input->control);
	return false;
}

int input_read(struct input *input, enum input_verdict (*take)(void *, struct sample *),
	       void *context, struct error *error)
{
	struct error reason;
	int err;

	input->take = take;
	input->context = context;
	input->error = error;
	err = parser_run(&input->lines, input->is_pipe, visit_line, input, &reason);
	return err ? error_set(error, err, "%s %s", input->name, reason.text) : input->err;
}

void input_stop(struct input_control *control)
{
	control->stopping = true;
	eventfd_write(control->stop_fd, 1);
}

void input_close(struct input *input)
{
	if (!input->control)
		return;
	lines_free(&input->lines);
	decoder_free(&input->decoder);
	close(input->fd);
	input->control = NULL;
}
