// SPDX-License-Identifier: MIT
#include "model/record/parser.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#include "model/record/arena.h"

/* Large enough to make locking rare, and small enough for the parsed values to stay in cache. */
#define BATCH_BYTES 32768

struct parser {
	parser_visitor *visit;
	void *context;
	atomic_bool stopped; /* by the visitor */

	pthread_mutex_t input_lock;
	struct lines *lines;
	bool live;
	int status; /* the last result of lines_next() */
	struct error *error;
	uint64_t batches_read;

	pthread_mutex_t visit_lock;
	pthread_cond_t batch_visited;
	uint64_t batches_visited;
};

struct batch {
	uint64_t number; /* batches are visited in this order */
	ARRAY(char) text;
	ARRAY(struct parsed_line) lines;
	struct arena arena;
	json_error_t syntax_error;
};

static int read_line(struct parser *parser, struct batch *batch)
{
	struct parsed_line line = { .syntax_error = batch->syntax_error.text };
	const char *text;
	int status = lines_next(parser->lines, &text, &line.length, parser->error);

	if (status <= 0)
		return status;
	line.number = parser->lines->number;
	line.cut_off = parser->lines->cut_off;
	if (array_append(&batch->text, text, line.length) || array_push(&batch->lines, line))
		return error_system(parser->error, -ENOMEM, "cannot be read");
	return status;
}

/* Returns false if no lines are left. */
static bool read_batch(struct parser *parser, struct batch *batch)
{
	batch->text.count = batch->lines.count = 0;
	pthread_mutex_lock(&parser->input_lock);
	while (parser->status > 0 && !parser->stopped && batch->text.count < BATCH_BYTES) {
		parser->status = read_line(parser, batch);
		if (parser->live && !lines_ready(parser->lines))
			break;
	}
	if (batch->lines.count)
		batch->number = parser->batches_read++;
	pthread_mutex_unlock(&parser->input_lock);
	return batch->lines.count;
}

static void parse_batch(struct batch *batch)
{
	const char *text = batch->text.items;

	arena_clear(&batch->arena);
	arena_enter(&batch->arena);
	array_for_each(line, &batch->lines) {
		line->value = json_loadb(text, line->length, 0, &batch->syntax_error);
		line->out_of_memory = batch->arena.exhausted;
		if (line->out_of_memory)
			line->value = NULL;
		if (!line->value)
			break;
		text += line->length;
	}
	arena_leave();
}

static void visit_batch(struct parser *parser, const struct batch *batch)
{
	pthread_mutex_lock(&parser->visit_lock);
	while (parser->batches_visited != batch->number)
		pthread_cond_wait(&parser->batch_visited, &parser->visit_lock);
	array_for_each(line, &batch->lines)
		if (!parser->stopped && !parser->visit(parser->context, line))
			parser->stopped = true;
	parser->batches_visited++;
	pthread_cond_broadcast(&parser->batch_visited);
	pthread_mutex_unlock(&parser->visit_lock);
}

static void *parse_batches(void *context)
{
	struct parser *parser = context;
	struct batch batch = { 0 };

	while (read_batch(parser, &batch)) {
		parse_batch(&batch);
		visit_batch(parser, &batch);
	}
	array_free(&batch.text);
	array_free(&batch.lines);
	arena_free(&batch.arena);
	return NULL;
}

int parser_run(struct lines *lines, bool live, parser_visitor *visit, void *context,
	       struct error *error)
{
	struct parser parser = {
		.visit = visit,
		.context = context,
		.input_lock = PTHREAD_MUTEX_INITIALIZER,
		.lines = lines,
		.live = live,
		.status = 1,
		.error = error,
		.visit_lock = PTHREAD_MUTEX_INITIALIZER,
		.batch_visited = PTHREAD_COND_INITIALIZER,
	};
	pthread_t second_thread;
	int err = pthread_create(&second_thread, NULL, parse_batches, &parser);

	if (err)
		return error_system(error, -err, "cannot be read");
	parse_batches(&parser);
	pthread_join(second_thread, NULL);
	return parser.stopped ? 0 : parser.status;
}
